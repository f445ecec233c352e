// SkelCL's Map, Zip, Reduce and Scan, their extra arguments, and the device-side names.

#include <fstream>

#include <SkelCL/Map.h>
#include <SkelCL/Reduce.h>
#include <SkelCL/Scan.h>
#include <SkelCL/Zip.h>

#include "skelcl/fixtures.hpp"

namespace {

using namespace skelcl;
using namespace ossicle::test;
using detail::globalDeviceList;
using ossicle::ArgumentError;
using ossicle::SourceError;
using Ints = std::vector<int>;
using Kind = detail::Layout::Kind;

const int SKELCL_TEST_OFFSET = 40 + 2;
SKELCL_ADD_DEFINE(SKELCL_TEST_OFFSET)

namespace physics {
// clang-format off
SKELCL_COMMON_DEFINITION(
  typedef struct { float4 place; int mass, charge; } Particle;  // NOLINT(modernize-use-using)
  inline int weigh(Particle p) { return 10 * p.mass - p.charge + SKELCL_TEST_OFFSET; }
);
// clang-format on
}  // namespace physics
using physics::Particle;

constexpr const char* subtract_source = "int func(int left, int right) { return left - right; }";
constexpr const char* add_source = "int func(int a, int b) { return a + b; }";

/// Associative, and not commutative: the last element that is not `none`.
constexpr const char* latest_source =
    "int func(int a, int b, __global int* none) { return b == none[1] ? a : b; }";

const Ints values = numbers(101);

SKELCL_SUITE(SkelclSkeletons, one_shape());

TEST_P(SkelclSkeletons, MapKeepsTheKindOfContainerAndItsDistribution) {
  const Map<int(int)> scale(scale_source, "scale");
  const Vector<int> v = skelcl_vector(values);
  EXPECT_EQ(contents(scale(v, 3, 1)), host::affine(values, 3, 1));
  EXPECT_EQ(kind_of(v), Kind::block);

  const Matrix<int> m(values, {4, 25});
  for (const auto& given : {distribution::Single(m, globalDeviceList.back()), distribution::Copy(m),
                            distribution::OL(m)}) {
    m.setDistribution(given);
    const Matrix<int> result = scale(m, 3, 1);
    EXPECT_TRUE(result.size() == m.size() && result.distribution() == *given);
    EXPECT_EQ(contents(result), host::affine(contents(m), 3, 1));
  }
  EXPECT_TRUE(scale(Vector<int>(), 3, 1).empty());
}

TEST_P(SkelclSkeletons, AnOutGrowsButNeverShrinks) {
  const Map<int(int)> scale(scale_source, "scale");
  Vector<int> v = skelcl_vector(Ints{1, 2, 3});
  Vector<int> small(1);
  Vector<int> large(5, 9);
  EXPECT_EQ(&scale(out(small), v, 2, 0), &small);
  EXPECT_EQ(contents(small), (Ints{2, 4, 6}));
  EXPECT_EQ(kind_of(small), Kind::block);
  EXPECT_EQ(contents(scale(out(large), v, 2, 0)), (Ints{2, 4, 6, 9, 9}));
  const Out<Vector<int>> in_place = out(v);
  scale(in_place, v, 1, 1);
  EXPECT_EQ(contents(in_place.container()), (Ints{2, 3, 4}));

  const Matrix<int> m(Ints{1, 2, 3, 4}, 2);
  Matrix<int> tall({5, 1});
  Matrix<int> wide({2, 3}, 9);
  Matrix<int> longer({3, 2}, 9);
  EXPECT_EQ(contents(scale(out(longer), m, 1, 0)), (Ints{1, 2, 3, 4, 9, 9}));
  EXPECT_TRUE(scale(out(tall), m, 1, 0).size() == m.size());
  EXPECT_EQ(contents(scale(out(wide), m, 1, 0)), (Ints{1, 2, 9, 3, 4, 9}));
}

TEST_P(SkelclSkeletons, SkeletonsComeFromFiles) {
  const TemporaryFolder folder;
  const std::string path =
      folder.write("subtract.cl", "\xEF\xBB\xBF" + std::string(subtract_source));
  std::ifstream stream(path);
  const Zip<int(int, int)> from_lvalue(stream);
  const Zip<int(int, int)> from_temporary{std::ifstream(path)};
  EXPECT_EQ(from_lvalue(Vector<int>(1, 5), Vector<int>(1, 2))[0], 3);
  EXPECT_EQ(from_temporary.source(), from_lvalue.source());
  EXPECT_EQ(from_temporary.func(), "func");
}

TEST_P(SkelclSkeletons, ZipGivesBothInputsOneDistribution) {
  const Zip<int(int, int)> difference(subtract_source);
  const Ints others = numbers(101, 2);
  const auto kinds_after = [&](Kind first, Kind second) {
    const Vector<int> a = skelcl_vector(values);
    const Vector<int> b = skelcl_vector(others);
    const auto set = [](const Vector<int>& v, Kind kind) {
      if (kind == Kind::single) distribution::setSingle(v, globalDeviceList.back());
      if (kind == Kind::copy) distribution::setCopy(v);
    };
    set(a, first);
    set(b, second);
    Vector<int> result;
    difference(out(result), a, b);
    EXPECT_EQ(contents(result), host::subtract(values, others));
    EXPECT_TRUE(a.distribution() == b.distribution() && a.distribution() == result.distribution());
    return kind_of(a);
  };
  EXPECT_EQ(kinds_after(Kind::unset, Kind::unset), Kind::block);
  EXPECT_EQ(kinds_after(Kind::unset, Kind::single), Kind::single);
  EXPECT_EQ(kinds_after(Kind::copy, Kind::unset), Kind::copy);
  EXPECT_EQ(kinds_after(Kind::single, Kind::copy), Kind::block);

  EXPECT_EQ(contents(difference(Matrix<int>(Ints{5, 7}, 1), Matrix<int>(Ints{1, 2}, 1))),
            (Ints{4, 5}));
  EXPECT_TRUE(throws<ArgumentError>([&] { difference(Vector<int>(3), Vector<int>(4)); },
                                    {"Zip \"func\"", "`left` has 3", "`right` has 4"}));
}

TEST_P(SkelclSkeletons, ADotProductFusesAndUsesEveryDevice) {
  const Zip<int(int, int)> difference(subtract_source);
  const Reduce<int(int)> total(add_source);
  const Vector<int> a = skelcl_vector(values);
  const Vector<int> b(values.size(), 1);
  const std::size_t passes = device_count() + (device_count() > 1 ? 1 : 0);

  EXPECT_TRUE(total.native().facts().commutative);
  start_counting();
  const Vector<int> fused = total(difference(a, b));
  EXPECT_EQ(contents(fused), Ints{host::sum(values) - 101});
  EXPECT_EQ(context.stats().launches, passes);

  const Vector<int> unset = skelcl_vector(values);
  for (int call = 0; call < 2; ++call) {
    start_counting();
    EXPECT_EQ(total(unset).front(), host::sum(values));
    EXPECT_EQ(context.stats().launches, passes);
    EXPECT_EQ(kind_of(unset), Kind::single);
  }
}

TEST_P(SkelclSkeletons, ReduceKeepsOrderTakesExtrasAndLeavesItsIdForAnEmptyInput) {
  const Reduce<int(int)> latest(latest_source, "-77");
  Vector<int> none = skelcl_vector(Ints{0, -1});
  Vector<int> v(100, -1);
  EXPECT_EQ(latest(v, none)[0], -1);
  v[3] = 5;
  v[70] = 6;
  Vector<int> result(2, 9);
  EXPECT_EQ(contents(latest(out(result), v, none)), (Ints{6, 9}));
  EXPECT_EQ(contents(latest(Vector<int>(), none)), Ints{-77});
  EXPECT_EQ(std::tuple(latest.source(), latest.func(), latest.id()),
            std::tuple(latest_source, "func", "-77"));
}

TEST_P(SkelclSkeletons, ScanIsExclusiveFromItsId) {
  const Scan<int(int)> latest(std::string("#define FIRST INT_MIN\n") + latest_source, "FIRST + 1");
  Vector<int> none = skelcl_vector(Ints{0, -1});
  const Vector<int> v = skelcl_vector(Ints{-1, 4, -1, -1, 5, 6, -1});
  const Ints expected{INT_MIN + 1, INT_MIN + 1, 4, 4, 4, 5, 6};
  EXPECT_EQ(contents(latest(v, none)), expected);
  EXPECT_EQ(kind_of(v), Kind::single);

  distribution::setBlock(v);
  Vector<int> result;
  EXPECT_EQ(contents(latest(out(result), v, none)), expected);
  EXPECT_TRUE(throws<SourceError>([] { Scan<int(int)>(add_source, "zero"); }, {"<id>", "zero"}));
}

TEST_P(SkelclSkeletons, BlocksLeaveTheRemainderToTheLastDevice) {
  Map<int8(Index)> identify(R"(
    int own_device() { return skelcl_get_device_id(); }
    int8 func(Index i, __global int* block) {
      return (int8)(i, i - 1 < i, own_device(), get_global_id(0), block[get_global_id(0)],
                    get_local_id(0), 0, 0);
    })");
  EXPECT_EQ(identify.workGroupSize(), 256U);
  identify.setWorkGroupSize(3);
  EXPECT_EQ(identify.workGroupSize(), 3U);

  const std::size_t size = 11;
  Vector<int> block(values.begin(), values.begin() + size);
  distribution::setBlock(block);
  const Vector<int8> seen = identify(IndexVector(size), block);
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t id = i - block_bounds(size)[owner(i, size)];
    const std::vector<std::size_t> place(&seen[i].s0, &seen[i].s4);
    EXPECT_EQ(place, (std::vector<std::size_t>{i, i > 0, owner(i, size), id}));
    EXPECT_EQ(seen[i].s4, values[i]);
    EXPECT_EQ(static_cast<std::size_t>(seen[i].s5), id % 3);
  }
}

