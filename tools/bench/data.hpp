#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <typeindex>

#include "trial.hpp"

namespace bench {

/// Memory that nobody has touched, so that the threads that fill it also place it.
template <class T>
std::shared_ptr<T[]> untouched(std::size_t size) {
  return std::shared_ptr<T[]>(new T[size]);
}

void parallel_copy(Bytes from, void* to);

/// The function v -> scale * v + shift, modulo 2^32. Laid out as `uint2`.
struct Affine {
  std::uint32_t scale;
  std::uint32_t shift;
};

/// `first`, and then `second`: associative and exact, but not commutative.
constexpr Affine compose(Affine first, Affine second) {
  return {first.scale * second.scale, first.shift * second.scale + second.shift};
}

/// An array on the host, with the copies that contenders have made of it.
template <class T>
class Input {
 public:
  explicit Input(std::size_t size) : elements_(untouched<T>(size)), size_(size) {}

  std::span<const T> host() const { return {elements_.get(), size_}; }
  T* data() { return elements_.get(); }

  /// The one `Copy` of this input, which `make(host())` makes for the first row that asks.
  template <class Copy, class Make>
  const Copy& shared_copy(const Make& make) {
    std::shared_ptr<void>& copy = copies_[typeid(Copy)];
    if (!copy) copy = std::make_shared<Copy>(make(host()));
    return *static_cast<const Copy*>(copy.get());
  }

 private:
  std::shared_ptr<T[]> elements_;
  std::size_t size_;
  std::map<std::type_index, std::shared_ptr<void>> copies_;
};

/// The random inputs of one size, made on first use and shared by all rows.
class Data {
 public:
  /// Up to here sums stay exact, and the peers' 32-bit indices suffice.
  static constexpr std::size_t max_size = std::size_t{1} << 30;

  explicit Data(std::size_t size) : size_(size) {}

  std::size_t size() const { return size_; }

  /// Non-zero eighths in [-2, 2]. Their sums and products are exact in float in any order, so a
  /// check can demand equality and sees a single element that was dropped or taken twice.
  Input<float>& x();
  Input<float>& y();

  /// As many bytes as `x`. The scales are odd, so no map hides those before it.
  Input<Affine>& maps();

  /// Room for `size()` floats, for peers to download their results to.
  float* scratch();

 private:
  std::size_t size_;
  std::optional<Input<float>> x_;
  std::optional<Input<float>> y_;
  std::optional<Input<Affine>> maps_;
  std::optional<Input<float>> scratch_;
};

}  // namespace bench
