// Extra arguments of every kind.

#include <ossicle/half.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

struct Line {
  char slope;
  Index offset;
};
OSSICLE_STRUCT(Line, slope, offset)

enum class Mode : short { third = 3, far = -300 };

SUITE_ON_EVERY_SETUP(Extras);

TEST_P(Extras, NumbersVectorsAndStructsArriveInOrder) {
  const Map<long16(int)> map{Source(R"(
    long16 func(int v, char c, ulong u, bool b, float f, short mode, uint whole, float rounded,
                int3 lanes, Line line, size_t size, uchar2 pair, Line stored) {
      return (long16)(v, c, as_long(u), b, as_int(f), mode, whole, as_int(rounded), lanes.x, lanes.z,
                      line.slope, line.offset, size, pair.y, stored.slope, stored.offset);
    })")
                                 .uses<Line>()};
  const float next = std::nextafter(1.0F, 2.0F);
  const Vector<long16> result =
      map(Vector<int>{1, 2, 3, 4}, -128, UINT64_MAX, true, next, Mode::third, 4e9, 0.1,
          int3{5, 6, 7}, Line{8, INT64_MIN}, 9, uchar2{10, 255}, Scalar<Line>(Line{11, 12}));
  for (int i = 0; i < 4; ++i) {
    EXPECT_TRUE(holds(std::span(result[i].s),
                      {i + 1, -128, -1, 1, std::bit_cast<int>(next), 3, 4'000'000'000,
                       std::bit_cast<int>(0.1F), 5, 7, 8, INT64_MIN, 9, 255, 11, 12}));
  }
}

TEST_P(Extras, ContainersAreSeenWhole) {
  const std::vector<int> data = numbers(1001);
  for (const Distribution& distribution :
       {Distribution::copy(), Distribution::single(device_count() - 1)}) {
    Vector<int> table = on_devices(data);
    EXPECT_TRUE(holds(gather(indices(1001), table, 1000), host::reversed(data)));
    table.distribute(distribution);
    EXPECT_TRUE(holds(gather(indices(1001), table, 1000), host::reversed(data)));
  }
  EXPECT_TRUE(holds(gather(indices(1001), Matrix<int>(91, 11, data), 1000), host::reversed(data)));
}

TEST_P(Extras, AnInheritedBlockIsStillSeenWhole) {
  Vector<int> x(numbers(1001));
  x.distribute(distributions()[1]);
  EXPECT_TRUE(holds(gather(indices(1001), affine(x, 2, 1), 1000),
                    host::reversed(host::affine(numbers(1001), 2, 1))));
  Vector<int> bins = affine(x, 0, 0);
  tally(x, out(bins), 1001);
  EXPECT_TRUE(holds(bins, host::tally(numbers(1001), std::vector<int>(1001))));
}

