#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <ossicle/context.hpp>
#include <ossicle/source.hpp>

namespace ossicle {
namespace detail {

using MacroRule = std::function<std::optional<std::string>(const DeviceInfo&)>;

OSSICLE_API void add_device_macro(const std::string& name, MacroRule rule);

}  // namespace detail

/// Adds a row to the table of device macros, or replaces one, for the skeletons and Programs that
/// are constructed from now on. `rule(device)` returns whether the macro is defined on that device,
/// or its value: a number, text, or optional text.
///
///   define_device_macro("UNITS", [](const DeviceInfo& d) { return d.compute_units; });
template <class Rule>
void define_device_macro(const std::string& name, Rule rule) {
  detail::add_device_macro(
      name, [rule = std::move(rule)](const DeviceInfo& device) -> std::optional<std::string> {
        auto value = rule(device);
        if constexpr (std::is_same_v<decltype(value), bool>) {
          return value ? std::optional<std::string>("1") : std::nullopt;
        } else if constexpr (std::is_arithmetic_v<decltype(value)>) {
          return Source("").define("VALUE", value).defines()[0].value;
        } else {
          return value;
        }
      });
}

/// The device macros that are defined on a device of the current context, with their values.
OSSICLE_API std::map<std::string, std::string> device_macros(std::size_t device = 0);

}  // namespace ossicle
