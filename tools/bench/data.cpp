#include "data.hpp"

#include <algorithm>
#include <cstring>

namespace bench {
namespace {

/// A function of the position, so that any number of threads give the same data.
std::uint64_t random_bits(std::uint64_t stream, std::uint64_t index) {
  std::uint64_t bits = (stream << 40) + index;
  for (int round = 0; round < 3; ++round) {
    bits *= 0x9e3779b97f4a7c15;
    bits ^= bits >> 32;
  }
  return bits;
}

float eighth(std::uint64_t bits) {
  const int step = static_cast<int>(bits >> 59) - 16;
  return static_cast<float>(step + static_cast<int>(step >= 0)) / 8;
}

template <class T, class Element>
Input<T>& generated(std::optional<Input<T>>& input, std::size_t size, const Element& element) {
  if (!input) {
    T* elements = input.emplace(size).data();
#pragma omp parallel for
    for (std::size_t i = 0; i < size; ++i) elements[i] = element(i);
  }
  return *input;
}

}  // namespace

void parallel_copy(Bytes from, void* to) {
  constexpr std::size_t block = std::size_t{1} << 20;
  const std::size_t size = from.size();
#pragma omp parallel for
  for (std::size_t first = 0; first < size; first += block) {
    std::memcpy(static_cast<std::byte*>(to) + first, &from[first], std::min(block, size - first));
  }
}

Input<float>& Data::x() {
  return generated(x_, size_, [](std::size_t i) { return eighth(random_bits(1, i)); });
}

Input<float>& Data::y() {
  return generated(y_, size_, [](std::size_t i) { return eighth(random_bits(2, i)); });
}

Input<Affine>& Data::maps() {
  return generated(maps_, (size_ + 1) / 2, [](std::size_t i) {
    const std::uint64_t bits = random_bits(3, i);
    return Affine{static_cast<std::uint32_t>(bits >> 32) | 1, static_cast<std::uint32_t>(bits)};
  });
}

float* Data::scratch() {
  return generated(scratch_, size_, [](std::size_t) { return 0.0f; }).data();
}

}  // namespace bench
