#include "support/support.hpp"

namespace ossicle::test {
namespace {

using Contexts = OnFirstSetup;

TEST_F(Contexts, DescribeTheirDevices) {
  ASSERT_EQ(context.devices().size(), context.device_count());
  for (const DeviceInfo& device : context.devices()) {
    EXPECT_FALSE(device.name.empty() || device.platform.empty() || device.driver.empty());
    EXPECT_EQ(device.name.find('\0'), std::string::npos);
    EXPECT_GT(device.max_allocation, 0U);
    EXPECT_GE(device.memory, device.max_allocation);
    EXPECT_GT(device.local_memory, 0U);
    ASSERT_FALSE(device.extensions.empty());
    EXPECT_TRUE(device.supports(device.extensions.back()));
    EXPECT_FALSE(device.supports("cl_khr"));
  }
}

TEST_F(Contexts, PickADeviceByItsPlatformsNumberOrName) {
  const DeviceInfo& device = context.devices().front();
  std::string part = device.platform.substr(1, 5);
  for (char& c : part) c = static_cast<char>(std::tolower(c));
  const std::string by_name = part + device.selector.substr(device.selector.find(':'));
  const Context both{device.selector + ", " + by_name};
  ASSERT_EQ(both.device_count(), 2U);
  for (const DeviceInfo& each : both.devices()) EXPECT_EQ(each.selector, device.selector);

  const Context all{"all"};
  EXPECT_EQ(std::ranges::count(all.devices(), device.selector, &DeviceInfo::selector), 1);
}

TEST_F(Contexts, PickEveryGpuOrSayThatThereIsNone) {
  const Context all{"all"};
  const std::size_t gpus = std::ranges::count(all.devices(), DeviceKind::gpu, &DeviceInfo::kind);
  if (gpus == 0) {
    EXPECT_TRUE(throws<DeviceError>([] { const Context none{"gpu"}; }, {all.devices()[0].name}));
  } else {
    EXPECT_EQ(Context("gpu").device_count(), gpus);
  }
}

TEST_F(Contexts, NameTheEntryThatSelectsNothing) {
  for (const char* entry : {"99:0", "0:99", "nonesuch:0"}) {
    EXPECT_TRUE(throws<DeviceError>([&] { const Context none{entry}; }, {entry}));
  }
  for (const char* entry : {"tpu", "0:", "0:x", "0:-1", "0:99999999999999999999"}) {
    EXPECT_TRUE(throws<Error>([&] { const Context none{entry}; }, {entry}));
  }
}

TEST_F(Contexts, ScopesNestAndBelongToTheirThread) {
  const Context two = first_device(2);
  {
    const Context::Scope outer{two};
    {
      const Context::Scope inner{first_device(4)};
      EXPECT_EQ(Context::current().device_count(), 4U);
      std::size_t elsewhere = 0;
      std::thread([&] { elsewhere = Context::current().device_count(); }).join();
      EXPECT_EQ(elsewhere, Context().device_count());
    }
    EXPECT_EQ(Context::current().device_count(), 2U);
    on_devices(numbers(10));
  }
  EXPECT_EQ(two.stats().launches, 2U);
  EXPECT_EQ(Context::current().stats().launches, 0U);
}

TEST_F(Contexts, ResetTheirCountersAndLowerThePeak) {
  const Vector<int> kept = on_devices(numbers(1000));
  on_devices(numbers(100'000)).read();
  context.finish();
  const Stats before = context.stats();
  EXPECT_GE(before.peak_bytes_allocated, 400'000U);
  EXPECT_GE(before.bytes_allocated, 4000U);
  EXPECT_LT(before.bytes_allocated, 400'000U);
  context.reset_stats();
  const Stats after = context.stats();
  EXPECT_EQ(after.launches + new_programs(after) + bytes_moved(after), 0U);
  EXPECT_EQ(after.bytes_allocated, before.bytes_allocated);
  EXPECT_EQ(after.peak_bytes_allocated, after.bytes_allocated);
}

SUITE_ON_EVERY_SETUP(ContextChanges);

TEST_P(ContextChanges, TheKindFollowsTheOptionThenTheVariableThenTheHardware) {
  const char* variable = std::getenv("OSSICLE_TREAT_AS");
  const std::string asked = variable != nullptr ? variable : "";
  for (const DeviceInfo& device : context.devices()) {
    const DeviceKind by_variable = asked == "gpu" ? DeviceKind::gpu : DeviceKind::cpu;
    EXPECT_EQ(device.treated_as,
              GetParam().treat_as.value_or(asked.empty() ? device.kind : by_variable));
  }
}

TEST_P(ContextChanges, ContainersOutliveTheirContext) {
  const std::vector<int> data = numbers(1001);
  Vector<int> stored, deferred, reused;
  Scalar<int> total;
  {
    const Context::Scope use{same_devices()};
    stored = on_devices(data);
    reused = on_devices(data);
    deferred = affine(stored, 2, 1);
    total = sum(stored);
  }
  const Context::Scope use{first_device(2)};
  EXPECT_TRUE(holds(affine(reused, 3, 0), host::affine(data, 3, 0)));
  EXPECT_TRUE(holds(deferred, host::affine(data, 2, 1)));
  EXPECT_TRUE(holds(stored, data));
  EXPECT_EQ(total.value(), host::sum(data));
}

TEST_P(ContextChanges, AContainerAlternatesBetweenContexts) {
  const std::array contexts{context, first_device(2, {.treat_as = DeviceKind::gpu}),
                            first_device(1, {.treat_as = DeviceKind::cpu})};
  std::vector<int> model = numbers(10'007);
  Vector<int> x(model);
  for (const int next : {0, 1, 2, 0, 2, 1, 0}) {
    const Context::Scope use{contexts[next]};
    affine(out(x), x, 3, next);
    model = host::affine(model, 3, next);
  }
  EXPECT_TRUE(holds(x, model));
}

TEST_P(ContextChanges, KernelsAreSharedByAllContexts) {
  on_devices(numbers(100));
  const Context other = same_devices();
  const Context::Scope use{other};
  EXPECT_TRUE(holds(on_devices(numbers(100)), numbers(100)));
  EXPECT_EQ(new_programs(other.stats()), 0U);
}

}  // namespace
}  // namespace ossicle::test
