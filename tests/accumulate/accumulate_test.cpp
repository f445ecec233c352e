#include <ossicle/accumulate.hpp>
#include <ossicle/image.hpp>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Grids = Accumulate<int(int, IndexPoint)>;
using Extents = std::array<std::size_t, 3>;

// Any change of order, position or frame shows in the result.
constexpr const char* mixing =
    R"(int mix_in(int cell, IndexPoint p, int_matrix_t frame, int shift) {
  const int pixel = get(frame, (p.y + 2 * p.z) % frame.rows, (p.x + shift) % frame.columns);
  return 31u * cell + pixel + (uint)(p.x + 100 * p.y + 10000 * p.z);
})";

constexpr std::size_t frame_rows = 6, frame_columns = 11;
constexpr std::size_t frame_size = frame_rows * frame_columns;

std::vector<int> pixels(int n) { return numbers(frame_size, 100 + n); }
Matrix<int> frame(int n) { return {frame_rows, frame_columns, pixels(n)}; }

std::vector<int> start(Extents extents) { return numbers(extents[0] * extents[1] * extents[2]); }
Volume<int> volume(Extents extents) { return {extents[0], extents[1], extents[2], start(extents)}; }

std::vector<int> mixed(std::vector<int> cells, Extents extents, const std::vector<int>& pixels,
                       int shift) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t x = i % extents[2], y = i / extents[2] % extents[1];
    const std::size_t z = i / extents[2] / extents[1];
    const int pixel =
        pixels[(y + 2 * z) % frame_rows * frame_columns + (x + shift) % frame_columns];
    cells[i] = static_cast<int>(31U * cells[i] + pixel + x + 100 * y + 10000 * z);
  }
  return cells;
}

/// After the frames from 0 to `count`, each with its number as its shift.
std::vector<int> folded(Extents extents, int count) {
  std::vector<int> cells = start(extents);
  for (int n = 0; n < count; ++n) cells = mixed(std::move(cells), extents, pixels(n), n);
  return cells;
}

const Grids& by_four() {
  static const Grids skeleton{mixing, {.burst = 4}};
  return skeleton;
}

template <class Target>
void feed(const Grids& skeleton, Target& target, int first, int end) {
  for (int n = first; n < end; ++n) skeleton(out(target), frame(n), n);
}

testing::AssertionResult folds(const Grids& skeleton, Extents extents, int count) {
  Volume<int> target = volume(extents);
  feed(skeleton, target, 0, count);
  return holds(target, folded(extents, count)) << ", after " << count << " frames";
}

constexpr Extents small{13, 5, 9};

SUITE_ON_EVERY_SETUP(Accumulates);
class AccumulateOnce : public OnFirstSetup {};

TEST_P(Accumulates, EveryBurstAgreesWithALoopInFewLaunches) {
  for (const std::size_t burst : {1, 4, 16}) {
    for (const int count : {0, 1, 17, 31}) {
      start_counting();
      EXPECT_TRUE(folds(Grids{mixing, {.burst = burst}}, small, count)) << "burst " << burst;
      EXPECT_EQ(context.stats().launches, (count + burst - 1) / burst * device_count());
    }
  }
}

TEST_P(Accumulates, NoSizeOrRemainderCausesABuild) {
  EXPECT_TRUE(folds(by_four(), small, 1));
  start_counting();
  for (const Extents extents :
       {Extents{0, 3, 3}, {1, 1, 1}, {2, 37, 3}, {4, 8, 32}, {14, 9, 70}, {1, 2, 1031}}) {
    for (const int count : {3, 6}) EXPECT_TRUE(folds(by_four(), extents, count));
  }
  EXPECT_EQ(new_programs(context.stats()), 0U);
}

TEST_P(Accumulates, OnEveryDistribution) {
  for (const Distribution& distribution : distributions()) {
    Volume<int> target = volume(small);
    feed(by_four(), target, 0, 2);
    target.distribute(distribution);
    feed(by_four(), target, 2, 9);
    EXPECT_TRUE(holds(target, folded(small, 9))) << describe(distribution);
  }
}

