// Stencils that feed Stencils, in one kernel.

#include "support/stencils.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

class StencilChains : public OnEverySetup {
 protected:
  /// Enough cells for a chain, with these extents along the first axes.
  Extents plenty(int rank, Extents extents) const {
    const DeviceInfo device = context.devices()[0];
    const std::size_t cells = device_count() * device.compute_units *
                              (device.treated_as == DeviceKind::gpu ? 32768 : 131072);
    int& slabs = rank == 1 ? extents.columns : rank == 2 ? extents.rows : extents.planes;
    slabs = 1;
    slabs = static_cast<int>(cells / extents.size() + 3 * device_count() + 1);
    return extents;
  }

  /// The second Stencil's result, less the first one's. Returns the launches.
  std::uint64_t expect_chain(int rank, const Box& first, const Box& second, Extents extents) const {
    const std::vector<int> cells = numbers(extents.size()), once = first.expected(extents, cells);
    const std::vector<int> expected =
        host::subtract(second.expected(extents, host::subtract(once, cells)), once);
    const auto run = [&](const auto& grid) {
      const auto chain = [&] {
        const auto inner = first.stencil()(grid);
        return subtract(second.stencil()(subtract(inner, grid)), inner);
      };
      return cost_of([&] {
               EXPECT_TRUE(holds(chain(), expected))
                   << extents.planes << " x " << extents.rows << " x " << extents.columns;
             })
          .launches;
    };
    const auto [columns, rows, planes] = extents;
    return rank == 1   ? run(Vector<int>(cells))
           : rank == 2 ? run(Matrix<int>(rows, columns, cells))
                       : run(Volume<int>(planes, rows, columns, cells));
  }

  /// A part's edges have launches of their own.
  std::uint64_t one_pass() const { return are_mixed() ? UINT64_MAX : 3 * device_count() - 2; }
};
INSTANTIATE_TEST_SUITE_P(, StencilChains, testing::ValuesIn(device_setups()), setup_name);

TEST_P(StencilChains, AreExactAtEveryBorder) {
  for (const auto& [inner, outer] : {std::pair{Border::clamp, Border::mirror},
                                     {Border::mirror, Border::constant},
                                     {Border::constant, Border::clamp},
                                     {Border::wrap, Border::wrap}}) {
    const Box across(2, {2, 1, 0, 0}, inner), corners(2, {1, 1, 1, 1}, outer, 2);
    for (const int columns : {1100, 4}) {
      const std::uint64_t launches = expect_chain(2, across, corners, plenty(2, {columns}));
      if (inner != Border::wrap || device_count() == 1) {
        EXPECT_LE(launches, one_pass());
      }
    }
  }
}

TEST_P(StencilChains, TakeGridsThatAreOddOrNarrowerThanTheReach) {
  const Box first(2, {0, 3, 1, 0}, Border::mirror, 3), second(2, {2, 0, 0, 2}, Border::mirror, 2);
  for (const int columns : {1, 131}) {
    EXPECT_LE(expect_chain(2, first, second, plenty(2, {columns})), one_pass());
  }
  if (device_count() == 1) {
    EXPECT_LE(expect_chain(2, first, second, {plenty(1, {}).columns | 1, 1}), one_pass());
  }
}

TEST_P(StencilChains, TakeVectorsAndVolumes) {
  EXPECT_LE(expect_chain(1, Box(1, {2, 1}, Border::mirror), Box(1, {1, 2}, Border::constant),
                         plenty(1, {})),
            one_pass());
  const std::uint64_t launches =
      expect_chain(3, Box(3, {1, 1}, Border::constant), Box(3, {0, 0, 0, 1, 1, 0}, Border::mirror),
                   plenty(3, {36, 21}));
  // In the little local memory of Intel's runtime, a tile has so much margin that two passes win.
  const DeviceInfo device = context.devices().front();
  if (device.treated_as == DeviceKind::gpu || device.local_memory > 256 << 10) {
    EXPECT_LE(launches, one_pass());
  }
}

TEST_P(StencilChains, LeaveABorderThatWrapsApartFromOneThatDoesNot) {
  expect_chain(2, Box(2, {2, 1, 0, 0}, Border::clamp), Box(2, {1, 1, 1, 1}, Border::wrap, 2),
               plenty(2, {1100}));
}

TEST_P(StencilChains, TakeTuplesSiblingsPositionsAndAReduce) {
  static const Stencil<std::tuple<int, short>(int)> split{R"(
    typedef struct { int wide; short side; } Both;
    Both split(int_window w) { return (Both){at(w, 0, -1) + position(w).x, at(w, 1, 0) & 1}; })"};
  static const Stencil<int(int, short)> pick{
      "int pick(int_window w, short side) { return at(w, side, 0) - position(w).y; }",
      {.reach = 1}};
  static const Stencil<int(int)> left{"int left(int_window w) { return at(w, -1, 0); }"};
  const Extents extents = plenty(2, {600});
  const std::vector<int> cells = numbers(extents.size());
  const Matrix<int> grid(extents.rows, 600, cells);
  const auto cell = [&](int x, int y) { return host::cell(cells, extents, Border::clamp, x, y); };
  const std::vector<int> expected = tabulate<int>(cells.size(), [&](std::size_t i) {
    const int x = static_cast<int>(i % 600), y = static_cast<int>(i / 600);
    const int picked = std::min(x + (cell(x + 1, y) & 1), 599);
    return cell(picked, y - 1) + picked - y - cell(x - 1, y);
  });
  const auto chain = [&] {
    const auto [wide, side] = split(grid);
    return subtract(pick(wide, side), left(grid));
  };
  EXPECT_LE(cost_of([&] { EXPECT_TRUE(holds(chain(), expected)); }).launches, one_pass());
  const Cost folded = cost_of([&] { EXPECT_EQ(sum(chain()).value(), host::sum(expected)); });
  if (!are_mixed()) {
    EXPECT_LT(folded.bytes, cells.size());
  }
}

using StencilChainKernelShapes = OnFirstSetup;

TEST_F(StencilChainKernelShapes, ShareALaunch) {
  const DeviceInfo device = context.devices()[0];
  const std::size_t rows =
      device.compute_units * (device.treated_as == DeviceKind::gpu ? 110 : 440);
  const Extents extents{300, static_cast<int>(rows)};
  const Box first(2, {1, 0, 0, 0}, Border::mirror), second(2, {0, 0, 0, 1}, Border::constant);
  const std::vector<int> cells = numbers(extents.size());
  const Context alone = first_device(1);
  const Context::Scope scope(alone);
  EXPECT_TRUE(holds(second.stencil()(first.stencil()(Matrix<int>(rows, 300, cells))),
                    second.expected(extents, first.expected(extents, cells))));
  EXPECT_EQ(alone.stats().launches, 1U);
}

}  // namespace
}  // namespace ossicle::test
