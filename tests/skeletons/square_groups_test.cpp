// Where a function finds itself: on which device, and in which square group.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(SquareKernelShapes);
using SquareGroups = OnFirstSetup;
using DeviceIndex = OnFirstSetup;

constexpr const char* identify_square = R"(int16 func(IndexPoint p) {
  return (int16)(p.y, p.x, get_global_id(0), get_global_id(1), get_global_size(0),
                 get_global_size(1), get_local_id(0), get_local_id(1), get_local_size(0),
                 get_local_size(1), get_group_id(0), get_group_id(1), get_num_groups(0),
                 get_num_groups(1), 0, 0);
})";

TEST_P(SquareKernelShapes, CountRowsFirstWithinTheDevicesPart) {
  constexpr int side = 4;
  constexpr int rows = 6;
  constexpr int columns = 11;
  const Map<int16(IndexPoint)> map{identify_square, {.work_group_size = 60, .square_groups = true}};
  const std::size_t all_rows = rows * device_count();
  const auto expected = [](std::size_t index) {
    const int y = static_cast<int>(index) / columns;
    const int x = static_cast<int>(index) % columns;
    const int row = y % rows;
    return int16{{y, x, row, x, rows, columns, row % side, x % side, row < 4 ? side : 2,
                  x < 8 ? side : 3, row / side, x / side, 2, 3, 0, 0}};
  };
  EXPECT_TRUE(
      holds(map(indices(all_rows, columns)), tabulate<int16>(all_rows * columns, expected)));
}

TEST_F(SquareGroups, NeedASizeAndPositions) {
  EXPECT_TRUE(throws<ArgumentError>(
      [] { Map<int16(IndexPoint)>(identify_square, {.square_groups = true}); },
      {"work_group_size"}));
  const Map<int16(IndexPoint)> map{identify_square, {.work_group_size = 4, .square_groups = true}};
  EXPECT_TRUE(throws<ArgumentError>([&] { map(indices(2, 2, 2)); }, {"indices(rows, columns)"}));
}

TEST_F(DeviceIndex, IsThePlaceInTheContext) {
  const Context::Scope use{first_device(2)};
  const Map<int(Index)> map{"int func(Index i) { return 10 * i + OSSICLE_DEVICE_INDEX; }"};
  EXPECT_TRUE(holds(map(indices(3)), {0, 10, 21}));
}

}  // namespace
}  // namespace ossicle::test