TEST_P(Accumulates, AFrameMayBeReusedAtOnce) {
  Volume<int> target = volume(small);
  Matrix<int> reused = frame(0);
  std::vector<int> memory(frame_size);
  Matrix<int> stack(2 * frame_rows, frame_columns);
  for (int n = 0; n < 30; ++n) {
    const std::vector<int> next = pixels(n);
    // Each way comes twice in a row, and then meets the one after it.
    const int way = n / 2 % 5;
    if (way == 0) std::ranges::copy(next, reused.begin());
    if (way == 1) affine(out(reused), frame(n), 1, 0);
    if (way == 2) reused = affine(frame(n), 1, 0);
    if (way <= 2) by_four()(out(target), reused, n);
    if (way == 3) {
      std::ranges::copy(next, memory.begin());
      by_four()(out(target), Matrix<int>::borrow(memory.data(), frame_rows, frame_columns), n);
    }
    if (way == 4) {
      affine(out(stack.row_range(frame_rows, frame_rows)), frame(n), 1, 0);
      by_four()(out(target), stack.row_range(frame_rows, frame_rows), n);
    }
    reused.set(0, -1);
  }
  EXPECT_TRUE(holds(target, folded(small, 30)));
}

TEST_P(Accumulates, MovesEachFrameOnceAndTheTargetNever) {
  Volume<int> target = affine(volume(small), 1, 0);
  const Matrix<int> table = frame(0);
  Matrix<int> resident = frame(1);
  resident.distribute(Distribution::copy());
  resident.upload();
  start_counting();
  for (int n = 0; n < 9; ++n) by_four()(out(target), table, n);
  for (int n = 0; n < 9; ++n) by_four()(out(target), resident, n);
  feed(by_four(), target, 0, 9);
  context.finish();
  const auto copies = std::ranges::count(context.devices(), false, &DeviceInfo::shares_host_memory);
  EXPECT_LE(bytes_moved(context.stats()), 10 * frame_size * sizeof(int) * copies);
  EXPECT_EQ(context.stats().launches, 7 * device_count());
}

TEST_P(Accumulates, EveryUseOfTheTargetSeesEveryFrame) {
  const std::vector<int> expected = folded(small, 3);
  const auto waiting = [] {
    Volume<int> target = volume(small);
    feed(by_four(), target, 0, 3);
    return target;
  };
  EXPECT_EQ(waiting().get(7), expected[7]);
  EXPECT_EQ(sum(waiting()).value(), host::sum(expected));
  EXPECT_TRUE(holds(affine(waiting(), 2, 1), host::affine(expected, 2, 1)));
  EXPECT_TRUE(holds(Vector<int>(waiting()), expected));
  const Volume<int> original = waiting();
  EXPECT_TRUE(holds(Volume<int>(original), expected));
  EXPECT_EQ(sum(waiting().plane_range(0, small[0])).value(), host::sum(expected));
  const int last = static_cast<int>(expected.size()) - 1;
  EXPECT_TRUE(holds(gather(indices(expected.size()), waiting(), last), host::reversed(expected)));
}

TEST_P(Accumulates, TheTargetMayChangeBetweenFrames) {
  Volume<int> target = volume(small);
  const Volume<int> before = affine(target, 1, 0);
  feed(by_four(), target, 0, 2);
  std::vector<int> expected = folded(small, 2);
  target.write()[5] = expected[5] = 77;
  feed(by_four(), target, 2, 3);
  affine(out(target), target, 3, 1);
  feed(by_four(), target, 3, 4);
  expected = host::affine(mixed(expected, small, pixels(2), 2), 3, 1);
  EXPECT_TRUE(holds(target, mixed(expected, small, pixels(3), 3)));
  EXPECT_TRUE(holds(before, start(small)));

  feed(by_four(), target, 0, 2);
  affine(out(target), before, 1, 0);
  feed(by_four(), target, 0, 1);
  EXPECT_TRUE(holds(target, folded(small, 1)));
}

TEST_P(Accumulates, IntoASliceOrBorrowedMemory) {
  const Extents middle{4, small[1], small[2]};
  const std::size_t plane = small[1] * small[2];
  std::vector<int> expected = start(small);
  std::vector<int> part(&expected[3 * plane], &expected[7 * plane]);
  Volume<int> target = volume(small);
  start_counting();
  for (int n = 0; n < 7; ++n) {
    by_four()(out(target.plane_range(3, 4)), frame(n), n);
    part = mixed(part, middle, pixels(n), n);
  }
  std::ranges::copy(part, &expected[3 * plane]);
  EXPECT_TRUE(holds(target, expected));
  EXPECT_LE(context.stats().launches, 2 * device_count());

  std::vector<int> memory = start(small);
  auto borrowed = Volume<int>::borrow(memory.data(), small[0], small[1], small[2]);
  feed(by_four(), borrowed, 0, 2);
  EXPECT_EQ(memory, folded(small, 2));
}

