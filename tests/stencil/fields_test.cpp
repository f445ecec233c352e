#include <ossicle/fields.hpp>

#include "support/stencils.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(StencilFields);
SUITE_ON_EVERY_SETUP(StencilFieldsKernelShapes);
using StencilFieldCalls = OnFirstSetup;

using Cells = std::vector<int>;
using Mixer = Stencil<Fields<int>(Fields<int>, uchar)>;

/// Field k moves by an offset of its own, and takes in its successor, a fixed input and its place.
Mixer mixer(int rank, int count, Border border) {
  const char* offsets[] = {"k % 4 - 2", "k % 4 - 2, k % 3 - 1",
                           "k % 4 - 2, k % 3 - 1, k % 5 / 2 - 1"};
  Source source = R"(
    typedef struct { int next[COUNT]; } Next;
    Next func(int_window fields[COUNT], uchar fixed, int salt) {
      Next result;
      const IndexPoint p = position(fields[0]);
      for (int k = 0; k < COUNT; ++k) {
        result.next[k] = at(fields[k], OFFSETS) ^ at(fields[(k + 1) % COUNT], HERE) >> 1 ^
                         fixed * salt ^ (int)(p.x + 3 * p.y + 7 * p.z);
      }
      return result;
    })";
  source.define("COUNT", count).define("OFFSETS", offsets[rank - 1]);
  source.define("HERE", rank == 1 ? "0" : rank == 2 ? "0, 0" : "0, 0, 0");
  return Mixer(source, {.border = border, .fill = {border == Border::constant ? Box::fill : 0, 0}});
}

std::vector<Cells> mixed(const std::vector<Cells>& old, const std::vector<uchar>& fixed, int rank,
                         Extents extents, Border border) {
  std::vector<Cells> next = old;
  for (int k = 0, count = static_cast<int>(old.size()); k < count; ++k) {
    for (int i = 0; i < static_cast<int>(extents.size()); ++i) {
      const int x = i % extents.columns, y = i / extents.columns % extents.rows;
      const int z = i / extents.columns / extents.rows;
      next[k][i] = host::cell(old[k], extents, border, x + k % 4 - 2, rank > 1 ? y + k % 3 - 1 : 0,
                              rank > 2 ? z + k % 5 / 2 - 1 : 0) ^
                   old[(k + 1) % count][i] >> 1 ^ fixed[i] * 5 ^ (x + 3 * y + 7 * z);
    }
  }
  return next;
}

template <int Rank, class T>
auto grid(Extents extents, const std::vector<T>& cells) {
  if constexpr (Rank == 1) {
    return Vector<T>(cells.begin(), cells.end());
  } else if constexpr (Rank == 2) {
    return Matrix<T>(extents.rows, extents.columns, cells);
  } else {
    return Volume<T>(extents.planes, extents.rows, extents.columns, cells);
  }
}

/// One call, and then `steps` of `iterate`, against a loop.
template <int Rank>
void check(const Mixer& stencil, Border border, Extents extents, int steps,
           const Distribution& distribution = {}) {
  SCOPED_TRACE(testing::Message() << extents.columns << " x " << extents.rows << " x "
                                  << extents.planes << ", " << describe(distribution));
  std::vector<Cells> expected;
  std::vector<decltype(grid<Rank>(extents, Cells()))> fields;
  fields.reserve(stencil.field_count());
  for (std::size_t k = 0; k < stencil.field_count(); ++k)
    fields.push_back(grid<Rank>(extents, expected.emplace_back(numbers(extents.size(), k + 1))));
  fields[0].distribute(distribution);
  const auto fixed = tabulate<uchar>(extents.size(), [](std::size_t i) { return i * i / 3; });

  fields = stencil(fields, grid<Rank>(extents, fixed), 5);
  stencil.iterate(fields, steps, grid<Rank>(extents, fixed), arg("salt", 5));
  for (int step = 0; step <= steps; ++step)
    expected = mixed(expected, fixed, Rank, extents, border);
  for (std::size_t k = 0; k < fields.size(); ++k) ASSERT_TRUE(holds(fields[k], expected[k])) << k;
}

TEST_P(StencilFields, MatchALoopInAVector) {
  const Mixer stencil = mixer(1, 8, Border::wrap);
  for (const int size : {0, 1, 2, 18, 19, 64, 129, 4097})
    check<1>(stencil, Border::wrap, {size}, 2);
}

TEST_P(StencilFields, MatchALoopInAMatrix) {
  const Mixer stencil = mixer(2, 9, Border::constant);
  for (const Extents extents : {Extents{1, 1}, {3, 50}, {19, 7}, {64, 12}, {301, 17}})
    check<2>(stencil, Border::constant, extents, 2);
  for (const Distribution& distribution : distributions())
    check<2>(stencil, Border::constant, {45, 23}, 1, distribution);
}

TEST_P(StencilFields, MatchALoopInAVolume) {
  const Mixer stencil = mixer(3, 9, Border::wrap);
  for (const Extents extents : {Extents{2, 1, 2}, {37, 5, 11}, {128, 3, 10}})
    check<3>(stencil, Border::wrap, extents, 3);
}

