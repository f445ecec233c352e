#include "../../lib/tuning/shipped.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

using detail::TuningOrigin;

DeviceInfo gpu(const std::string& vendor, const std::string& name) {
  DeviceInfo device;
  device.vendor = vendor;
  device.name = name;
  device.kind = device.treated_as = DeviceKind::gpu;
  return device;
}

TEST(TuningDefaults, FallBackFromDeviceToVendorToKind) {
  std::vector<tuning::Shipped> all{{"acme", "", 2}, {"acme", "z80", 3}};
  const auto chosen = [&](const DeviceInfo& device) {
    const auto [value, origin] = tuning::default_for(device, 1, all);
    return std::pair(value, origin);
  };
  DeviceInfo stand_in = gpu("ACME Corp.", "Acme Z80");
  stand_in.kind = DeviceKind::cpu;
  for (int order = 0; order < 2; ++order) {
    EXPECT_EQ(chosen(gpu("ACME Corp.", "Acme Z80 4GB")), std::pair(3UL, TuningOrigin::device));
    EXPECT_EQ(chosen(gpu("ACME Corp.", "Acme Z90")), std::pair(2UL, TuningOrigin::vendor));
    EXPECT_EQ(chosen(gpu("Other", "Z80")), std::pair(1UL, TuningOrigin::kind));
    EXPECT_EQ(chosen(stand_in), std::pair(1UL, TuningOrigin::kind));
    std::ranges::reverse(all);
  }
}

TEST(TuningDefaults, AreCandidatesOfParametersWithDistinctNames) {
  for (const DeviceInfo& device :
       {DeviceInfo{}, gpu("", ""), gpu("NVIDIA Corporation", "NVIDIA H100 80GB HBM3")}) {
    std::set<std::string> names;
    for (const detail::TuningSetting& setting : detail::tuning_settings(device)) {
      EXPECT_TRUE(names.insert(setting.name).second) << setting.name;
      EXPECT_EQ(std::ranges::count(setting.candidates, setting.shipped), 1) << setting.name;
    }
    EXPECT_TRUE(names.contains("map.group") != names.contains("map.chunks"));
  }
}

TEST(TuningDefaults, GiveWayOnlyToLegalValues) {
  const DeviceInfo device = gpu("Acme", "Z80");
  EXPECT_TRUE(throws<ArgumentError>(
      [&] {
        detail::use_tuning(device, {{"map.group", 100}});
      },
      {"`map.group` is 100", "64, 128, 256"}));
  EXPECT_TRUE(throws<ArgumentError>(
      [&] {
        detail::use_tuning(device, {{"map.chunks", 8}});
      },
      {"GPU kernels have no parameter `map.chunks`"}));
  EXPECT_TRUE(detail::tuned_values(device).empty());
}

}  // namespace
}  // namespace ossicle::test
