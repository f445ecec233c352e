#include <algorithm>
#include <bit>
#include <limits>
#include <random>

#include "peers/all_pairs/peers.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using all_pairs::Factors;
using Pairs = ossicle::AllPairs<float(float, float)>;

struct Extents {
  std::size_t n, d, m;
};

/// The default sizes give 4096^3 on a GPU and 1024^3 on a CPU. A size that is not a power of two
/// gives three different odd extents.
Extents cube(const Data& data, const Peers& peers) {
  const std::size_t side = static_cast<std::size_t>(std::sqrt(data.size())) / (peers.host ? 8 : 4);
  if (side > 0 && std::has_single_bit(data.size())) return {side, side, side};
  const std::size_t odd = side | 1;
  return {odd, odd + 2, odd + 6};
}

/// Whole numbers up to `most` from zero, which must be few enough for all sums to be exact.
std::shared_ptr<Factors> random_factors(const Extents& e, int most) {
  const auto factors = std::make_shared<Factors>(e.n, e.d, e.m);
  std::mt19937 bits(e.n);
  for (Input<float>* input : {&factors->left, &factors->right}) {
    std::generate_n(input->data(), input->host().size(), [&] {
      return static_cast<float>(static_cast<int>(bits() % (2 * most + 1)) - most);
    });
  }
  return factors;
}

Contest contest(const Pairs& pairs, const std::shared_ptr<Factors>& factors,
                std::vector<float> reference) {
  using ossicle::Matrix;
  const auto matrix = [](std::size_t rows, std::size_t columns, const Input<float>& input) {
    return Matrix<float>(rows, columns, input.host().begin(), input.host().end());
  };
  struct State {
    Matrix<float> a, b, result;
    std::vector<float> reference;
  };
  const std::size_t n = factors->n, d = factors->d, m = factors->m;
  const auto s = std::make_shared<State>(
      State{matrix(n, d, factors->left), matrix(d, m, factors->right), {}, std::move(reference)});
  return {.elements = n * m,
          .check = each_is(n * m, [s](std::size_t i) { return s->reference[i]; }),
          .ours = {.run =
                       [pairs, s] {
                         pairs(ossicle::out(s->result), s->a, s->b);
                         finish();
                       },
                   .result = [s] { return std::as_bytes(s->result.read()); },
                   .note =
                       [=] {
                         return std::to_string(n) + " x " + std::to_string(d) + " x " +
                                std::to_string(m);
                       }}};
}

Contest product_of(const Extents& extents, const Peers& peers) {
  const auto factors = random_factors(extents, 8);
  Contest result =
      contest({skeletons().sum, skeletons().mul}, factors, all_pairs::host_product(*factors));
  if constexpr (built_with_cuda) {
    if (peers.cuda) result.against("cuBLAS", [=] { return all_pairs::cublas_product(*factors); });
  }
  return result.against("CLBlast", [=, device = peers.opencl] {
    return all_pairs::clblast_product(*device, *factors);
  });
}

Contest product(Data& data, const Peers& peers) { return product_of(cube(data, peers), peers); }

Contest shallow(Data& data, const Peers& peers) {
  const Extents e = cube(data, peers);
  return product_of({2 * e.n, 3, 2 * e.m}, peers);
}

Contest one_column(Data& data, const Peers& peers) {
  const Extents e = cube(data, peers);
  return product_of({2 * e.n, 2 * e.d, 1}, peers);
}

Contest min_plus(Data& data, const Peers& peers) {
  const ossicle::Reduce<float(float)> least{"float func(float a, float b) { return min(a, b); }",
                                            std::numeric_limits<float>::infinity()};
  const Skeletons::Zip add{"float func(float a, float b) { return a + b; }"};
  const auto factors = random_factors(cube(data, peers), 1 << 20);
  return contest({least, add}, factors, all_pairs::host_min_plus(*factors))
      .against("hand-written OpenCL", [=, device = peers.opencl] {
        return all_pairs::handwritten_min_plus(*device, *factors);
      });
}

const Family family{
    60,
    {
        {"pairs/product", Row::throughput, "The product of two float matrices", product},
        {"pairs/shallow", Row::throughput, "The same with rows and columns of 3 elements", shallow},
        {"pairs/one-column", Row::throughput, "A matrix times a vector", one_column},
        {"pairs/min-plus", Row::throughput, "The min-plus product of two matrices", min_plus},
    }};

}  // namespace
}  // namespace bench
