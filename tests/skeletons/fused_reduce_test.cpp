// The recipes of docs/reduce.md.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class FusedReduceTest : public OnFirstSetup {};

struct Best {
  float value;
  Index at;
};
OSSICLE_STRUCT(Best, value, at)

TEST_F(FusedReduceTest, ArgminFindsTheFirstOfEqualMinima) {
  const Zip<Best(float, Index)> locate{"Best func(float v, Index i) { return (Best){v, i}; }"};
  const Zip<Best(float, IndexPoint)> in_row{
      "Best func(float v, IndexPoint p) { return (Best){v, p.x}; }"};
  const Reduce<Best(Best)> least{"Best func(Best a, Best b) { return b.value < a.value ? b : a; }"};
  const std::size_t rows = 31, columns = 10'007;
  Random random(5);
  const auto data =
      tabulate<float>(rows * columns, [&](std::size_t) { return random.below(1000); });
  const Vector<float> x(data);
  const Matrix<float> m(rows, columns, data);

  start_counting();
  const Best best = least(locate(x, indices(x.size())));
  EXPECT_EQ(best.at, std::min_element(data.begin(), data.end()) - data.begin());
  EXPECT_EQ(best.value, 0);
  const Vector<Best> of_rows = least.rows(in_row(m, indices(rows, columns)));
  for (std::size_t row = 0; row < rows; ++row) {
    const float* first = &data[row * columns];
    EXPECT_EQ(of_rows[row].at, std::min_element(first, first + columns) - first) << row;
  }
  EXPECT_LT(context.stats().peak_bytes_allocated, data.size() * (sizeof(float) + sizeof(Best)));
}

TEST_F(FusedReduceTest, AWiderAccumulatorDoesNotOverflow) {
  const Map<std::int64_t(uchar)> widen{"long func(uchar v) { return v; }"};
  const Reduce<std::int64_t(std::int64_t)> total{"long func(long a, long b) { return a + b; }", 0};
  const Matrix<uchar> image(4000, 5000, 255);
  start_counting();
  EXPECT_EQ(total(widen(image)).value(), 5'100'000'000);
  EXPECT_TRUE(holds(total.columns(widen(image)), std::vector<std::int64_t>(5000, 1'020'000)));
  EXPECT_LT(context.stats().peak_bytes_allocated, image.size() * 3);
}

}  // namespace
}  // namespace ossicle::test
