#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <gtest/gtest.h>
#include <ossicle/ossicle.hpp>

#include "support/ranks.hpp"

namespace ossicle::test {

/// Floats compare by their bits, so that -0 is not 0 and a NaN is itself.
template <class T>
bool identical(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
  } else {
    return a == b;
  }
}

testing::AssertionResult wrong_size(std::size_t actual, std::size_t expected);
testing::AssertionResult wrong_element(std::size_t index, std::size_t size,
                                       const std::string& actual, const std::string& expected);

template <class T>
testing::AssertionResult same_elements(std::span<const T> actual, std::span<const T> expected) {
  if (actual.size() != expected.size()) return wrong_size(actual.size(), expected.size());
  const T* a = actual.data();
  const T* b = expected.data();
  for (std::size_t i = 0, size = actual.size(); i < size; ++i) {
    if (!identical(a[i], b[i])) {
      return wrong_element(i, size, testing::PrintToString(a[i]), testing::PrintToString(b[i]));
    }
  }
  return testing::AssertionSuccess();
}

extern template testing::AssertionResult same_elements(std::span<const int>, std::span<const int>);
extern template testing::AssertionResult same_elements(std::span<const float>,
                                                       std::span<const float>);

/// Compares every element, and reports the first that differs. Device copies stay valid.
template <class C>
testing::AssertionResult holds(const C& actual,
                               const std::vector<typename C::value_type>& expected) {
  using T = typename C::value_type;
  if constexpr (requires { array_of(actual); }) {
    if (on_ranks != nullptr) {
      const std::vector<std::byte> all = on_ranks->collect(array_of(actual));
      return same_elements<T>({reinterpret_cast<const T*>(all.data()), all.size() / sizeof(T)},
                              expected);
    }
  }
  return same_elements<T>({actual.data(), actual.size()}, expected);
}

using Words = std::initializer_list<std::string_view>;

testing::AssertionResult mentions(std::string_view text, Words words);

/// A reference to a lambda, which compiles much faster than `std::function`.
class Action {
 public:
  template <class F>
  Action(const F& action)
      : action_(&action), call_([](const void* f) { (*static_cast<const F*>(f))(); }) {}

  void operator()() const { call_(action_); }

 private:
  const void* action_;
  void (*call_)(const void*);
};

/// The action throws E, one of Ossicle's errors, with all the words in its message.
template <class E>
testing::AssertionResult throws(Action action, Words words = {});

/// The action throws a SourceError for this line, with all the words in its message.
testing::AssertionResult fails_at_line(int line, Action action, Words words = {});

}  // namespace ossicle::test
