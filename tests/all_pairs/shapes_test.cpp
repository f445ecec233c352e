// AllPairs' kernels at small sizes, for Oclgrind.

#include "all_pairs/pairings.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(AllPairsKernelShapes);
using AllPairsBlockKernelShapes = OnFirstSetup;

// An element that is not in the inputs would be read outside the table.
TEST_P(AllPairsKernelShapes, TilesSeeNoPadding) {
  const AllPairs<int(int, int)> look_up{sum, Zip<int(int, int)>{R"(
    int func(int a, int b, __global const int* table) { return table[a - 10] - table[b - 10]; })"}};
  const std::vector<int> table = numbers(10);
  const auto teens = [](std::size_t rows, std::size_t columns) {
    return Matrix<int>(rows, columns, tabulate<int>(rows * columns, [](std::size_t i) {
                         return 10 + i * i % 97 % 10;
                       }));
  };
  const auto step = [&](int total, int a, int b) { return total + table[a - 10] - table[b - 10]; };
  for (const PairExtents& e : {PairExtents{2, 0, 3}, PairExtents{7, 19, 35}}) {
    const Matrix<int> a = teens(e.n, e.d);
    const Matrix<int> b = teens(e.d, e.m);
    EXPECT_TRUE(holds(look_up(a, b, Vector<int>(table)), fold_pairs(a, b, 0, step))) << e;
  }
}

TEST_F(AllPairsBlockKernelShapes, BlocksThatResume) {
  const Context::Scope use{same_devices({.max_memory = 64 << 10})};
  for (const PairExtents& e : {PairExtents{3, 110, 2}, PairExtents{65, 2, 67}}) {
    const Matrix<int> a = number_matrix(e.n, e.d, 1);
    const Matrix<int> b = number_matrix(e.d, e.m, 2);
    EXPECT_TRUE(holds(Horner::skeletons().unstarted(a, b, Horner::factor, Horner::weight),
                      Horner::from_first(a, b)))
        << e;
  }
}

TEST_P(AllPairsKernelShapes, AFewColumns) {
  const Matrix<int> a = number_matrix(35, 67, 1);
  const Matrix<int> b = number_matrix(67, 3, 2);
  EXPECT_TRUE(holds(Horner::skeletons().unstarted(a, b, Horner::factor, Horner::weight),
                    Horner::from_first(a, b)));
}

TEST_P(AllPairsKernelShapes, Lines) {
  const Matrix<int> a = number_matrix(11, 3, 1);
  const Matrix<int> b = number_matrix(3, 35, 2);
  EXPECT_TRUE(holds(Horner::skeletons().by_lines(a, b, Horner::factor, Horner::weight),
                    Horner::from_start(a, b)));
}

TEST_P(AllPairsKernelShapes, LinesWithABarrier) {
  const AllPairs<int(int, int)> swap_columns{R"(
    int func(int_line row, int_line column, __local int* room) {
      room[get_local_id(0)] = get(row, 0) - get(column, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      return room[get_local_id(0) ^ 1];
    })"};
  const Matrix<int> a = number_matrix(3, 1, 1);
  const Matrix<int> b = number_matrix(1, 262, 2);
  EXPECT_TRUE(
      holds(swap_columns(a, b, local(1024)), tabulate<int>(3 * b.size(), [&](std::size_t i) {
              return a(i / b.size(), 0) - b(0, i % b.size() ^ 1);
            })));
}

}  // namespace
}  // namespace ossicle::test
