// Maps and Zips that read through a view.

#include <algorithm>

#include <ossicle/views.hpp>

#include "grids.hpp"
#include "rows/rows.hpp"
#include "rows/whole.hpp"

namespace bench {
namespace {

using programs::Plate;

Plate plate_of(std::size_t cells) {
  const auto [rows, columns] = sides_for<2>(cells);
  return {rows, columns};
}

Contest transposed(Data& data, const Peers& /*peers*/) {
  const ossicle::Zip<float(float, float)> add{"float func(float a, float b) { return a + b; }"};
  const Plate plate = plate_of(data.size());
  const SharedMatrix a = new_matrix(data.x(), plate);
  const SharedMatrix b = new_matrix(data.y(), {plate.columns, plate.rows});
  const auto expected = [=, x = data.x().data(), y = data.y().data()](std::size_t i) {
    return x[i] + y[i % plate.columns * plate.rows + i / plate.columns];
  };
  return {.elements = plate.cells(),
          .bytes = 3 * plate.cells() * sizeof(float),
          .check = each_is(plate.cells(), expected),
          .ours = container_trial([=] { return add(*a, ossicle::transposed(*b)); })};
}

Contest block(Data& data, const Peers& /*peers*/) {
  const Plate whole = plate_of(data.size());
  // The margins, as far as there is room for them.
  const std::size_t top = std::min<std::size_t>(2, (whole.rows - 1) / 2);
  const std::size_t left = std::min<std::size_t>(3, (whole.columns - 1) / 2);
  const Plate inner{whole.rows - 2 * top, whole.columns - 2 * left};
  const auto expected = [=, x = data.x().data()](std::size_t i) {
    const float v = x[(top + i / inner.columns) * whole.columns + left + i % inner.columns];
    return v * v + 1;
  };
  return {.elements = inner.cells(),
          .bytes = 2 * inner.cells() * sizeof(float),
          .check = each_is(inner.cells(), expected),
          .ours = container_trial([=, m = new_matrix(data.x(), whole)] {
            return skeletons().square_plus_one(
                ossicle::block(*m, top, left, inner.rows, inner.columns));
          })};
}

Contest per_row(Data& data, const Peers& /*peers*/) {
  const Plate plate = plate_of(data.size());
  const SharedMatrix m = new_matrix(data.x(), plate);
  const auto factors = std::make_shared<const ossicle::Vector<float>>(
      new_vector<float>(data.y().host().first(plate.rows)));
  const auto expected = [=, x = data.x().data(), y = data.y().data()](std::size_t i) {
    return x[i] * y[i / plate.columns];
  };
  return {.elements = plate.cells(),
          .bytes = (2 * plate.cells() + plate.rows) * sizeof(float),
          .check = each_is(plate.cells(), expected),
          .ours = container_trial([=] { return skeletons().mul(*m, ossicle::per_row(*factors)); })};
}

const Family family{42,
                    {
                        {"views/transposed", Row::bandwidth, "add(a, transposed(b))", transposed},
                        {"views/block", Row::bandwidth,
                         "A Map of an inner block that begins at an odd column", block},
                        {"views/per_row", Row::bandwidth, "mul(m, per_row(v))", per_row},
                    }};

}  // namespace
}  // namespace bench
