#pragma once

#include <SkelCL/SkelCL.h>
#include <SkelCL/Vector.h>

#include "support/support.hpp"

namespace ossicle::test {

inline constexpr const char* scale_source = "int scale(int v, int a, int b) { return a * v + b; }";

/// Runs a test between `skelcl::init` and `skelcl::terminate`.
class WithSkelcl : public OnEverySetup {
 protected:
  WithSkelcl() { skelcl::init(context); }
  void TearDown() override { skelcl::terminate(); }

  /// Where each device's block of `size` elements or rows begins, and then the end.
  std::vector<std::size_t> block_bounds(std::size_t size) const {
    return tabulate<std::size_t>(device_count() + 1, [&](std::size_t d) {
      return d == device_count() ? size : d * (size / device_count());
    });
  }

  std::size_t owner(std::size_t index, std::size_t size) const {
    const std::size_t each = size / device_count();
    return each == 0 ? device_count() - 1 : std::min(index / each, device_count() - 1);
  }
};

/// One and three devices, without the second kernel shape, which the adapter never sees.
inline std::vector<DeviceSetup> one_shape() {
  std::vector<DeviceSetup> setups = device_setups();
  std::erase_if(setups, [](const DeviceSetup& setup) { return setup.treat_as.has_value(); });
  return setups;
}

template <class T>
skelcl::Vector<T> skelcl_vector(const std::vector<T>& elements) {
  return {elements.begin(), elements.end()};
}

template <class C>
std::vector<typename C::value_type> contents(const C& container) {
  return std::vector<typename C::value_type>(container.begin(), container.end());
}

template <class C>
skelcl::detail::Layout::Kind kind_of(const C& container) {
  return container.distribution().kind();
}

}  // namespace ossicle::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define SKELCL_SUITE(Suite, setups)                  \
  class Suite : public ossicle::test::WithSkelcl {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(setups), ossicle::test::setup_name)
// NOLINTEND(bugprone-macro-parentheses)