TEST_P(StencilFields, TakeTheOtherShapesWhenTheyAreFew) {
  check<2>(mixer(2, 2, Border::mirror), Border::mirror, {70, 41}, 7);
}

TEST_P(StencilFieldsKernelShapes, ManyFields) {
  const Mixer stencil = mixer(3, 9, Border::wrap);
  for (const Extents extents : {Extents{2, 1, 2}, {37, 2, 3}})
    check<3>(stencil, Border::wrap, extents, 0);
}

TEST_F(StencilFieldCalls, NeedNoBuildForAnotherSize) {
  const Mixer stencil = mixer(2, 9, Border::constant);
  check<2>(stencil, Border::constant, {5, 4}, 1);
  start_counting();
  check<2>(stencil, Border::constant, {200, 31}, 2);
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

TEST_F(StencilFieldCalls, WriteLargeOutputsAndSlices) {
  constexpr std::size_t size = 600'001;
  const Stencil<Fields<int>(Fields<int>)> rotate{R"(
    typedef struct { int of[8]; } Next;
    Next func(int_window f[8]) {
      Next next;
      for (int k = 0; k < 8; ++k) next.of[k] = at(f[(k + 1) % 8], 0);
      return next;
    })"};
  std::vector<Vector<int>> whole;
  whole.reserve(8);
  for (int k = 0; k < 8; ++k) whole.emplace_back(numbers(size + 8, k + 1));
  std::vector<Slice<int, 1>> parts;
  parts.reserve(8);
  for (int k = 0; k < 8; ++k) parts.push_back(whole[k].slice(k + 1, size));
  rotate.iterate(parts, 2);
  for (int k = 0; k < 8; ++k) {
    Cells expected = numbers(size + 8, k + 1);
    std::copy_n(numbers(size + 8, (k + 2) % 8 + 1).begin() + (k + 2) % 8 + 1, size,
                expected.begin() + k + 1);
    ASSERT_TRUE(holds(whole[k], expected)) << k;
  }
}

TEST_F(StencilFieldCalls, GiveOtherResults) {
  const std::vector<Vector<int>> fields{{1, 2, 3}, {10, 20, 30}};
  const Stencil<float(Fields<int>)> mean{
      "float func(const int_window f[2]) { return (at(f[0], -1) + at(f[1], 1)) / 2.0f; }"};
  EXPECT_TRUE(holds(mean(fields), {10.5f, 15.5f, 16}));
  Vector<float> result;
  EXPECT_EQ(&mean(out(result), fields), &result);
  EXPECT_TRUE(holds(result, {10.5f, 15.5f, 16}));
}

TEST_F(StencilFieldCalls, IterateUntilATestHolds) {
  const Stencil<Fields<int>(Fields<int>)> fibonacci{R"(
    typedef struct { int of[2]; } Pair;
    Pair func(int_window f[2]) { return (Pair){{at(f[1], 0), at(f[0], 0) + at(f[1], 0)}}; })"};
  using Pair = std::vector<Vector<int>>;
  Pair pair{{0}, {1}};
  EXPECT_EQ(fibonacci.iterate(pair, until([](const Pair& now) { return now[0][0] > 50; })), 10);
  const auto grows = [](const Pair& now, const Pair& before) {
    return now[0][0] - before[0][0] > 100;
  };
  EXPECT_EQ(fibonacci.iterate(pair, until(grows, {.every = 2})), 4);
  EXPECT_TRUE(holds(pair[0], {377}));
}

TEST_F(StencilFieldCalls, RefuseWhatDoesNotFit) {
  using Step = Stencil<Fields<int>(Fields<int>)>;
  const std::string pair = "typedef struct { int of[2]; } Pair; ";
  const std::string body = " { return (Pair){{1, 2}}; }";
  EXPECT_TRUE(throws<SourceError>([&] { Step(pair + "Pair func(int_window f)" + body); },
                                  {"Fields<int>", "int_window fields[9]"}));
  EXPECT_TRUE(throws<SourceError>([&] { Step(pair + "Pair func(int_window f[3])" + body); },
                                  {"only member is a `int[3]`"}));
  EXPECT_TRUE(throws<SourceError>(
      [&] { Stencil<int(Fields<int>)>("int func(float_window f[2]) { return 0; }"); },
      {"`int`", "float_window"}));
  EXPECT_TRUE(throws<SourceError>(
      [&] { Stencil<int(int)>("int func(int_window f[2]) { return 0; }"); }, {"f[1]", "no input"}));

  const Step step(pair + "Pair func(int_window f[2])" + body);
  std::vector<Vector<int>> fields;
  EXPECT_TRUE(throws<ArgumentError>([&] { step(fields); }, {"2 fields", "has 0"}));
  fields = {{7}, {8, 9}};
  EXPECT_TRUE(throws<ArgumentError>([&] { step.iterate(fields, 1); }));
  EXPECT_TRUE(holds(fields[1], {8, 9}));
}

}  // namespace
}  // namespace ossicle::test
