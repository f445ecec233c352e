#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ossicle/detail/tuning.hpp>

// The tuning file's format, as pure functions of its bytes. docs/tuning.md describes it.

namespace ossicle::tuning {

/// Whom an entry is for.
struct Key {
  std::string device;
  std::string platform;
  DeviceKind kernels = DeviceKind::cpu;

  auto operator<=>(const Key&) const = default;
};

inline Key key_of(const DeviceInfo& device) {
  return {device.name, device.platform, device.treated_as};
}

struct Entry {
  struct Value {
    std::string name;
    /// Nothing unless it is a whole number.
    std::optional<std::size_t> number;
    /// As JSON, for messages.
    std::string spelling;
  };

  Key key;
  std::vector<Value> values;
};

/// Throws Error, with the cause, if the file is damaged or of a newer version.
std::vector<Entry> parse(std::string_view bytes);

/// The file with `values` in place of those of `skeleton` in one entry; see `store_tuning`. Members
/// that this release does not know are kept. Throws as `parse` does.
std::string with_values(std::string_view bytes, const Key& key, const std::string& skeleton,
                        const detail::TuningValues& values);

}  // namespace ossicle::tuning