TEST_P(SkelclSkeletons, IndexPointsRunInSquareGroupsRowsFirst) {
  Map<int8(IndexPoint)> identify(R"(int8 func(IndexPoint p) {
    return (int8)(p.y, p.x, get_global_id(0), get_global_id(1), get_local_id(0), get_local_id(1),
                  sizeof p == 2 * sizeof(size_t), 0);
  })");
  identify.setWorkGroupSize(15);
  const std::size_t rows = 8;
  const Matrix<int8> seen = identify(IndexMatrix({rows, 6}));
  ASSERT_TRUE(seen.size() == MatrixSize(rows, 6));
  for (std::size_t y = 0; y < rows; ++y) {
    const std::size_t row = y - block_bounds(rows)[owner(y, rows)];
    for (std::size_t x = 0; x < 6; ++x) {
      EXPECT_EQ(std::vector<std::size_t>(&seen[y][x].s0, &seen[y][x].s7),
                (std::vector<std::size_t>{y, x, row, x, row % 2, x % 2, 1}));
    }
  }
}

TEST_P(SkelclSkeletons, LocalMemoryAndAWorkGroupSizeThatTheDeviceCaps) {
  skelcl::terminate();
  init(same_devices({.max_work_group_size = 4}));
  Map<int(int)> mirror(R"(int func(int v, __local int* shared) {
    shared[get_local_id(0)] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[get_local_size(0) - 1 - get_local_id(0)];
  })");
  mirror.setWorkGroupSize(1 << 20);
  EXPECT_EQ(Local(16).getSizeInBytes(), 16U);
  const Vector<int> v(values.begin(), values.begin() + 24);
  EXPECT_EQ(contents(mirror(v, local(4 * sizeof(int)))),
            tabulate<int>(24, [](std::size_t i) { return values[i ^ 3]; }));
  EXPECT_TRUE(throws<ArgumentError>([&] { mirror.setWorkGroupSize(0); }, {"at least 1"}));
}

