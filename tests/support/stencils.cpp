#include "support/stencils.hpp"

#include "support/checks.hpp"
#include "support/fixtures.hpp"

namespace ossicle::test {
namespace {

Source box_source(int rank, const Sides& sides, int stride) {
  Source source = R"(int func(int_window w) {
    uint hash = 0;
    for (int z = -FRONT; z <= BACK; z += STRIDE)
      for (int y = -UP; y <= DOWN; y += STRIDE)
        for (int x = -LEFT; x <= RIGHT; x += STRIDE) hash = hash * 31 + CELL;
    return hash ^ hash >> 15;
  })";
  const std::array names{"LEFT", "RIGHT", "UP", "DOWN", "FRONT", "BACK"};
  for (std::size_t k = 0; k < names.size(); ++k) source.define(names[k], sides[k]);
  const std::array cells{"at(w, x)", "at(w, x, y)", "at(w, x, y, z)"};
  return source.define("STRIDE", stride).define("CELL", cells[rank - 1]);
}

/// -1 for the fill value.
int inside(int position, int extent, Border border) {
  if (position >= 0 && position < extent) return position;
  if (border == Border::constant) return -1;
  if (border == Border::clamp) return position < 0 ? 0 : extent - 1;
  const int period = border == Border::wrap ? extent : 2 * extent;
  const int phase = (position % period + period) % period;
  return phase < extent ? phase : period - 1 - phase;
}

}  // namespace

Sides sides_of(const Reach& reach) {
  return {reach.x.before, reach.x.after,  reach.y.before,
          reach.y.after,  reach.z.before, reach.z.after};
}

int host::cell(const std::vector<int>& cells, Extents extents, Border border, int x, int y, int z) {
  x = inside(x, extents.columns, border);
  y = inside(y, extents.rows, border);
  z = inside(z, extents.planes, border);
  return x < 0 || y < 0 || z < 0 ? Box::fill : cells[(z * extents.rows + y) * extents.columns + x];
}

Box::Box(int rank, Sides sides, Border border, int stride)
    : rank_(rank),
      sides_(sides),
      border_(border),
      stride_(stride),
      stencil_(box_source(rank, sides, stride),
               border == Border::constant ? StencilOptions<int>{.border = border, .fill = fill}
                                          : StencilOptions<int>{.border = border}) {}

Box Box::random(int rank) {
  Random random(4 * GTEST_FLAG_GET(random_seed) + rank);
  Sides sides{};
  for (int k = 0; k < 2 * rank; ++k) sides[k] = static_cast<int>(random.below(6 - rank));
  return {rank, sides, borders[random.below(borders.size())]};
}

std::vector<int> Box::expected(Extents extents, std::vector<int> cells, int steps) const {
  const auto [left, right, up, down, front, back] = sides_;
  for (std::vector<int> next(cells.size()); steps > 0; --steps, cells.swap(next)) {
    for (int i = 0, size = static_cast<int>(cells.size()); i < size; ++i) {
      const int column = i % extents.columns;
      const int row = i / extents.columns % extents.rows;
      const int plane = i / extents.columns / extents.rows;
      unsigned hash = 0;
      for (int z = plane - front; z <= plane + back; z += stride_) {
        for (int y = row - up; y <= row + down; y += stride_) {
          for (int x = column - left; x <= column + right; x += stride_)
            hash = hash * 31 + host::cell(cells, extents, border_, x, y, z);
        }
      }
      next[i] = static_cast<int>(hash ^ hash >> 15);
    }
  }
  return cells;
}

testing::AssertionResult Box::calls(Extents extents, const Distribution& distribution) const {
  return agrees(extents, std::nullopt, distribution);
}

testing::AssertionResult Box::iterates(Extents extents, int steps,
                                       const Distribution& distribution) const {
  return agrees(extents, steps, distribution);
}

testing::AssertionResult Box::agrees(Extents extents, std::optional<int> steps,
                                     const Distribution& distribution) const {
  const std::vector<int> cells = numbers(extents.size());
  const auto run = [&](auto grid) {
    grid.distribute(distribution);
    if (steps) {
      stencil_.iterate(grid, *steps);
    } else {
      grid = stencil_(grid);
    }
    return holds(grid, expected(extents, cells, steps.value_or(1)));
  };
  const auto [columns, rows, planes] = extents;
  testing::AssertionResult result = rank_ == 1   ? run(Vector<int>(cells))
                                    : rank_ == 2 ? run(Matrix<int>(rows, columns, cells))
                                                 : run(Volume<int>(planes, rows, columns, cells));
  if (result) return result;
  return result << "\n  reach " << testing::PrintToString(sides_) << ", border "
                << static_cast<int>(border_) << ", " << planes << " x " << rows << " x " << columns
                << ", steps " << steps.value_or(1) << ", " << describe(distribution) << " on "
                << Context::current().device_count() << " devices";
}

Extents Box::random_extents(Random& random, std::size_t cells) const {
  std::array<int, 3> sizes{1, 1, 1};
  const std::size_t first = random.below(rank_);
  for (int k = 0; k < rank_; ++k) {
    const std::size_t most = k + 1 == rank_ ? cells : std::size_t{2} << random.below(7);
    const std::size_t size = 1 + random.below(std::min(most, cells));
    sizes[(first + k) % rank_] = static_cast<int>(size);
    cells /= size;
  }
  if (random.below(2) == 0) sizes[0] = (sizes[0] + 3) / 4 * 4;
  return {sizes[0], sizes[1], sizes[2]};
}

}  // namespace ossicle::test
