// What the checks of indices cost. The peer of each row is the same source, unchecked.

#include <cmath>
#include <cstdint>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using namespace ossicle;

/// The same number below 2^32 for the same `i`, in no order.
std::size_t scrambled(std::size_t i) {
  const std::uint64_t mixed = (i + 1) * 0x9E3779B97F4A7C15;
  return ((mixed ^ (mixed >> 29)) * 0xBF58476D1CE4E5B9) >> 32;
}

/// One of the 1,024 places that follow `near`, as in a mesh whose cells are sorted.
std::size_t nearby(std::size_t near, std::size_t choice, std::size_t size) {
  return (near + scrambled(choice) % 1024) % size;
}

template <class T, class Element>
std::shared_ptr<const Vector<T>> tabulate(std::size_t size, const Element& element) {
  const auto vector = std::make_shared<Vector<T>>(size, unfilled);
  T* data = vector->data();
#pragma omp parallel for
  for (std::size_t i = 0; i < size; ++i) data[i] = static_cast<T>(element(i));
  return vector;
}

/// `call(map, result)` does the work with a Map of this source.
template <class Input, class Call>
Contest contest_of(const char* source, Contest contest, const Call& call) {
  const auto trial = [call](const Source& text) {
    return vector_trial([call, map = Map<float(Input)>{text}](Vector<float>& z) { call(map, z); });
  };
  contest.ours = trial(source);
  return contest.against("Ossicle, unchecked", [=] { return trial(Source{source}.unchecked()); });
}

Contest look_up(Data& data, const Peers& /*peers*/) {
  const std::size_t size = data.size(), entries = std::min<std::size_t>(size, 1000);
  const float* x = data.x().data();
  const auto table = tabulate<float>(entries, [=](std::size_t i) { return x[i]; });
  const auto keys = tabulate<int>(size, [=](std::size_t i) { return scrambled(i) % entries; });
  return contest_of<int>(
      "float func(int key, global const float* table) { return table[key]; }",
      {.elements = size,
       .bytes = 2 * size * sizeof(float),
       .check = each_is(size, [=](std::size_t i) { return x[scrambled(i) % entries]; })},
      [=](const auto& map, Vector<float>& z) { map(out(z), *keys, *table); });
}

Contest sparse_rows(Data& data, const Peers& /*peers*/) {
  // A row has 1 to 15 entries.
  const std::size_t size = data.size(), rows = (size + 7) / 8;
  const auto offset = [=](std::size_t row) {
    return row == 0 ? 0 : std::min(size, 8 * row + scrambled(row) % 8);
  };
  const auto column = [=](std::size_t k) { return nearby(k / 8, k, rows); };
  const float* a = data.x().data();
  const float* y = data.y().data();
  const auto offsets = tabulate<int>(rows + 1, offset);
  const auto columns = tabulate<int>(size, column);
  const auto x = tabulate<float>(rows, [=](std::size_t i) { return y[i]; });
  const Vector<float>& values = vector_of(data.x());
  const auto product = [=](std::size_t row) {
    float sum = 0;
    for (std::size_t k = offset(row); k < offset(row + 1); ++k) sum += a[k] * y[column(k)];
    return sum;
  };
  return contest_of<Index>(
      R"(float func(Index row, global const int* offsets, global const int* columns,
                    global const float* values, global const float* x) {
        float sum = 0;
        for (int k = offsets[row]; k < offsets[row + 1]; ++k) sum += values[k] * x[columns[k]];
        return sum;
      })",
      {.elements = size,
       .bytes = (2 * size + 3 * rows) * sizeof(float),
       .check = each_is(rows, product)},
      [=, &values](const auto& map, Vector<float>& z) {
        map(out(z), indices(rows), *offsets, *columns, values, *x);
      });
}

Contest neighbours(Data& data, const Peers& /*peers*/) {
  constexpr std::size_t slots = 32;
  const std::size_t points = std::max<std::size_t>(data.size() / slots, 1);
  const float* x = data.x().data();
  const auto coordinate = [=, size = data.size()](std::size_t point, std::size_t axis) {
    return x[(3 * point + axis) % size];
  };
  const auto neighbour = [=](std::size_t k) { return nearby(k % points, k, points); };
  const auto places = tabulate<float4>(points, [=](std::size_t i) {
    return float4{coordinate(i, 0), coordinate(i, 1), coordinate(i, 2), 0};
  });
  const auto lists = std::make_shared<Matrix<int>>(slots, points, unfilled);
  parallel_copy(std::as_bytes(tabulate<int>(slots * points, neighbour)->read()), lists->data());
  const auto spread = [=](std::size_t i) {
    float sum = 0;
    for (std::size_t k = 0; k < 3 * slots; ++k) {
      const float d = coordinate(neighbour(k / 3 * points + i), k % 3) - coordinate(i, k % 3);
      sum += d * d;
    }
    return sum;
  };
  return contest_of<Index>(
      R"(float func(Index i, int_matrix_t lists, float4_vector_t places) {
        const float4 own = get(places, i);
        float sum = 0;
        for (int k = 0; k < lists.rows; ++k) {
          const float4 d = get(places, get(lists, k, i)) - own;
          sum += d.x * d.x + d.y * d.y + d.z * d.z;
        }
        return sum;
      })",
      {.elements = slots * points,
       .bytes = (slots + 5) * points * sizeof(float),
       .check = each_is(points, spread)},
      [=](const auto& map, Vector<float>& z) { map(out(z), indices(points), *lists, *places); });
}

