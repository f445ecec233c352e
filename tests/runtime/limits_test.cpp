// Devices with small groups, little memory or no doubles.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

SUITE_ON_EVERY_SETUP(DeviceLimits);

constexpr std::size_t megabyte = 1 << 20;

TEST_P(DeviceLimits, SmallWorkGroupsGiveTheSameResults) {
  for (const std::size_t limit : {1, 12, 64}) {
    const Context small = same_devices({.max_work_group_size = limit});
    const Context::Scope use{small};
    EXPECT_EQ(small.devices().front().max_work_group_size, limit);
    for (const std::size_t size : {1, 33, 129, 257, 4097}) {
      SCOPED_TRACE(testing::Message() << size << " elements in groups of " << limit);
      const std::vector<int> a = numbers(size, 1);
      const std::vector<int> b = numbers(size, 2);
      const Vector<int> x(a);
      EXPECT_TRUE(holds(subtract(affine(x, 2, 1), Vector<int>(b)),
                        host::subtract(host::affine(a, 2, 1), b)));
      EXPECT_EQ(sum(x).value(), host::sum(a));
      EXPECT_EQ(compose(x).value(), host::compose(a));
    }
  }
}

TEST_P(DeviceLimits, DoubleOnADeviceWithoutItNamesBoth) {
  const Map<int(int)> precise{"int func(int v) { double d = v; return d * d; }"};
  const Context plain = same_devices({.hidden_extensions = {"cl_khr_fp64"}});
  const Context::Scope use{plain};
  EXPECT_FALSE(plain.devices().front().supports("cl_khr_fp64"));
  const Vector<int> x{1, 2, 3};
  EXPECT_TRUE(
      throws<DeviceError>([&] { precise(x).read(); }, {plain.devices().front().name, "double"}));
  EXPECT_TRUE(holds(affine(x, 2, 0), {2, 4, 6}));
}

TEST_P(DeviceLimits, OutOfMemoryGivesBothSizesAndLosesNothing) {
  const Context::Scope use{same_devices({.max_memory = megabyte})};
  const std::vector<int> data = numbers(1001);
  Vector<int> target = on_devices(data);
  const Vector<int> other = on_devices(data);
  try {
    gather(out(target), indices(5), Vector<int>(megabyte), 4);
    FAIL() << "nothing was thrown";
  } catch (const OutOfMemory& error) {
    EXPECT_GE(error.requested(), megabyte * sizeof(int));
    EXPECT_LE(error.available(), megabyte);
  }
  EXPECT_TRUE(holds(affine(other, 2, 1), host::affine(data, 2, 1)));
  EXPECT_TRUE(holds(target, data));
}

TEST_P(DeviceLimits, MoreThanAnyDeviceHasIsOutOfMemory) {
  Vector<int> target;
  EXPECT_TRUE(
      throws<OutOfMemory>([&] { position(out(target), indices(std::size_t{1} << 50), 1); }));
}

TEST_P(DeviceLimits, ThePoolGivesBackWhatItHolds) {
  const Context small = same_devices({.max_memory = megabyte});
  const Context::Scope use{small};
  for (const std::size_t kilobytes : {100, 700, 300, 900, 500, 800}) {
    // A device that shares host memory has the whole container as one buffer.
    const bool split = std::ranges::none_of(small.devices(), &DeviceInfo::shares_host_memory);
    const std::size_t size = kilobytes * 1024 / sizeof(int) * (split ? device_count() : 1);
    Vector<int> x;
    position(out(x), indices(size), 3);
    EXPECT_TRUE(holds(x, host::position(size, 3)));
  }
  EXPECT_LE(small.stats().peak_bytes_allocated, megabyte * device_count());
}

TEST_P(DeviceLimits, ADeferredFailureThrowsOnReadingOrAtFinish) {
  const Context small = same_devices({.max_memory = megabyte});
  const Context::Scope use{small};
  const Vector<int> too_many(megabyte);
  {
    const Vector<int> result = gather(indices(5), too_many, 4);
    EXPECT_TRUE(throws<OutOfMemory>([&] { result.read(); }));
    EXPECT_TRUE(throws<OutOfMemory>([&] { result.get(0); }));
    EXPECT_TRUE(throws<OutOfMemory>([&] { gather(indices(1), result, 0).read(); }));
  }
  {
    const Vector<int> result = gather(indices(5), too_many, 4);
    EXPECT_TRUE(throws<OutOfMemory>([&] { small.finish(); }));
  }
  gather(indices(5), too_many, 4);
  small.finish();
  EXPECT_TRUE(holds(position(indices(3), 2), {0, 2, 4}));
}

}  // namespace
}  // namespace ossicle::test
