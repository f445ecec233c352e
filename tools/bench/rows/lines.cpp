#include "peers/lines/lines.hpp"

#include <algorithm>
#include <cmath>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

enum class Shape : std::uint8_t { square, tall, wide };

constexpr std::size_t short_side = 20;

lines::Work work_of(std::size_t size, Shape shape, bool of_rows) {
  const std::size_t side = shape == Shape::square ? static_cast<std::size_t>(std::sqrt(size))
                                                  : std::min(short_side, size);
  if (shape == Shape::tall) return {size / side, side, of_rows};
  return {side, size / side, of_rows};
}

/// Exact in any order; see `Data::x`.
Check are_sums(const float* x, lines::Work work) {
  const auto sums = std::make_shared<std::vector<float>>(work.sums());
  float* to = sums->data();
  for (std::size_t row = 0; row < work.rows; ++row) {
    for (std::size_t column = 0; column < work.columns; ++column) {
      to[work.of_rows ? row : column] += *x++;
    }
  }
  return each_is(work.sums(), [sums](std::size_t i) { return (*sums)[i]; });
}

template <Shape Kind, bool OfRows>
Contest sums(Data& data, const Peers& peers) {
  const lines::Work work = work_of(data.size(), Kind, OfRows);
  const auto matrix =
      std::make_shared<ossicle::Matrix<float>>(work.rows, work.columns, ossicle::unfilled);
  parallel_copy(std::as_bytes(data.x().host().first(matrix->size())), matrix->data());
  Contest contest{.elements = matrix->size(),
                  .bytes = (matrix->size() + work.sums()) * sizeof(float),
                  .check = are_sums(data.x().data(), work),
                  .ours = vector_trial([matrix](ossicle::Vector<float>& result) {
                    if constexpr (OfRows) {
                      skeletons().sum.rows(ossicle::out(result), *matrix);
                    } else {
                      skeletons().sum.columns(ossicle::out(result), *matrix);
                    }
                  })};
  if (peers.host) contest.against("OpenMP", [&data, work] { return lines::openmp(data, work); });
  if constexpr (built_with_cuda) {
    if (peers.cuda) contest.against("cuBLAS", [&data, work] { return lines::cublas(data, work); });
  }
  return contest;
}

const Family family{
    40,
    {
        {"rows/square", Row::bandwidth, "The sum of each row of a square float matrix",
         sums<Shape::square, true>},
        {"rows/tall", Row::bandwidth, "The same with 20 columns", sums<Shape::tall, true>},
        {"rows/wide", Row::bandwidth, "The same with 20 rows", sums<Shape::wide, true>},
        {"columns/square", Row::bandwidth, "The sum of each column of a square float matrix",
         sums<Shape::square, false>},
        {"columns/tall", Row::bandwidth, "The same with 20 columns", sums<Shape::tall, false>},
        {"columns/wide", Row::bandwidth, "The same with 20 rows", sums<Shape::wide, false>},
    }};

}  // namespace
}  // namespace bench
