// What stays on a device that is full, and what cannot run on it.

#include <cstdlib>

#include <ossicle/npy.hpp>
#include <ossicle/program.hpp>

#include "streaming/streaming.hpp"
#include "support/files.hpp"
#include "support/stencils.hpp"

namespace ossicle::test {
namespace {

class StreamedMemory : public OnSmallDevices {
 protected:
  Context with_buffers_of(const char* bytes) const {
    setenv("OSSICLE_MAX_ALLOCATION", bytes, 1);  // NOLINT(concurrency-mt-unsafe)
    const std::shared_ptr<void> restore(nullptr, [](void* /*none*/) {
      setenv("OSSICLE_MAX_ALLOCATION", "", 1);  // NOLINT(concurrency-mt-unsafe)
    });
    return same_devices();
  }
};
INSTANTIATE_TEST_SUITE_P(, StreamedMemory, testing::ValuesIn(device_setups()), setup_name);

TEST_P(StreamedMemory, WhatWasNotUsedForLongestGoesBackToTheHost) {
  const std::size_t count = memory / sizeof(int) / 6 * device_count();
  const std::vector<int> first = numbers(count);
  const Vector<int> often(first);
  std::vector<Vector<int>> results;
  const double uploads = trips_of([&] {
                           for (int k = 0; k < 12; ++k) {
                             results.push_back(affine(often, k, 1));
                             small.finish();
                           }
                         }).first;
  EXPECT_LE(uploads, 1.001 * static_cast<double>(count) / size);
  EXPECT_FALSE(results.front().is_on_devices());
  EXPECT_TRUE(results.back().is_on_devices());
  for (int k = 0; k < 12; ++k) EXPECT_TRUE(holds(results[k], host::affine(first, k, 1)));
}

TEST_P(StreamedMemory, AContainerThatFitsNoBufferStaysInPieces) {
  const Context pieces = with_buffers_of("200K");
  const Context::Scope scope{pieces};
  Vector<int> y = affine(x, 3, 1);
  pieces.finish();
  pieces.reset_stats();
  const Box box(1, {1, 2}, Border::wrap);
  y = composing.inclusive(subtract(y, x));
  box.stencil().iterate(y, 9);
  const int total = compose(y);
  EXPECT_LT(pieces.stats().bytes_uploaded + pieces.stats().bytes_downloaded, size / 10);

  std::vector<int> expected =
      box.expected({size}, host::composing(host::subtract(host::affine(data, 3, 1), data)), 9);
  EXPECT_EQ(total, host::compose(expected));
  std::ranges::sort(expected);
  EXPECT_TRUE(holds(Sort<int>()(y), expected));
  EXPECT_TRUE(throws<ArgumentError>([&] { with_buffers_of("much"); },
                                    {"OSSICLE_MAX_ALLOCATION", "`much`"}));
}

TEST_P(StreamedMemory, WhatCannotBeSplitIsNamed) {
  Vector<int> y{1, 2};
  const Map<int(int)> look_up{"int func(int i, global const int* prices) { return prices[i]; }"};
  EXPECT_TRUE(throws<OutOfMemory>([&] { look_up(out(y), y, x); },
                                  {"`prices`", "cannot be split", "as an input"}));
  EXPECT_TRUE(throws<OutOfMemory>([&] { sum(look_up(y, x)).value(); }, {"`prices` of Map"}));
  const Kernel first =
      Program{"kernel void first(global int* to, global const int* all) { *to = *all; }"}.kernel(
          "first");
  EXPECT_TRUE(throws<OutOfMemory>([&] { first(NDRange{1}, out(y), x); }, {"`all`"}));
  EXPECT_TRUE(
      throws<OutOfMemory>([&] { sum.rows(out(y), Matrix<int>(1, size, data)); }, {"one row"}));
  const Map<int(int)> by_item{"int func(int v) { return v + get_local_id(0); }"};
  EXPECT_TRUE(throws<OutOfMemory>([&] { by_item(out(y), x); }, {"work-item functions"}));
  EXPECT_TRUE(throws<OutOfMemory>([&] { Sort<int>()(out(y), Vector<int>(100'000'000, 1)); },
                                  {"too little memory to merge"}));
  EXPECT_TRUE(holds(y, {1, 2}));
  EXPECT_TRUE(holds(x, data));
}

TEST_P(StreamedMemory, ABadIndexInAnyChunkIsFound) {
  const Map<int(int)> look_up{"int func(int i, global const int* prices) { return prices[i]; }"};
  Vector<int> places(size, 1);
  places.write()[1234] = 2;
  const Vector<int> prices{5, 6};
  EXPECT_TRUE(throws<IndexError>([&] { look_up(places, prices).read(); }, {"index 2"}));
  EXPECT_TRUE(
      throws<IndexError>([&] { sum(composing.inclusive(look_up(places, prices))).value(); }));
  EXPECT_TRUE(throws<IndexError>([&] { Sort<int>()(look_up(places, prices)).read(); }));
}

TEST_P(StreamedMemory, LargeChunksTravelBothWaysAtOnce) {
  const Context::Scope scope{same_devices({.max_memory = 8 << 20})};
  const std::vector<int> many = numbers(4'000'003);
  const Vector<int> a(many), b(host::reversed(many));
  EXPECT_TRUE(holds(subtract(a, b), host::subtract(many, host::reversed(many))));
}

TEST_P(StreamedMemory, AMappedFileIsAnInputAndStaysAsItIs) {
  const TemporaryFolder folder;
  const std::string path = folder.path("x.npy");
  write_npy(path, x);
  Vector<int> mapped = read_npy<Vector<int>>(path, {.mapped = true});
  EXPECT_EQ(compose(mapped).value(), host::compose(data));
  affine(out(mapped), mapped, 2, 1);
  mapped.write()[0] = 7;
  EXPECT_EQ(mapped.get(size - 1), host::affine({data.back()}, 2, 1)[0]);
  EXPECT_TRUE(holds(read_npy<Vector<int>>(path), data));
}

}  // namespace
}  // namespace ossicle::test
