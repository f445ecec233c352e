// What only a whole process shows: the environment, the drivers, start and exit.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

TEST(Processes, AreSilentByDefault) {
  const Outcome outcome = probe({"decisions"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.errors, "");
}

TEST(Processes, LogWhatWasFusedOrWhyNot) {
  const Outcome outcome = probe({"decisions"}, {"OSSICLE_LOG=1"});
  EXPECT_TRUE(
      mentions(outcome.errors,
               {"ossicle: fused Zip \"mul\" into Reduce \"add\"\n",
                "ossicle: not deferred: Map \"mark\" has side effects\n",
                "ossicle: not fused: Map \"fast\" has other build options than Reduce \"add\"\n"}));
  EXPECT_FALSE(mentions(outcome.errors, {"kernel void"}));
}

TEST(Processes, LogBuildsAndGeneratedKernels) {
  const Outcome outcome = probe({"dot"}, {"OSSICLE_LOG=source", "OSSICLE_CACHE_DIR=off"});
  EXPECT_TRUE(mentions(outcome.errors, {"ossicle: buil", "kernel", "a * b"}));
  EXPECT_EQ(outcome["result"], "32");
}

TEST(Processes, TurnFusionOffByAVariable) {
  const Outcome fused = probe({"dot"});
  const Outcome apart = probe({"dot"}, {"OSSICLE_FUSION=off"});
  ASSERT_EQ(fused["result"], "32") << fused;
  ASSERT_EQ(apart["result"], "32") << apart;
  EXPECT_GT(std::stoi(apart["launches"]), std::stoi(fused["launches"]));
}

TEST(Processes, TakeTheirDevicesFromVariables) {
  const std::string selector = Context(device_setups().front().devices).devices().front().selector;
  const std::string twice = "OSSICLE_DEVICES=" + selector + "," + selector;
  EXPECT_EQ(probe({"devices"}, {twice, "OSSICLE_TREAT_AS=gpu"})["treated_as"], "gpu gpu");
  EXPECT_EQ(probe({"devices"}, {twice, "OSSICLE_TREAT_AS=cpu"})["treated_as"], "cpu cpu");
  EXPECT_TRUE(mentions(probe({"devices"}, {"OSSICLE_DEVICES=99:0"})["DeviceError"], {"99:0"}));
  EXPECT_TRUE(mentions(probe({"devices"}, {"OSSICLE_TREAT_AS=tpu"}).output, {"Error=", "tpu"}));
}

TEST(Processes, PreferAGpuByDefault) {
  const Context all{"all"};
  const bool has_gpu = std::ranges::count(all.devices(), DeviceKind::gpu, &DeviceInfo::kind) > 0;
  const std::string kinds =
      probe({"devices"}, {"OSSICLE_DEVICES", "OSSICLE_TREAT_AS"})["treated_as"];
  EXPECT_TRUE(has_gpu ? kinds.starts_with("gpu") && !mentions(kinds, {"cpu"}) : kinds == "cpu")
      << kinds;
}

TEST(Processes, WithoutADriverParseSourcesAndSayWhatToInstall) {
  const TemporaryFolder vendors;
  const Outcome outcome =
      probe({"dot"}, {"OCL_ICD_VENDORS=" + vendors.path(), "OCL_ICD_FILENAMES", "OSSICLE_DEVICES"});
  EXPECT_EQ(outcome["constructed"], "yes") << outcome;
  EXPECT_TRUE(mentions(outcome["DeviceError"], {"nstall", "pocl"}));
}

TEST(Processes, SkipAPlatformWithoutDevices) {
  const Outcome outcome =
      probe({"dot"}, {"PROBE_DRIVER=has-an-empty-platform-first", "OSSICLE_DEVICES"});
  EXPECT_EQ(outcome["result"], "32") << outcome;
}

TEST(Processes, CreateNoKernelAfterTheFirstCall) {
  const Outcome outcome = probe({"repeat"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_NE(outcome["kernels_at_first"], "0");
  EXPECT_EQ(outcome["kernels_at_last"], outcome["kernels_at_first"]);
}

TEST(Processes, SurviveADriverThatFailsToLaunch) {
  const Outcome outcome = probe({"failure"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome["read"], "DeviceError");
  EXPECT_EQ(outcome["dependant"], "DeviceError");
  EXPECT_EQ(outcome["finish"], "DeviceError");
  EXPECT_EQ(outcome["result"], "32");
}

TEST(Processes, UseGlobalsBeforeAndAfterMain) {
  for (const std::string kind : {"cpu", "gpu"}) {
    const Outcome outcome =
        Process("ossicle-test-globals", {}, {"OSSICLE_TREAT_AS=" + kind}).wait();
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.output, "before=12\nmain=24\nafter=48\nlast=2\n") << kind;
  }
}

}  // namespace
}  // namespace ossicle::test