TEST_P(Accumulates, AMatrixMayBeItsOwnFrame) {
  const Extents extents{1, frame_rows, frame_columns};
  Matrix<int> target(frame_rows, frame_columns, start(extents));
  std::vector<int> expected = start(extents);
  for (int n = 0; n < 6; ++n) {
    feed(by_four(), target, n, n + 1);
    expected = mixed(expected, extents, pixels(n), n);
    by_four()(out(target), target, n);
    expected = mixed(expected, extents, expected, n);
  }
  EXPECT_TRUE(holds(target, expected));

  const Extents tall{1, 101, 37};
  Matrix<int> larger(tall[1], tall[2], start(tall));
  feed(by_four(), larger, 0, 6);
  EXPECT_TRUE(holds(larger, folded(tall, 6)));
}

TEST_P(Accumulates, IntoAVectorWithArgumentsByName) {
  const Accumulate<int(int, Index)> add{
      "int func(int cell, Index i, global const int* x, int a) { return 3u * cell + (uint)a * "
      "x[i]; }"};
  for (const std::size_t size : {2, 4099}) {
    std::vector<int> expected = numbers(size);
    Vector<int> target(expected.begin(), expected.end());
    start_counting();
    for (int n = 0; n < 70; ++n) {
      const std::vector<int> x = numbers(size, n);
      add(out(target), arg("a", n), arg("x", Vector<int>(x.begin(), x.end())));
      for (std::size_t i = 0; i < size; ++i) {
        expected[i] = static_cast<int>(3U * expected[i] + static_cast<unsigned>(n) * x[i]);
      }
    }
    EXPECT_TRUE(holds(target, expected));
    EXPECT_LE(context.stats().launches, 9 * device_count());
  }
}

TEST_P(Accumulates, ImagesWithASamplerEach) {
  const Accumulate<float(float, IndexPoint)> add{R"(
      float func(float cell, IndexPoint p, read_only image2d_t frame, sampler_t sampler) {
        return (int)(3 * cell + read_imagef(frame, sampler, (int2)(p.x + p.z, p.y)).x) % 1009;
      })"};
  Volume<float> target(small[0], small[1], small[2]);
  std::vector<float> expected(target.size());
  Image2D image(frame_rows, frame_columns);
  for (int n = 0; n < 35; ++n) {
    const auto next = tabulate<float>(frame_size, [&](std::size_t i) { return (i + 1) * n % 97; });
    if (n % 3 == 0) image.upload(next);
    if (n % 3 == 1) image.copy_from(Matrix<float>(frame_rows, frame_columns, std::vector(next)));
    if (n % 3 == 2) {
      static const Map<void(IndexPoint)> draw{R"(
          void func(IndexPoint p, write_only image2d_t image, int n) {
            write_imagef(image, (int2)(p.x, p.y), (float4)((p.y * 11 + p.x + 1) * n % 97));
          })"};
      draw(indices(frame_rows, frame_columns), out(image), n);
    }
    const bool zero = n % 2 == 0;
    add(out(target), image,
        Sampler{.filter = Sampler::nearest, .border = zero ? Sampler::zero : Sampler::clamp});
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const std::size_t x = i % small[2] + i / small[2] / small[1], y = i / small[2] % small[1];
      const float pixel = next[y * frame_columns + std::min(x, frame_columns - 1)];
      expected[i] = std::fmod(3 * expected[i] + (zero && x >= frame_columns ? 0 : pixel), 1009.0f);
    }
  }
  EXPECT_TRUE(holds(target, expected));
}

TEST_F(AccumulateOnce, FinishFoldsTheRest) {
  Volume<int> target = volume(small);
  start_counting();
  feed(by_four(), target, 0, 3);
  EXPECT_EQ(context.stats().launches, 0U);
  context.finish();
  EXPECT_EQ(context.stats().launches, device_count());
  EXPECT_TRUE(holds(target, folded(small, 3)));
  EXPECT_EQ(context.stats().launches, device_count());
}

TEST_F(AccumulateOnce, FramesOutliveTheirSkeletonAndContext) {
  Volume<int> target = volume(small);
  for (int n = 0; n < 6; n += 2) {
    const Context::Scope use{first_device(1 + n / 2)};
    feed(Grids{mixing, {.burst = 4}}, target, n, n + 2);
  }
  EXPECT_TRUE(holds(target, folded(small, 6)));
}

TEST_F(AccumulateOnce, ADestroyedTargetLetsGoOfItsFrames) {
  start_counting();
  {
    Volume<int> target = volume(small);
    feed(by_four(), target, 0, 7);
  }
  context.finish();
  EXPECT_EQ(context.stats().launches, device_count());
  EXPECT_EQ(context.stats().bytes_allocated, 0U);
}

TEST_F(AccumulateOnce, AScalarCountsAsItWasAtTheCall) {
  Volume<int> target = volume(small);
  for (int n = 0; n < 6; ++n) {
    const Scalar<int> shift = sum(Vector<int>(n, 1));
    n % 3 == 0 ? by_four()(out(target), frame(n), n) : by_four()(out(target), frame(n), shift);
  }
  EXPECT_TRUE(holds(target, folded(small, 6)));
}

