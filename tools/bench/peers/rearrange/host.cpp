#include <algorithm>
#include <cstring>

#include "peers/rearrange/rearrange.hpp"

namespace bench::rearrange {
namespace {

template <class Fill>
Trial trial_of(std::size_t size, const Fill& fill) {
  const auto result = untouched<float>(size);
  std::memset(result.get(), 0xff, size * sizeof(float));
  return {[=] { fill(result.get()); },
          [=] { return std::as_bytes(std::span(result.get(), size)); }};
}

}  // namespace

Trial openmp(Data& data, Order& order, Direction direction) {
  const std::size_t size = data.size();
  return trial_of(size, [=, x = data.x().data(), places = order.data()](float* z) {
    if (direction == Direction::gather) {
#pragma omp parallel for schedule(static)
      for (std::size_t i = 0; i < size; ++i) z[i] = x[places[i]];
    } else {
#pragma omp parallel for schedule(static)
      for (std::size_t i = 0; i < size; ++i) z[places[i]] = x[i];
    }
  });
}

Trial openmp(Data& data, std::size_t rows, std::size_t columns) {
  return trial_of(rows * columns, [=, x = data.x().data()](float* z) {
    constexpr std::size_t side = 64;
#pragma omp parallel for collapse(2) schedule(static)
    for (std::size_t top = 0; top < rows; top += side) {
      for (std::size_t left = 0; left < columns; left += side) {
        const std::size_t height = std::min(side, rows - top);
        const std::size_t width = std::min(side, columns - left);
        float tile[side][side];
        for (std::size_t y = 0; y < height; ++y)
          std::copy_n(x + (top + y) * columns + left, width, tile[y]);
        for (std::size_t k = 0; k < width; ++k) {
          for (std::size_t y = 0; y < height; ++y) z[(left + k) * rows + top + y] = tile[y][k];
        }
      }
    }
  });
}

}  // namespace bench::rearrange
