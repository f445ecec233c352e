#pragma once

#include "data.hpp"

namespace bench {

/// Random floats in [0, 1) with 24 bits each, made on first use from the bits of `Data::maps`.
inline Input<float>& uniform(Data& data) {
  struct Uniform {
    std::unique_ptr<Input<float>> input;
  };
  const auto make = [size = data.size()](std::span<const Affine> maps) {
    Uniform made{std::make_unique<Input<float>>(size)};
    float* elements = made.input->data();
    const Affine* bits = maps.data();
#pragma omp parallel for
    for (std::size_t i = 0; i < size; ++i) {
      elements[i] =
          static_cast<float>((i % 2 == 0 ? bits[i / 2].scale : bits[i / 2].shift) >> 8) * 0x1p-24f;
    }
    return made;
  };
  return *data.maps().shared_copy<Uniform>(make).input;
}

}  // namespace bench