TEST_F(AccumulateOnce, SideEffectsHappenAtTheCall) {
  const Accumulate<int(int, Index)> count{
      "int func(int cell, Index i, global int* n) { atomic_inc(n); return cell + i; }"};
  Vector<int> target(5), calls(1);
  for (int n = 1; n <= 3; ++n) {
    count(out(target), out(calls));
    EXPECT_EQ(calls.get(0), 5 * n);
  }
  EXPECT_TRUE(holds(target, {0, 3, 6, 9, 12}));
}

TEST_F(AccumulateOnce, WithoutFusionEachFrameRunsAlone) {
  const Context::Scope use{first_device(1, {.fusion = false})};
  EXPECT_TRUE(folds(by_four(), small, 5));
  EXPECT_EQ(Context::current().stats().launches, 5U);
}

TEST_F(AccumulateOnce, ARefusedFrameLeavesTheOthers) {
  Volume<int> target = volume(small);
  feed(by_four(), target, 0, 2);
  EXPECT_TRUE(throws<ArgumentError>([&] { by_four()(out(target), Matrix<float>(2, 2), 0); },
                                    {"Accumulate \"mix_in\"", "argument 2", "`frame`"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { by_four()(out(target), frame(0)); }, {"`shift`"}));
  EXPECT_TRUE(throws<ArgumentError>([&] { by_four()(out(target), frame(0), arg("shaft", 1)); },
                                    {"did you mean"}));
  feed(by_four(), target, 2, 5);
  EXPECT_TRUE(holds(target, folded(small, 5)));
}

TEST_F(AccumulateOnce, RefusesWhatCannotWork) {
  EXPECT_TRUE(throws<ArgumentError>([] { Grids(mixing, {.burst = 129}); }, {"129", "128"}));
  EXPECT_TRUE(throws<SourceError>([] { Grids("int func(int cell, int p) { return cell; }"); },
                                  {"IndexPoint", "`p`"}));
}

TEST_F(AccumulateOnce, LargeFramesEndABurstEarlyOrAreRefused) {
  const Context::Scope use{first_device(1, {.treat_as = DeviceKind::gpu, .max_memory = 1 << 20})};
  const Grids by_sixteen{mixing, {.burst = 16}};
  const auto padded = [](int n, std::size_t rows) {
    Matrix<int> large = frame(n);
    large.resize(rows, frame_columns);
    return large;
  };
  // These cells read no further than a frame's own rows.
  const Extents extents{2, 4, 9};
  Volume<int> target = volume(extents);
  for (int n = 0; n < 17; ++n) by_sixteen(out(target), padded(n, 3000), n);
  feed(by_sixteen, target, 17, 19);
  EXPECT_TRUE(throws<OutOfMemory>([&] { by_sixteen(out(target), padded(0, 30000), 0); }));
  EXPECT_TRUE(holds(target, folded(extents, 19)));
}

TEST_F(AccumulateOnce, InSmallGroups) {
  for (const std::size_t most : {1, 12}) {
    const Context::Scope use{
        first_device(1, {.treat_as = DeviceKind::gpu, .max_work_group_size = most})};
    EXPECT_TRUE(folds(by_four(), small, 5)) << most;
  }
}

struct Tally {
  int bins[256];
};
OSSICLE_STRUCT(Tally, bins)

TEST_P(Accumulates, LargeCells) {
  const Accumulate<Tally(Tally, Index)> note{
      "Tally func(Tally t, Index i, int n) { t.bins[(i + n) % 256] += n; return t; }",
      {.burst = 2}};
  Vector<Tally> target(300);
  for (int n = 1; n <= 3; ++n) note(out(target), n);
  for (std::size_t i = 0; i < target.size(); ++i) {
    Tally expected{};
    for (int n = 1; n <= 3; ++n) expected.bins[(i + n) % 256] = n;
    ASSERT_TRUE(std::ranges::equal(target.read()[i].bins, expected.bins)) << i;
  }
}

SUITE_ON_EVERY_SETUP(AccumulateKernelShapes);

TEST_P(AccumulateKernelShapes, WholeAndPartialTilesAndBursts) {
  EXPECT_TRUE(folds(by_four(), {13, 3, 5}, 6));
  const Extents tall{1, 100, 19};
  Matrix<int> target(tall[1], tall[2], start(tall));
  feed(by_four(), target, 0, 2);
  EXPECT_TRUE(holds(target, folded(tall, 2)));
}

}  // namespace
}  // namespace ossicle::test
