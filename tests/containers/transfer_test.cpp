// What moves between the host and the devices, as Stats counts it.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class Transfers : public OnEverySetup {
 protected:
  static constexpr std::size_t size = 12'000;

  bool has_own_memory(std::size_t device) const {
    return !context.devices()[device].shares_host_memory;
  }

  std::size_t devices_with_own_memory() const {
    std::size_t count = 0;
    for (std::size_t d = 0; d < device_count(); ++d) count += has_own_memory(d) ? 1 : 0;
    return count;
  }

  /// The bytes of the even blocks that lie outside the host's memory.
  std::size_t remote_bytes() const {
    std::size_t bytes = 0;
    for (std::size_t d = 0; d < device_count(); ++d) {
      if (has_own_memory(d)) bytes += parts(size)[d] * sizeof(int);
    }
    return bytes;
  }

  std::vector<std::size_t> owners(const Distribution& distribution) const {
    std::vector<std::size_t> owner;
    for (std::size_t d = 0; d < device_count(); ++d) {
      owner.insert(owner.end(), parts(size, distribution)[d], d);
    }
    return owner;
  }

  Stats finished() const {
    context.finish();
    return context.stats();
  }

  const std::vector<int> data = numbers(size);
};
INSTANTIATE_TEST_SUITE_P(, Transfers, testing::ValuesIn(device_setups()), setup_name);

TEST_P(Transfers, DataGoesUpOnceAndComesDownOnce) {
  const Vector<int> x(data);
  Vector<int> y;
  affine(out(y), x, 1, 0);
  for (int i = 0; i < 5; ++i) subtract(out(y), y, x);
  EXPECT_EQ(finished().bytes_uploaded, remote_bytes());
  EXPECT_EQ(finished().bytes_downloaded, 0U);
  EXPECT_TRUE(holds(y, host::affine(data, -4, 0)));
  EXPECT_TRUE(holds(y, host::affine(data, -4, 0)));
  EXPECT_TRUE(holds(x, data));
  EXPECT_EQ(finished().bytes_downloaded, remote_bytes());
  EXPECT_EQ(finished().bytes_between_devices, 0U);
}

TEST_P(Transfers, ConstAccessKeepsTheDeviceCopiesAndMutableAccessDoesNot) {
  Vector<int> x = on_devices(data);
  Vector<int> y;
  start_counting();
  EXPECT_EQ(std::as_const(x)[5], data[5]);
  affine(out(y), x, 1, 0);
  EXPECT_EQ(finished().bytes_uploaded, 0U);
  x.write();
  affine(out(y), x, 1, 0);
  EXPECT_EQ(finished().bytes_uploaded, remote_bytes());
  EXPECT_EQ(finished().bytes_downloaded, remote_bytes());
}

TEST_P(Transfers, GetAndSetMoveOneElement) {
  Vector<int> x = on_devices(data);
  const std::size_t element = has_own_memory(0) ? sizeof(int) : 0;
  start_counting();
  EXPECT_EQ(x.get(7), data[7]);
  EXPECT_EQ(bytes_moved(finished()), element);
  x.set(8, 1);
  affine(out(x), x, 2, 0);
  EXPECT_EQ(bytes_moved(finished()), 2 * element);
  EXPECT_EQ(x.get(8), 2);
}

TEST_P(Transfers, OldContentsThatAreOverwrittenStayWhereTheyAre) {
  const Vector<int> x = on_devices(data);
  Vector<int> on_host(data);
  Vector<int> filled = on_devices(data);
  start_counting();
  affine(out(on_host), x, 1, 0);
  filled.fill(3);
  EXPECT_EQ(finished().bytes_downloaded, 0U);
  EXPECT_EQ(finished().bytes_uploaded, 0U);
}

TEST_P(Transfers, IndicesMoveNothing) {
  Vector<int> x;
  position(out(x), indices(size), 1);
  EXPECT_EQ(bytes_moved(finished()), 0U);
}

TEST_P(Transfers, RedistributionMovesOnlyWhatDiffers) {
  for (const Distribution& next : distributions()) {
    SCOPED_TRACE(describe(next));
    Vector<int> x = on_devices(data);
    start_counting();
    x.distribute(next);
    EXPECT_EQ(bytes_moved(finished()), 0U);

    const std::vector<std::size_t> from = owners(Distribution::block());
    const std::vector<std::size_t> to = owners(next);
    std::size_t differing = 0;
    for (std::size_t i = 0; i < size; ++i) {
      if (from[i] != to[i] && (has_own_memory(from[i]) || has_own_memory(to[i]))) {
        differing += sizeof(int);
      }
    }
    affine(out(x), x, 2, 1);
    const Stats stats = finished();
    // Between two platforms, an element may count once on its way down and once on its way up.
    EXPECT_GE(bytes_moved(stats), differing);
    EXPECT_LE(stats.bytes_between_devices + stats.bytes_uploaded, differing);
    EXPECT_LE(stats.bytes_between_devices + stats.bytes_downloaded, differing);
    EXPECT_TRUE(holds(x, host::affine(data, 2, 1)));
  }
}

TEST_P(Transfers, ACopyStaysValidUntilTheContainerIsWritten) {
  Vector<int> x(data);
  Vector<int> y;
  const auto visit_all = [&] {
    for (const Distribution& distribution : distributions()) {
      x.distribute(distribution);
      y = affine(x, 1, 0);
      context.finish();
    }
  };
  visit_all();
  EXPECT_LE(bytes_moved(finished()), devices_with_own_memory() * size * sizeof(int));
  start_counting();
  visit_all();
  EXPECT_EQ(bytes_moved(finished()), 0U);
}

TEST_P(Transfers, AnExtraReachesEachDeviceOnce) {
  const Vector<int> table(data);
  Vector<int> y;
  for (int i = 0; i < 3; ++i) gather(out(y), indices(size), table, size - 1);
  EXPECT_EQ(bytes_moved(finished()), devices_with_own_memory() * size * sizeof(int));
}

TEST_P(Transfers, ACpuWritesIntoTheHostsMemory) {
  for (const DeviceInfo& device : context.devices()) {
    EXPECT_EQ(device.shares_host_memory,
              device.kind == DeviceKind::cpu && device.treated_as == DeviceKind::cpu);
  }
  std::vector<int> memory = data;
  const int* address = memory.data();
  Vector<int> x(std::move(memory));
  affine(out(x), x, 2, 1);
  EXPECT_EQ(x.read().data(), address);
  EXPECT_EQ(bytes_moved(finished()), 2 * remote_bytes());
}

TEST_P(Transfers, LargeOnesArriveWhole) {
  const std::vector<int> large = numbers(10'000'019);
  Vector<int> x(large);
  const Vector<int> y = affine(x, 3, 1);
  subtract(out(x), y, x);
  EXPECT_TRUE(holds(x, host::affine(large, 2, 1)));
}

}  // namespace
}  // namespace ossicle::test
