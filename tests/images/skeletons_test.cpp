// An image and a sampler reach the function of every skeleton.

#include <ossicle/image.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

constexpr int entries = 16;

/// `LOOK_UP(v)` gives `look_up(v)` in a function that has the parameters `TABLE`.
Source with_table(const char* function) {
  return Source(function)
      .define("TABLE", "image2d_t table, sampler_t sampler")
      .define("LOOK_UP(v)", "read_imagei(table, sampler, (int2)((v) & 15, 0)).x");
}

int look_up(int v) { return (v & (entries - 1)) * 7 % entries; }

class ImageSkeletons : public OnFirstSetup {
 protected:
  const Image2D table{Matrix<int>(1, entries, tabulate<int>(entries, look_up))};
  const Sampler sampler;
  const std::vector<int> data = numbers(300);
  const Vector<int> input{data.begin(), data.end()};
  const std::vector<int> seen = tabulate<int>(300, [&](std::size_t i) { return look_up(data[i]); });
};

TEST_F(ImageSkeletons, AFusedMapAndFolds) {
  const Map<int(int)> map{with_table("int func(int v, TABLE) { return LOOK_UP(v); }")};
  // The table's second entry is 7.
  const Source modulo =
      with_table("int func(int a, int b, TABLE) { return (a + b) % LOOK_UP(1); }");
  std::vector<int> sums = seen;
  for (std::size_t i = 1; i < sums.size(); ++i) sums[i] = (sums[i - 1] + sums[i]) % 7;
  EXPECT_EQ(Reduce<int(int)>(modulo)(map(input, table, sampler), table, sampler).value(),
            sums.back());
  EXPECT_TRUE(
      holds(Scan<int(int)>(modulo).inclusive(map(input, table, sampler), table, sampler), sums));
}

TEST_F(ImageSkeletons, FilterHistogramAndSort) {
  std::vector<int> kept = data;
  std::erase_if(kept, [](int v) { return look_up(v) < 5; });
  const Filter<int> filter{with_table("bool func(int v, TABLE) { return LOOK_UP(v) >= 5; }")};
  EXPECT_TRUE(holds(filter(input, table, sampler), kept));

  std::vector<std::uint64_t> counts(entries);
  for (const int bin : seen) ++counts[bin];
  const Histogram<int> histogram{with_table("long func(int v, TABLE) { return LOOK_UP(v); }")};
  EXPECT_TRUE(holds(histogram(input, entries, table, sampler), counts));

  std::vector<int> sorted = data;
  std::ranges::stable_sort(sorted, {}, look_up);
  const Sort<int> sort{
      with_table("bool func(int a, int b, TABLE) { return LOOK_UP(a) < LOOK_UP(b); }")};
  EXPECT_TRUE(holds(sort(input, table, sampler), sorted));
}

TEST_F(ImageSkeletons, StencilAndAllPairs) {
  const Stencil<int(int)> stencil{
      with_table("int func(int_window w, TABLE) { return LOOK_UP(at(w, 0, 1)); }"),
      {.border = Border::wrap}};
  const Matrix<int> matrix(15, 20, data);
  EXPECT_TRUE(holds(stencil(matrix, table, sampler),
                    tabulate<int>(300, [&](std::size_t i) { return seen[(i + 20) % 300]; })));

  const AllPairs<int(int, int)> pairs{
      Reduce<int(int)>("int func(int a, int b) { return a + b; }"),
      Zip<int(int, int)>(with_table("int func(int a, int b, TABLE) { return LOOK_UP(a ^ b); }"))};
  EXPECT_TRUE(holds(pairs(matrix, Matrix<int>(20, 15, data), table, sampler),
                    tabulate<int>(225, [&](std::size_t i) {
                      int sum = 0;
                      for (std::size_t k = 0; k < 20; ++k) {
                        sum += look_up(data[i / 15 * 20 + k] ^ data[k * 15 + i % 15]);
                      }
                      return sum;
                    })));
}

}  // namespace
}  // namespace ossicle::test
