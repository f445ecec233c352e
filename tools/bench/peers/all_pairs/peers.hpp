#pragma once

#include <cstddef>
#include <vector>

#include "data.hpp"
#include "peers/peer.hpp"

namespace bench::all_pairs {

/// An n x d and a d x m matrix, with room for peers to download their n x m result to.
struct Factors {
  Factors(std::size_t n, std::size_t d, std::size_t m)
      : n(n), d(d), m(m), left(n * d), right(d * m), room(n * m) {}

  std::size_t n, d, m;
  Input<float> left;
  Input<float> right;
  Data room;
};

/// Plain loops, as references.
std::vector<float> host_product(const Factors& factors);
std::vector<float> host_min_plus(const Factors& factors);

Trial cublas_product(Factors& factors);
/// Offers nothing if the benchmark was built without CLBlast.
Trial clblast_product(opencl::Device& device, Factors& factors);
Trial handwritten_min_plus(opencl::Device& device, Factors& factors);

}  // namespace bench::all_pairs