TEST_P(SkelclSkeletons, MatrixExtrasAreReadAndWrittenWithoutOut) {
  const Map<void(IndexPoint)> transpose(R"(
    void func(IndexPoint p, float_matrix_t from, int_matrix_t to) {
      set(to, p.x, p.y, get(from, p.y, p.x) + 100 * from.col_count + to.col_count * from.data[0]);
    })");
  Matrix<float> from(std::vector<float>{1, 2, 3, 4, 5, 6}, 2);
  Matrix<int> to({2, 3});
  transpose(IndexMatrix({3, 2}), from, to);
  EXPECT_EQ(contents(to), (Ints{204, 206, 208, 205, 207, 209}));
  EXPECT_TRUE(kind_of(from) == Kind::copy && kind_of(to) == Kind::copy);

  Vector<float> flat(6);
  EXPECT_TRUE(throws<ArgumentError>(
      [&] {
        transpose(IndexMatrix({3, 2}), flat, to);
      },
      {"`from`", "needs a Matrix"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [&] {
        transpose(IndexMatrix({3, 2}), from, std::as_const(to));
      },
      {"`to`", "const"}));
}

TEST_P(SkelclSkeletons, ValuesStructsAndDefinitionsReachTheDevice) {
  const Zip<double(Particle, float3)> mix(R"(
    double func(Particle p, float3 v, Particle q, Particle_matrix_t more, uint mask, int seed,
                ulong bits, short count) {
      return weigh(p) + v.z * q.place.s3 + get(more, 1, 0).charge + 0.1 * count +
             1000 * (mask == UINT_MAX) + 2000 * (seed == -2) + 4000 * (bits == ULONG_MAX);
    })");
  const Particle p{{0, 0, 0, 0}, 3, 1};
  const Particle q{{0, 0, 0, 5}, 0, 0};
  Matrix<Particle> more({2, 2});
  more[1][0].charge = 300;
  const Vector<double> result = mix(Vector<Particle>(4, p), Vector<float3>(4, {1, 2, 3, 4}), q,
                                    more, -1, 0xFFFFFFFEU, ~std::size_t{0}, 7);
  EXPECT_NEAR(result[3], physics::weigh(p) + 15 + 300 + 0.7 + 7000, 1e-9);
}

TEST_P(SkelclSkeletons, NumbersConvertAsInACall) {
  const Map<int(float)> sloppy("float func(int v) { return v + 0.75f; }");
  EXPECT_EQ(sloppy(Vector<float>(1, 2.5F))[0], 2);
}

TEST_P(SkelclSkeletons, AVoidZipWritesBlocksOfItsOwn) {
  const Zip<void(int, int)> store(
      "void func(int a, int b, __global int* to) { to[get_global_id(0)] = a - b; }");
  const Vector<int> a(values.begin(), values.begin() + 6);
  Vector<int> to(6);
  distribution::setBlock(to);
  store(a, Vector<int>(6, 1), out(to));
  EXPECT_EQ(contents(to), host::affine(contents(a), 1, -1));

  // Every device has all of a Copy input, and fills its own block from it.
  distribution::setCopy(a);
  to.assign(6 * device_count(), 0);
  store(a, Vector<int>(6, 2), to);
  EXPECT_EQ(contents(to),
            tabulate<int>(to.size(), [](std::size_t i) { return values[i % 6] - 2; }));
}

TEST_P(SkelclSkeletons, TheAdapterLeavesTheUserEveryName) {
  EXPECT_NO_THROW(Map<int(IndexPoint)>(R"(
    typedef struct { __global int* data; unsigned col_count; } int_matrix_t;
    int x(IndexPoint p, int_matrix_t point, float_matrix_t m) { return get(point, 0, p.y); })",
                                       "x"));
  EXPECT_NO_THROW(Map<int(int)>(R"(
    typedef struct { int turn; } rotation_matrix_t;
    int get(int set) { return set; }
    int func(int Index, rotation_matrix_t r) { return get(Index) + r.turn; })"));
}

TEST_P(SkelclSkeletons, MistakesThrowInTheUsersTerms) {
  EXPECT_TRUE(fails_at_line(2, [] { Map<int(int)>("int func(int v) {\n return w; }"); },
                            {"<source>:2:9", "'w'"}));
  EXPECT_TRUE(throws<SourceError>([] { Map<int(int)>{scale_source}; }, {"`func`", "`scale`"}));
  EXPECT_TRUE(throws<SourceError>([] { Zip<int(int, int)>("int func(int v) { return v; }"); },
                                  {"Zip \"func\"", "2 parameters"}));

  const Map<int(int)> scale(scale_source, "scale");
  Vector<int> v(3);
  EXPECT_TRUE(
      throws<ArgumentError>([&] { scale(v, 1); }, {"Map \"scale\"", "(`a`, `b`)", "has 1"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { scale(v, 1, v); }, {"`b`", "Vector<int>"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { scale(v, 1, 1L << 40); }, {"`b`", "cannot hold"}));
  skelcl::terminate();
  EXPECT_TRUE(throws<ossicle::Error>([&] { scale(v, 1, 1); }, {"skelcl::init()"}));
  EXPECT_TRUE(
      throws<ossicle::Error>([] { Map<int(int)>(scale_source, "scale"); }, {"skelcl::init()"}));
}

}  // namespace
