#include "peers/rearrange/rearrange.hpp"

#include <ossicle/rearrange.hpp>

#include "grids.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using ossicle::Matrix;
using ossicle::out;
using ossicle::Vector;
using rearrange::Direction;
using rearrange::Order;

/// A permutation with no locality. Each round is invertible on the next power of two, and a place
/// beyond the size is mixed again.
std::uint32_t shuffled(std::size_t index, std::size_t size) {
  const int bits = static_cast<int>(std::bit_width(size - 1));
  do {
    for (int round = 0; round < 3; ++round) {
      index = (index * 0x9e3779b1 + 1) & ((std::size_t{1} << bits) - 1);
      index ^= index >> (bits / 2 + 1);
    }
  } while (index >= size);
  return static_cast<std::uint32_t>(index);
}

template <Direction Way>
Contest permute(Data& data, const Peers& peers) {
  const std::size_t size = data.size();
  const auto order = std::make_shared<Order>(size);
  std::uint32_t* places = order->data();
  const float* x = data.x().data();
  const auto expected = untouched<float>(size);
#pragma omp parallel for
  for (std::size_t i = 0; i < size; ++i) {
    places[i] = shuffled(i, size);
    expected.get()[Way == Direction::gather ? i : places[i]] =
        x[Way == Direction::gather ? places[i] : i];
  }

  const auto ours = [order, &values = vector_of(data.x()),
                     &list = vector_of<std::uint32_t>(*order)](Vector<float>& z) {
    if constexpr (Way == Direction::gather) {
      gather(out(z), values, list);
    } else {
      if (z.empty()) z.resize(values.size());
      scatter(out(z), values, list);
    }
  };
  Contest contest{.elements = size,
                  .bytes = 3 * size * sizeof(float),
                  .check = each_is(size, [expected](std::size_t i) { return expected.get()[i]; }),
                  .ours = vector_trial(ours)};
  if (peers.host) {
    return contest.against("OpenMP", [=, &data] { return rearrange::openmp(data, *order, Way); });
  }
  return contest.against("hand-written OpenCL", [=, &data, device = peers.opencl] {
    return rearrange::handwritten(device, data, *order, Way);
  });
}

Contest turn(Data& data, const Peers& peers) {
  const auto sides = sides_for<2>(data.size());
  const std::size_t rows = sides[0], columns = sides[1];
  const auto matrix = std::make_shared<const Matrix<float>>(
      filled(Matrix<float>(rows, columns, ossicle::unfilled), data));
  const auto result = std::make_shared<Matrix<float>>();
  const auto cell = [=, x = data.x().data()](std::size_t i) {
    return x[i % rows * columns + i / rows];
  };
  Contest contest{.elements = rows * columns,
                  .bytes = 2 * rows * columns * sizeof(float),
                  .check = each_is(rows * columns, cell),
                  .ours = {[=] {
                             transpose(out(*result), *matrix);
                             finish();
                           },
                           [=] { return std::as_bytes(result->read()); }}};
  if (peers.host) {
    return contest.against("OpenMP", [=, &data] { return rearrange::openmp(data, rows, columns); });
  }
  return contest.against("hand-written OpenCL", [=, &data, device = peers.opencl] {
    return rearrange::handwritten(device, data, rows, columns);
  });
}

const Family family{
    110,
    {
        {"gather", Row::throughput, "By a random permutation; only Ossicle checks the indices",
         permute<Direction::gather>},
        {"scatter", Row::throughput, "The same; only Ossicle also looks for equal indices",
         permute<Direction::scatter>},
        {"transpose", Row::bandwidth, "A Matrix of floats into an existing one", turn},
    }};

}  // namespace
}  // namespace bench
