#include "support/support.hpp"

namespace ossicle::test {
namespace {

using DefaultContext = OnFirstSetup;

std::size_t devices_in_another_thread() {
  std::size_t count = 0;
  std::thread([&] { count = Context::current().device_count(); }).join();
  return count;
}

TEST_F(DefaultContext, CanBeReplacedForAllThreads) {
  Context::set_default(first_device(5));
  EXPECT_EQ(devices_in_another_thread(), 5U);
  EXPECT_EQ(Context::current().device_count(), device_count());
  Context::set_default(std::nullopt);
  EXPECT_EQ(devices_in_another_thread(), Context::find("").size());
}

TEST_F(DefaultContext, FindListsWhatAContextWouldHave) {
  const DeviceInfo& first = context.devices().front();
  const std::vector<DeviceInfo> found = Context::find(first.selector + ',' + first.selector);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[1].name, first.name);
  EXPECT_TRUE(throws<DeviceError>([] { Context::find("99:0"); }, {"99:0"}));
}

}  // namespace
}  // namespace ossicle::test
