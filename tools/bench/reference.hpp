#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "check.hpp"

namespace bench {

/// Demands the very bytes that a trial on the host gives, which is run once.
inline Check same_as(const Trial& reference) {
  reference.run();
  return [reference, expected = reference.result()](Bytes result) {
    require_size(result, expected.size());
    if (!std::ranges::equal(result, expected))
      throw std::runtime_error("wrong result: not that of the host");
  };
}

/// Times `compute(T*)`, which writes up to `most` elements and returns their number.
template <class T, class Compute>
Trial host_trial(std::size_t most, const Compute& compute) {
  const auto result = untouched<T>(most);
  const auto count = std::make_shared<std::size_t>();
  return {[=] { *count = compute(result.get()); },
          [=] { return std::as_bytes(std::span(result.get(), *count)); }};
}

/// Well mixed, and the same on every machine.
constexpr std::uint64_t scrambled(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 + 1;
  return bits;
}

/// Has `element(i)` at each place.
template <class T, class Element>
std::shared_ptr<Input<T>> tabulated(std::size_t size, const Element& element) {
  const auto input = std::make_shared<Input<T>>(size);
  T* elements = input->data();
#pragma omp parallel for
  for (std::size_t i = 0; i < size; ++i) elements[i] = static_cast<T>(element(i));
  return input;
}

}  // namespace bench
