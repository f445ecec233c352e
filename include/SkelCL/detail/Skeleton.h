#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <ossicle/map.hpp>

#include <SkelCL/Source.h>
#include <SkelCL/detail/Call.h>

namespace skelcl::detail {

class Skeleton {
 public:
  std::size_t workGroupSize() const { return work_group_size_; }
  void setWorkGroupSize(std::size_t size) {
    if (size == 0) throw ossicle::ArgumentError("the work-group size must be at least 1");
    work_group_size_ = size;
  }

  const std::string& source() const { return function_.text(); }
  const std::string& func() const { return function_.name(); }
  const Function& function() const { return function_; }

 protected:
  Skeleton(const Source& text, const std::string& name, Convention convention)
      : function_(text, name, std::move(convention)) {}
  explicit Skeleton(Function function) : function_(std::move(function)) {}

  template <class Native, class... Options>
  Native build(const Options&... options) {
    Native native(function_.adapted(), options...);
    function_.learn(native.facts());
    return native;
  }

 private:
  Function function_;
  std::size_t work_group_size_ = 256;
};

/// Map and Zip. Only a function that can tell is held to the work-group size; the others fuse.
template <class Native>
class Elementwise : public Skeleton {
 public:
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void setWorkGroupSize(std::size_t size) {
    Skeleton::setWorkGroupSize(size);
    if (!native_.facts().uses_work_items) return;
    for (const ossicle::DeviceInfo& info : context().devices()) {
      size = std::min(size, info.max_work_group_size);
    }
    native_ = Native(native_.source(), {.work_group_size = size, .square_groups = square_groups_});
  }

  const Native& native() const { return native_; }

 protected:
  Elementwise(const Source& text, const std::string& name, Convention convention,
              bool square_groups)
      : Skeleton(text, name, std::move(convention)),
        native_(build<Native>()),
        square_groups_(square_groups) {
    if (square_groups) setWorkGroupSize(workGroupSize());
  }

  /// Returns a container of R, or nothing.
  template <class R, class... Inputs, class... Extras>
  auto call(const Layout& layout, std::tuple<Inputs...> inputs, Extras&... extras) const {
    Call one(function(), layout);
    if constexpr (std::is_void_v<R>) {
      one.run(native_, std::move(inputs), extras...);
    } else {
      using First = std::tuple_element_t<0, std::tuple<Inputs...>>;
      return one.make<Like<First, R>>(native_, std::move(inputs), extras...);
    }
  }

 private:
  Native native_;
  bool square_groups_;
};

/// The value of a skeleton's `id`. Anything but a small whole number is evaluated on a device.
template <class T>
T value_of(const std::string& id, const Function& function) {
  if constexpr (std::is_arithmetic_v<T>) {
    short number = 0;
    std::from_chars(id.data(), id.data() + id.size(), number);
    const std::string digits = std::to_string(number);
    const bool has_point = id == digits + ".0" || id == digits + ".0f" || id == digits + ".f";
    if (id == digits || (has_point && number >= 0)) return static_cast<T>(number);
  } else if (id == "0") {
    return std::bit_cast<T>(std::array<std::byte, sizeof(T)>{});
  }
  const ossicle::Context::Scope scope(context());
  return ossicle::Map<T(ossicle::Index)>(function.constant(id))(ossicle::indices(1)).read()[0];
}

}  // namespace skelcl::detail