TEST_P(Extras, PointersAndViewsRead) {
  const Map<int8(int)> map{R"(
    int8 func(int v, __global int* plain, __constant int* fixed, int_vector_t vector,
              float_matrix_t matrix, uchar_volume_t volume, int_vector_t none) {
      return (int8)(plain[v], fixed[v], get(vector, v), get(matrix, v, 1), get(volume, 1, v, 2),
                    100 * vector.size + none.size + matrix.data[1],
                    100 * matrix.size + 10 * matrix.rows + matrix.columns,
                    1000 * volume.size + 100 * volume.planes + 10 * volume.rows + volume.columns);
    })"};
  const Vector<int> table{10, 20, 30};
  const Matrix<float> matrix{{1, 2}, {3, 4}, {5, 6}};
  const Volume<uchar> volume(2, 3, 4, tabulate<uchar>(24, [](std::size_t i) { return i; }));
  const Vector<int8> result =
      map(Vector<int>{0, 1, 2}, table, Vector<int>{7, 8, 9}, table, matrix, volume, Vector<int>());
  for (int v = 0; v < 3; ++v) {
    EXPECT_TRUE(holds(std::span(result[v].s),
                      {table[v], 7 + v, table[v], 2 * v + 2, 14 + 4 * v, 302, 632, 24'234}));
  }
}

TEST_P(Extras, AFunctionOfAPositionReadsViewsOfAnySizeAndType) {
  const Map<int(Index)> map{R"(
    int func(Index i, bool_vector_t odd, int3_matrix_t wide, uchar_volume_t small, float_vector_t none) {
      return get(odd, i) + get(wide, 0, i).z + get(small, 0, 0, i % 2) + none.size;
    })"};
  constexpr std::size_t size = 20'001;
  Vector<bool> odd(size);
  Matrix<int3> wide(1, size);
  for (std::size_t i = 0; i < size; ++i) {
    odd[i] = i % 2 == 1;
    wide(0, i) = {0, 0, static_cast<int>(100 * i)};
  }
  const Volume<uchar> small(1, 1, 2, std::vector<uchar>{10, 20});
  EXPECT_TRUE(holds(map(indices(size), odd, wide, small, Vector<float>()),
                    tabulate<int>(size, [](std::size_t i) { return 100 * i + 10 + i % 2 * 11; })));
}

TEST_P(Extras, ViewsWriteAndKeepTheRest) {
  const Map<int(int)> map{R"(
    int func(int v, int_vector_t vector, int_matrix_t matrix, int_volume_t volume) {
      set(vector, v, get(vector, v) + 10);
      set(matrix, v, 1, 20 + v);
      set(volume, v, 1, 0, 30 + v);
      return -v;
    })"};
  Vector<int> vector{1, 2, 3};
  Matrix<int> matrix(2, 3, 7);
  Volume<int> volume(2, 2, 2, 8);
  const Vector<int> result = map(Vector<int>{1, 0}, out(vector), out(matrix), out(volume));
  EXPECT_TRUE(holds(vector, {11, 12, 3}));
  EXPECT_TRUE(holds(matrix, {7, 20, 7, 7, 21, 7}));
  EXPECT_TRUE(holds(volume, {8, 8, 30, 8, 8, 8, 31, 8}));
  EXPECT_TRUE(holds(result, {-1, 0}));
}

TEST_P(Extras, ViewsOfHalvesGiveFloats) {
  const Map<float(IndexPoint)> map{R"(
    float func(IndexPoint p, half_vector_t of_row, half_matrix_t cells, float_vector_t of_column) {
      return get(of_row, p.y) + get(cells, p.y, p.x) + get(of_column, p.x);
    })"};
  constexpr std::size_t rows = 7;
  constexpr std::size_t columns = 301;
  const auto of_row =
      tabulate<Half>(rows, [](std::size_t i) { return Half(1024.0 * static_cast<double>(i)); });
  const auto cells = tabulate<Half>(
      rows * columns, [](std::size_t i) { return Half(static_cast<double>(i % 99) / 4); });
  const auto of_column = tabulate<float>(columns, [](std::size_t i) { return i; });
  EXPECT_TRUE(holds(map(indices(rows, columns), Vector<Half>(of_row),
                        Matrix<Half>(rows, columns, cells), Vector<float>(of_column)),
                    tabulate<float>(rows * columns, [&](std::size_t i) {
                      return of_row[i / columns] + cells[i] + of_column[i % columns];
                    })));
}

TEST_P(Extras, ViewsOfHalvesRoundWhatIsSet) {
  const Map<void(Index)> put{
      "void func(Index i, half_vector_t to, float first) { set(to, i, first + i); }"};
  Vector<Half> to(5, Half(7));
  put(indices(4), out(to), 2048);
  EXPECT_TRUE(holds(tabulate<float>(5, [&](std::size_t i) { return to.get(i); }),
                    {2048, 2048, 2050, 2052, 7}));
  EXPECT_THROW((put(indices(6), out(to), 0), to.read()), IndexError);
}

TEST_P(Extras, ALeadingOutThatIsAlsoAnExtraIsReadWithItsOldContents) {
  const std::vector<int> data = numbers(100'003);
  Vector<int> x(data);
  gather(out(x), indices(data.size()), x, data.size() - 1);
  EXPECT_TRUE(holds(x, host::reversed(data)));
  gather(out(x), indices(3), x, data.size() - 1);
  EXPECT_TRUE(holds(x, {data[0], data[1], data[2]}));
}

TEST_P(Extras, AWrittenOneRunsTheCallOnOneDevice) {
  const std::vector<int> data = numbers(1001);
  Vector<int> x(data);
  x.distribute(Distribution::block());
  Vector<int> bins(7);
  tally(x, out(bins), 7);
  context.finish();
  EXPECT_EQ(context.stats().launches, 1U);
  bins.distribute(Distribution::single(device_count() - 1));
  tally(x, out(bins), 7);
  EXPECT_TRUE(holds(bins, host::tally(data, host::tally(data, std::vector<int>(7)))));
  EXPECT_EQ(context.stats().launches, 2U);
}

TEST_P(Extras, UnderBlockEachDeviceReadsItsOwnPart) {
  const std::vector<int> data = numbers(1001);
  const Map<int(int)> last{
      "int func(int v, int_vector_t part) { return get(part, part.size - 1); }"};
  for (const Distribution& distribution : distributions()) {
    if (distribution.kind() != Distribution::Kind::block) continue;
    Vector<int> table(data);
    table.distribute(distribution);
    std::vector<int> expected;
    for (const std::size_t part : parts(1001, distribution)) {
      if (part > 0) expected.insert(expected.end(), part, data[expected.size() + part - 1]);
    }
    EXPECT_TRUE(holds(last(Vector<int>(1001), table), expected)) << describe(distribution);
  }
}

TEST_P(Extras, UnderBlockEachDeviceWritesItsOwnRows) {
  const std::vector<int> data = numbers(1001);
  Matrix<int> bins(device_count(), 5, 100);
  bins.distribute(Distribution::block());
  tally(Vector<int>(data), out(bins), 5);
  auto next = data.begin();
  for (std::size_t device = 0; device < device_count(); ++device) {
    const auto part = static_cast<std::ptrdiff_t>(parts(1001)[device]);
    EXPECT_TRUE(
        holds(bins.row(device), host::tally({next, next + part}, std::vector<int>(5, 100))));
    next += part;
  }
}

TEST_P(Extras, UnderCopyAWriteNeedsACombinerOrOneDevice) {
  Vector<int> x(numbers(1001));
  Vector<int> bins(5, 100);
  bins.distribute(Distribution::copy());
  const Words words{"`bins`", "copy(combine, identity)", "Replicas"};
  if (device_count() > 1) {
    EXPECT_TRUE(throws<ArgumentError>([&] { tally(x, out(bins), 5); }, words));
    EXPECT_TRUE(throws<ArgumentError>([&] { tally(x, out(bins.slice(1, 3)), 3); }, words));
    x.distribute(Distribution::single(1));
  }
  affine(out(bins), bins, 2, 1);
  tally(x, out(bins), 5);
  EXPECT_TRUE(holds(bins, host::tally(numbers(1001), std::vector<int>(5, 201))));
}

TEST_P(Extras, CombinedCopiesCountTheContentsOnce) {
  const auto check = [&](const char* name, const auto& copies) {
    Vector<int> bins(numbers(7));
    std::vector<int> expected = numbers(7);
    bins.distribute(copies);
    for (const std::size_t size : {1001, 2, 0, 500}) {
      tally(Vector<int>(numbers(size)), out(bins), 7);
      expected = host::tally(numbers(size), expected);
    }
    EXPECT_TRUE(holds(gather(indices(7), bins, 6), host::reversed(expected))) << name;
    EXPECT_TRUE(holds(bins, expected)) << name;
  };
  check("source", Distribution::copy(sum.source().text(), 0));
  check("Reduce", Distribution::copy(sum, 0));
  check("callable", Distribution::copy(std::plus<>(), 0));
}

TEST_P(Extras, CopiesStartFromTheIdentityAndCombineInDeviceOrder) {
  const Context::Scope use{first_device(3)};
  Vector<int> digits{4};
  digits.distribute(Distribution::copy([](int a, int b) { return 10 * a + b; }, 1));
  Vector<int> x(6);
  x.distribute(Distribution::block({1, 2, 3}));
  tally(x, out(digits), 1);
  EXPECT_TRUE(holds(digits, {534}));
}

}  // namespace
}  // namespace ossicle::test
