// Hand-written kernels mean what they do in plain OpenCL, and share containers with skeletons.

#include <ossicle/program.hpp>

#include <ossicle/image.hpp>

#include "support/support.hpp"

struct KernelPair {
  char tag;
  ossicle::float3 place;
  int counts[3];
};
OSSICLE_STRUCT(KernelPair, tag, place, counts)

namespace ossicle::test {
namespace {

const Program& program() {
  static const Program all{Source(R"(
    kernel void scale(global int* restrict y, global const int* restrict x, const int a, int b) {
      const size_t i = get_global_id(0);
      y[i] = (uint)x[i] * a + b;
    }

    kernel void where(global int* seen) {
      size_t i = 0;
      for (int d = 2; d >= 0; --d) {
        i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
      }
      for (int d = 0; d < 3; ++d) {
        const int4 facts = (int4)(get_global_id(d), get_global_size(d), get_group_id(d),
                                  get_local_size(d));
        vstore4(facts, 0, seen + 13 * i + 4 * d);
      }
      seen[13 * i + 12] = get_work_dim();
    }

    enum { side = 4 };
    __attribute__((reqd_work_group_size(side, side, 1)))
    __kernel void turn(global int* to, global const int* from, local int* spare) {
      constant int signs[2] = {1, -1};
      __local int tile[side][side + 1];
      const int x = get_local_id(0), y = get_local_id(1);
      tile[y][x] = from[get_global_id(1) * get_global_size(0) + get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      spare[y * side + x] = tile[x][y] * signs[x % 2];
      barrier(CLK_LOCAL_MEM_FENCE);
      to[(get_group_id(0) * side + y) * get_global_size(1) + get_group_id(1) * side + x] =
          spare[y * side + x];
    }

    kernel void scale_twice(global int* y, global int* spare, global const int* x);
    kernel void scale_twice(global int* y, global int* spare, global const int* x) {
      scale(spare, x, 2, 1);
      scale(y, spare, 3, 0);
    }

    kernel void tally(global const int* x, volatile global int* bins, uint count) {
      atomic_inc(bins + (uint)x[get_global_id(0)] % count);
    }

    typedef struct { int words[64]; } Large;
    typedef int Row[2];
    kernel void kinds(global long* const seen, char c, ulong u, float f, uchar2 v2, float3 v3,
                      short4 v4, int8 v8, float16 v16, KernelPair pair, Large large, long total,
                      constant int table[], global const Row* rows, global const void* bytes) {
      const long all[] = {c, u, f * 4, v2.y, v3.z, v4.w, v8.s7, v16.sf, pair.tag, pair.place.y,
                          pair.counts[2], large.words[63], total, table[1], rows[1][0],
                          ((global const short*)bytes)[1]};
      for (int k = 0; k < 16; ++k) seen[k] = all[k];
    }

    kernel void clash(global int* osc_given0, int osc_count, int unused) {
      const int osc_first = 2, OSC_PACK = 3;
      *osc_given0 = osc_count * osc_first + OSC_PACK;
    }

    float pixel(read_only image2d_t image, sampler_t s, int2 at) {
      return read_imagef(image, s, at).x;
    }
    kernel void mix_images(write_only image2d_t to, read_only image2d_t flat, sampler_t given,
                           read_only image3d_t solid, read_only image2d_array_t layers) {
      constant sampler_t own = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(to, at, pixel(flat, given, at + (int2)(1, 0)) +
                               10 * read_imagef(solid, own, (int4)(at.x + 1, at.y, 1, 0)).x +
                               100 * read_imagef(layers, (int4)(at, 0, 0)).x);
    }

    kernel void idle(void) {})")
                               .uses<KernelPair>()};
  return all;
}

template <class Base>
class WithKernels : public Base {
 protected:
  const Kernel scale = program().kernel("scale");
};

class KernelCalls : public WithKernels<OnEverySetup> {};
INSTANTIATE_TEST_SUITE_P(, KernelCalls, testing::ValuesIn(device_setups()), setup_name);
class Kernels : public WithKernels<OnFirstSetup> {};
class HandWrittenKernelShapes : public WithKernels<OnFirstSetup> {};

TEST_P(KernelCalls, TakesArgumentsByPositionOrName) {
  const std::vector<int> x = numbers(1001);
  Vector<int> y(x.size());
  scale(x.size(), out(y), Vector<int>(x), 3, -5);
  EXPECT_TRUE(holds(y, host::affine(x, 3, -5)));
  scale(x.size(), out(y), arg("b", 7), arg("x", Vector<int>(x)), arg("a", 2.0));
  EXPECT_TRUE(holds(y, host::affine(x, 2, 7)));
}

TEST_P(KernelCalls, RunsExactlyItsRangeOnOneDevice) {
  const std::vector<int> x = numbers(100);
  Vector<int> y = affine(Vector<int>(x), 1, 0);
  const Vector<int> input = on_devices(x);
  start_counting();
  scale(0, out(y), input, 2, 0);
  EXPECT_EQ(context.stats().launches, 0U);
  scale(NDRange{37}.offset(10), out(y), input, 2, 0);
  EXPECT_EQ(context.stats().launches, 1U);
  EXPECT_TRUE(
      holds(y, tabulate<int>(100, [&](auto i) { return x[i] * (i >= 10 && i < 47 ? 2 : 1); })));
}

TEST_P(KernelCalls, SeesDeferredResultsAndLeavesDeferredReadersTheirInput) {
  const std::vector<int> x = numbers(1001);
  Vector<int> y(x);
  const Vector<int> earlier = affine(y, 5, 1);
  scale(x.size(), out(y), affine(Vector<int>(x), 2, 0), 3, sum(Vector<int>{4, 5}));
  const Vector<int> later = affine(y, 1, 1);
  y[0] = 100;
  scale(x.size(), out(y), y, 2, 0);

  std::vector<int> expected = host::affine(x, 6, 9);
  EXPECT_TRUE(holds(earlier, host::affine(x, 5, 1)));
  EXPECT_TRUE(holds(later, host::affine(expected, 1, 1)));
  expected[0] = 100;
  EXPECT_EQ(sum(y).value(), host::sum(host::affine(expected, 2, 0)));
  EXPECT_TRUE(holds(y, host::affine(expected, 2, 0)));
}

TEST_P(KernelCalls, WorksOnSlicesAndBorrowedMemory) {
  std::vector<int> x = numbers(2002);
  Vector<int> both(x);
  auto upper = both.slice(1001, 1001);
  scale(1001, out(upper), both.slice(0, 1001), 2, 0);
  EXPECT_TRUE(
      holds(both, tabulate<int>(2002, [&](auto i) { return i < 1001 ? x[i] : 2 * x[i - 1001]; })));

  std::vector<int> own(1002, -1);
  auto borrowed = Vector<int>::borrow(std::span(own).subspan(1));
  scale(1001, out(borrowed), both.slice(3, 1001), 1, 0);
  EXPECT_EQ(own, tabulate<int>(1002, [&](auto i) { return i == 0 ? -1 : both.get(i + 2); }));
}

TEST_P(KernelCalls, FollowsEachDistribution) {
  const std::vector<int> x = numbers(1001);
  for (const Distribution& distribution : distributions()) {
    Vector<int> input(x), y(x.size());
    input.distribute(distribution);
    y.distribute(distribution);
    start_counting();
    scale(x.size(), out(y), input, 3, 1);
    const std::vector<std::size_t> sizes = parts(x.size(), distribution);
    EXPECT_EQ(context.stats().launches, distribution.kind() == Distribution::Kind::block
                                            ? sizes.size() - std::ranges::count(sizes, 0U)
                                            : 1);
    EXPECT_TRUE(holds(y, host::affine(x, 3, 1))) << describe(distribution);
  }
}

TEST_P(KernelCalls, SplitsItsRangeBetweenTheRowsOfAMatrix) {
  const std::vector<int> x = numbers(std::size_t{7} * 143);
  auto input = Matrix<int>::borrow(x.data(), 7, 143);
  Matrix<int> y(7, 143);
  input.distribute(Distribution::block());
  y.distribute(Distribution::block());
  scale(x.size(), out(y), input, 3, 1);
  EXPECT_TRUE(holds(y, host::affine(x, 3, 1)));
}

TEST_P(KernelCalls, CombinesTheCopiesThatItWrites) {
  const std::vector<int> x = numbers(1001), start{5, 6, 7};
  for (const bool in_blocks : {false, true}) {
    Vector<int> input(x), bins(start);
    if (in_blocks) input.distribute(Distribution::block());
    bins.distribute(Distribution::copy(std::plus<>(), 0));
    program().kernel("tally")(x.size(), input, out(bins), 3);
    EXPECT_TRUE(holds(bins, host::tally(x, start)));
  }
}

TEST_P(KernelCalls, MovesAndBuildsNothingOnceWarm) {
  Vector<int> x(numbers(1001)), y(1001);
  scale(1001, out(y), x, 1, 0);
  start_counting();
  for (int k = 0; k < 20; ++k) {
    scale(NDRange{1001 - k}.group(1), out(x), y, 1, k);
    program().kernel("scale")(1001, out(y), x, 1, 0);
  }
  context.finish();
  EXPECT_EQ(new_programs(context.stats()), 0U);
  EXPECT_EQ(bytes_moved(context.stats()), 0U);
}

TEST_F(Kernels, WorkItemFunctionsAreThoseOfOpenCl) {
  using Three = std::array<std::size_t, 3>;
  const auto check = [](const NDRange& range, int dimensions, Three size, Three group,
                        Three first) {
    const std::size_t count = size[0] * size[1] * size[2];
    Vector<int> seen(13 * count);
    program().kernel("where")(range, out(seen));
    EXPECT_TRUE(
        holds(seen, tabulate<int>(13 * count, [&](std::size_t k) -> std::size_t {
                const std::size_t i = k / 13, d = k % 13 / 4;
                if (d == 3) return dimensions;
                const std::size_t id =
                    Three{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}[d];
                return std::array{first[d] + id, size[d], id / group[d], group[d]}[k % 13 % 4];
              })));
  };
  check(NDRange{6}.group(3), 1, {6, 1, 1}, {3, 1, 1}, {});
  check(NDRange{6, 1}.group(3, 1), 2, {6, 1, 1}, {3, 1, 1}, {});
  check(NDRange{6, 4, 5}.offset(7, 0, 9).group(3, 2, 1), 3, {6, 4, 5}, {3, 2, 1}, {7, 0, 9});
}

TEST_F(Kernels, KeepsToTheContextsLimitOnGroups) {
  const Context::Scope use{first_device(1, {.max_work_group_size = 12})};
  Vector<int> seen(std::size_t{13} * 256);
  program().kernel("where")(256, out(seen));
  EXPECT_LE(seen[3], 12);
  EXPECT_EQ(seen[std::size_t{13} * 255], 255);
}

TEST_F(Kernels, ThoseThatDifferOnlyInTheirParametersAreBuiltApart) {
  const auto height_of = [](const std::string& type, const auto& image) {
    const Program one{Source("kernel void rows(global int* y, read_only " + type +
                             " image) { *y = get_image_height(image); }")};
    Vector<int> y(1);
    one.kernel("rows")(1, out(y), image);
    return y.get(0);
  };
  EXPECT_EQ(height_of("image2d_t", Image2D(Matrix<float>(3, 2))), 3);
  start_counting();
  EXPECT_EQ(height_of("image3d_t", Image3D(Volume<float>(4, 5, 2))), 5);
  EXPECT_EQ(new_programs(context.stats()), 1U);
}

TEST_F(Kernels, ThreadsShareOne) {
  const std::vector<int> x = numbers(1001);
  std::vector<Vector<int>> results(4, Vector<int>(x.size()));
  in_threads(context, 4, [&](int k) {
    program().kernel("scale")(x.size(), out(results[k]), Vector<int>(x), k, 1);
  });
  for (int k = 0; k < 4; ++k) EXPECT_TRUE(holds(results[k], host::affine(x, k, 1)));
}

TEST_F(Kernels, AnyNameAndNoParameterAtAllWork) {
  Vector<int> result(1);
  program().kernel("clash")(1, out(result), 5, 0);
  EXPECT_EQ(result[0], 13);
  start_counting();
  program().kernel("idle")(1);
  EXPECT_EQ(context.stats().launches, 1U);
}

TEST_F(HandWrittenKernelShapes, TakesEveryKindOfValue) {
  struct Large {
    int words[64];
  } large{};
  large.words[63] = 12;
  int8 v8{};
  v8[7] = 7;
  float16 v16{};
  v16[15] = 8;
  const Vector<int> table{0, 0, 0, 14};
  const Vector<std::array<int, 2>> rows{{0, 0}, {15, 0}};
  Vector<std::int64_t> seen(16);
  program().kernel("kinds")(1, out(seen), -1, Index{1} << 40, 0.75, uchar2{0, 4}, float3{0, 0, 5},
                            short4{0, 0, 0, 6}, v8, v16, KernelPair{9, {0, 10, 0}, {0, 0, 11}},
                            large, Scalar<int>(13), table.slice(2, 2), rows, Vector<short>{0, 16});
  EXPECT_TRUE(holds(seen, {-1, Index{1} << 40, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}));
}

TEST_F(HandWrittenKernelShapes, KeepsItsVariablesAndRequiredGroupSize) {
  const std::vector<int> x = numbers(96);
  Vector<int> turned(96);
  program().kernel("turn")({12, 8}, out(turned), Vector<int>(x), local(16 * sizeof(int)));
  EXPECT_TRUE(holds(turned, tabulate<int>(96, [&](auto i) {
                      return x[i % 8 * 12 + i / 8] * (i % 2 == 0 ? 1 : -1);
                    })));
}

TEST_F(HandWrittenKernelShapes, CallsAnotherKernel) {
  const std::vector<int> x = numbers(33);
  Vector<int> y(33), spare(33);
  program().kernel("scale_twice")(33, out(y), out(spare), Vector<int>(x));
  EXPECT_TRUE(holds(y, host::affine(x, 6, 3)));
  EXPECT_EQ(program().kernel("scale_twice").facts().written,
            (std::vector<std::string>{"y", "spare"}));
}

TEST_F(Kernels, ReadsAndWritesImages) {
  Volume<float> grid(2, 2, 3);
  std::iota(grid.begin(), grid.end(), 0.0F);
  Image2D flat(2, 3), mixed(2, 3);
  flat.upload(std::vector<float>{1, 2, 3, 4, 5, 6});
  const Kernel mix = program().kernel("mix_images");
  const Sampler edge{.filter = Sampler::nearest, .border = Sampler::clamp};
  mix({3, 2}, out(mixed), flat, edge, arg("layers", Image2DArray(grid)),
      arg("solid", Image3D(grid)));
  EXPECT_EQ(mixed.download<float>(), (std::vector<float>{72, 183, 203, 405, 516, 506}));
  EXPECT_TRUE(throws<ArgumentError>(
      [&] {
        mix({3, 2}, out(mixed), flat, edge, flat, flat);
      },
      {"mix_images", "`solid`", "Image2D", "image3d_t"}));
}

class KernelErrors : public Kernels {
 protected:
  static testing::AssertionResult refused(Action call, Words words) {
    return throws<ArgumentError>(call, words);
  }
  testing::AssertionResult refuses(const NDRange& range, Words words) {
    return refused([&] { scale(range, out(y), x, 1, 1); }, words);
  }

  void TearDown() override {
    EXPECT_EQ(context.stats().launches, 0U);
    EXPECT_TRUE(holds(y, {7, 8, 9, 10}));
  }

  const Vector<int> x = affine(Vector<int>{1, 2, 3, 4}, 1, 0);
  Vector<int> y{7, 8, 9, 10};
};

TEST_F(KernelErrors, WrongCountsAndNames) {
  EXPECT_TRUE(refused([&] { scale(4, out(y), x, 1); },
                      {"Kernel \"scale\"", "4 arguments", "`b`", "has 3"}));
  EXPECT_TRUE(refused([&] { scale(4, out(y), x, 1, 2, 3); }, {"scale", "has 5"}));
  EXPECT_TRUE(refused([&] { scale(4, arg("y", out(y)), arg("x", x)); }, {"scale", "`a`, `b`"}));
  EXPECT_TRUE(refused([&] { scale(4, out(y), x, 1, arg("a", 2)); }, {"scale", "`a`", "twice"}));
  EXPECT_TRUE(refused([&] { program().kernel("tally")(4, x, out(y), arg("cuont", 4)); },
                      {"tally", "`cuont`", "did you mean `count`"}));
}

TEST_F(KernelErrors, WrongTypes) {
  EXPECT_TRUE(refused([&] { scale(4, y, x, 1, 1); }, {"scale", "`y`", "out(...)"}));
  EXPECT_TRUE(refused([&] { scale(4, out(y), Vector<float>(4), 1, 1); },
                      {"scale", "argument 3", "Vector<float>", "`x`", "__global const int*"}));
  EXPECT_TRUE(refused([&] { scale(4, out(y), x, 1.5, 1); }, {"scale", "`a`", "1.5"}));
  EXPECT_TRUE(refused([&] { scale(4, out(y), x, 1, int2{}); }, {"scale", "`b`", "int2"}));
  EXPECT_TRUE(refused(
      [&] {
        program().kernel("turn")({4, 4}, out(y), x, 64);
      },
      {"turn", "`spare`", "local(bytes)"}));
}

TEST_F(KernelErrors, WrongRanges) {
  EXPECT_TRUE(refuses(-4, {"scale", "range", "-4"}));
  EXPECT_TRUE(refuses({Index{1} << 40, Index{1} << 40}, {"scale", "too large"}));
  EXPECT_TRUE(refuses(NDRange{4}.group(3), {"scale", "range is 4", "groups of 3"}));
  EXPECT_TRUE(refuses(NDRange{4}.group(0), {"scale", "work-group size", "at least 1"}));
  EXPECT_TRUE(refuses(NDRange{4}.group(2, 2), {"scale", "1 dimension", "has 2"}));
  EXPECT_TRUE(refuses(NDRange{4, 1}.offset(1), {"scale", "2 dimensions", "offset"}));
  EXPECT_TRUE(refuses(NDRange{4}.offset(-1), {"scale", "offset", "-1"}));
  EXPECT_TRUE(refuses(NDRange{1024, 1024}.group(1024, 1024), {"scale", "1024 x 1024", "allows"}));
}

TEST_F(KernelErrors, WhatTheKernelRequires) {
  const Kernel turn = program().kernel("turn");
  EXPECT_TRUE(refused(
      [&] {
        turn(NDRange{4, 4}.group(2, 2), out(y), x, local(64));
      },
      {"turn", "2 x 2", "reqd_work_group_size is 4 x 4"}));
  EXPECT_TRUE(refused([&] { turn(16, out(y), x, local(64)); }, {"turn", "groups of 4 x 4"}));
  const std::size_t all = context.devices()[0].local_memory;
  EXPECT_TRUE(refused(
      [&] {
        turn({4, 4}, out(y), x, local(all));
      },
      {"turn", "local memory", "80"}));
}

TEST_F(KernelErrors, RangesThatCannotFollowTheBlocks) {
  const Context::Scope use{first_device(2)};
  Vector<int> input(4);
  input.distribute(Distribution::block());
  EXPECT_TRUE(refused([&] { scale(4, out(y), input, 1, 1); }, {"scale", "written whole"}));
  y.distribute(Distribution::block());
  EXPECT_TRUE(refused([&] { scale(3, out(y), input, 1, 1); }, {"scale", "is 3", "blocks of `y`"}));
  EXPECT_TRUE(refused([&] { scale(NDRange{4}.group(4), out(y), input, 1, 1); },
                      {"scale", "device 0's part of the range is 2"}));
  input.distribute(Distribution::block({1, 3}));
  EXPECT_TRUE(refused([&] { scale(4, out(y), input, 1, 1); }, {"`y` and `x`", "different blocks"}));
}

}  // namespace
}  // namespace ossicle::test
