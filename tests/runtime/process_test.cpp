// What only a whole process shows: the environment, the drivers, start and exit.

#include "support/support.hpp"

namespace ossicle::test {
namespace {

DeviceInfo first_device() { return Context(device_setups().front().devices).devices().front(); }

TEST(Processes, AreSilentByDefault) {
  const Outcome outcome = probe({"decisions"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.errors, "");
}

TEST(Processes, LogWhatWasFusedOrWhyNot) {
  const Outcome outcome = probe({"decisions"}, {"OSSICLE_LOG=1"});
  EXPECT_TRUE(
      mentions(outcome.errors,
               {"ossicle: plan for 3 elements, in the kernel of Reduce \"add\":\n"
                "ossicle:   1 = Zip \"mul\" of a, b: not stored\n"
                "ossicle:   2 = Reduce \"add\" of 1: stored\n",
                "ossicle: not deferred: Map \"mark\" has side effects\n",
                "ossicle: not fused: Map \"fast\" has other build options than Reduce \"add\"\n"}));
  EXPECT_FALSE(mentions(outcome.errors, {"kernel void"}));
}

TEST(Processes, LogBuildsAndGeneratedKernels) {
  const Outcome outcome = probe({"dot"}, {"OSSICLE_LOG=source", "OSSICLE_CACHE_DIR=off"});
  EXPECT_TRUE(mentions(outcome.errors, {"ossicle: buil", "kernel", "osc_f1_mul"}));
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
  const std::string selector = first_device().selector;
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

TEST(Processes, NoticeALaunchThatPoclDrops) {
  if (!first_device().platform.starts_with("Portable")) GTEST_SKIP() << "only PoCL does";
  for (const char* kind : {"cpu", "gpu"}) {
    const Outcome outcome =
        probe({"dot"}, {"PROBE_DRIVER=drops-launches", std::string("OSSICLE_TREAT_AS=") + kind});
    EXPECT_TRUE(mentions(outcome["DeviceError"], {"add", "has not run the kernel"})) << outcome;
  }
}

TEST(Processes, UseGlobalsBeforeAndAfterMain) {
  const DeviceInfo device = first_device();
  const bool shuts_down_early =
      device.platform.starts_with("Intel") && device.kind == DeviceKind::cpu;
  for (const std::string kind : {"cpu", "gpu"}) {
    const Outcome outcome =
        Process("ossicle-test-globals", {}, {"OSSICLE_TREAT_AS=" + kind}).wait();
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_TRUE(mentions(outcome.output, {"before=12\nmain=24\nafter=48\nlast="})) << kind;
    EXPECT_TRUE(mentions(outcome["last"], {shuts_down_early ? "has shut down" : "2"})) << kind;
    EXPECT_TRUE(outcome["new"] == "5" || mentions(outcome["new"], {"has shut down"})) << outcome;
  }
}

TEST(Processes, RefuseTheDevicesToAForkedChild) {
  const Outcome outcome = probe({"forked"});
  EXPECT_EQ(outcome["known"], "9") << outcome;
  EXPECT_EQ(outcome["deferred"], "DeviceError");
  EXPECT_EQ(outcome["call"], "DeviceError");
  EXPECT_EQ(outcome["child"], "7");
  EXPECT_EQ(outcome["result"], "1 8 27");
}

TEST(Processes, ExitWithoutStoringWhatWasOnlyFused) {
  const Outcome outcome = probe({"leave"}, {"OSSICLE_LOG=1"});
  EXPECT_EQ(outcome["result"], "14") << outcome;
  EXPECT_TRUE(mentions(outcome.errors, {"in the kernel of Reduce"}));
  EXPECT_FALSE(mentions(outcome.errors, {"in the kernel of Zip"}));
}

TEST(Processes, ExitFromASignalHandler) {
  for (int run = 0; run < 8; ++run) {
    const Outcome outcome = probe({"interrupted", std::to_string(2000 + 137 * run)});
    EXPECT_EQ(outcome.status, 5) << outcome;
  }
}

TEST(Processes, LeaveOutAcceleratorsAndAnIntegratedGpuBesideACard) {
  for (const char* mode : {"has-an-accelerator-first", "has-an-integrated-gpu-first"}) {
    const Outcome outcome =
        probe({"devices"}, {std::string("PROBE_DRIVER=") + mode, "OSSICLE_DEVICES"});
    EXPECT_EQ(outcome["count"], "1") << outcome;
    EXPECT_TRUE(outcome["first"].ends_with(":1")) << outcome;
  }
}

TEST(Processes, KeepTheListOfDriversThatALoaderCuts) {
  const char* own = std::getenv("OCL_ICD_FILENAMES");
  const std::string drivers = std::string(own != nullptr ? own : "libnone.so") + ":libother.so";
  const Outcome outcome =
      probe({"devices"}, {"PROBE_DRIVER=cuts-the-list-of-drivers", "OCL_ICD_FILENAMES=" + drivers});
  EXPECT_EQ(outcome["drivers"], drivers) << outcome;
}

TEST(Processes, RefuseADriverThatIsKnownToComputeWrongly) {
  const Outcome outcome = probe({"dot"}, {"PROBE_DRIVER=old-rusticl", "OSSICLE_DEVICES"});
  EXPECT_TRUE(mentions(outcome["DeviceError"], {"rusticl", "25.0.7", "26.1"})) << outcome;
}

TEST(Processes, BlameAHomeFolderThatPoclCannotUse) {
  if (!first_device().platform.starts_with("Portable")) GTEST_SKIP() << "only PoCL needs one";
  const Outcome outcome = probe({"dot"}, {"HOME=/dev/null", "POCL_CACHE_DIR", "XDG_CACHE_HOME"});
  EXPECT_TRUE(mentions(outcome.output, {"DeviceError=", "/dev/null", "HOME", "POCL_CACHE_DIR"}))
      << outcome;
}

}  // namespace
}  // namespace ossicle::test