Contest views(Data& data, const Peers& /*peers*/) {
  const Vector<float>& x = vector_of(data.x());
  const Vector<float>& y = vector_of(data.y());
  return contest_of<Index>(
      R"(float func(Index i, float_vector_t x, float_vector_t y, float a) {
        return a * get(x, i) + get(y, i);
      })",
      {.elements = data.size(),
       .bytes = 3 * data.size() * sizeof(float),
       .check = is_each<formula::Saxpy>(data)},
      [&](const auto& map, Vector<float>& z) {
        map(out(z), indices(x.size()), x, y, formula::gain);
      });
}

Contest grid(Data& data, const Peers& /*peers*/) {
  const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(data.size())));
  const std::span<const float> x = data.x().host().first(side * side);
  const auto cells = std::make_shared<Matrix<float>>(side, side, unfilled);
  parallel_copy(std::as_bytes(x), cells->data());
  const auto trial = [=](const Source& source) {
    const auto result = std::make_shared<Matrix<float>>();
    return Trial{[=, map = Map<float(IndexPoint)>{source}] {
                   map(out(*result), indices(side, side), *cells);
                   finish();
                 },
                 [=] { return std::as_bytes(result->read()); }};
  };
  const char* source = R"(float func(IndexPoint p, float_matrix_t u) {
    return 4 * get(u, p.y, p.x) - (p.x > 0 ? get(u, p.y, p.x - 1) : 0) -
           (p.x + 1 < u.columns ? get(u, p.y, p.x + 1) : 0) -
           (p.y > 0 ? get(u, p.y - 1, p.x) : 0) - (p.y + 1 < u.rows ? get(u, p.y + 1, p.x) : 0);
  })";
  const auto cell = [=](std::size_t i) {
    return formula::poisson(x.data(), side, i / side, i % side);
  };
  return Contest{.elements = x.size(),
                 .bytes = 2 * x.size_bytes(),
                 .check = each_is(x.size(), cell),
                 .ours = trial(source)}
      .against("Ossicle, unchecked", [=] { return trial(Source{source}.unchecked()); });
}

Contest weights(Data& data, const Peers& /*peers*/) {
  constexpr int radius = 4;
  const std::size_t size = data.size();
  const float* x = data.x().data();
  const auto weight = [](std::size_t k) { return static_cast<float>(k) - 2; };
  const auto table = tabulate<float>(2 * radius + 1, weight);
  const auto trial = [=, &cells = vector_of(data.x())](const Source& source) {
    const Stencil<float(float)> blur{source, {.border = Border::wrap, .reach = radius}};
    return vector_trial([=, &cells](Vector<float>& z) { blur(out(z), cells, *table, radius); });
  };
  const char* source = R"(float func(float_window w, global const float* weights, int radius) {
    float sum = 0;
    for (int d = -radius; d <= radius; ++d) sum += weights[d + radius] * at(w, d);
    return sum;
  })";
  const auto cell = [=](std::size_t i) {
    float sum = 0;
    for (std::size_t k = 0; k < table->size(); ++k)
      sum += weight(k) * x[(i + k + radius * (size - 1)) % size];
    return sum;
  };
  return Contest{.elements = size,
                 .bytes = 2 * size * sizeof(float),
                 .check = each_is(size, cell),
                 .ours = trial(source)}
      .against("Ossicle, unchecked", [=] { return trial(Source{source}.unchecked()); });
}

const Family family{
    150,
    {
        {"checks/look_up", Row::bandwidth, "A Map that reads a table of 1,000 floats", look_up},
        {"checks/sparse_rows", Row::bandwidth, "A sparse product, with a loop over each row",
         sparse_rows},
        {"checks/neighbours", Row::bandwidth, "Squared distances to 32 neighbours in a list",
         neighbours},
        {"checks/views", Row::bandwidth, "a * x + y, read by index through views", views},
        {"checks/grid", Row::bandwidth, "Five cells of a Matrix, read by row and column", grid},
        {"checks/weights", Row::bandwidth, "A Stencil whose nine weights and radius are arguments",
         weights},
    }};

}  // namespace
}  // namespace bench
