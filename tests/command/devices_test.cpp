#include "command/command.hpp"

namespace ossicle::test {
namespace {

class CommandDevices : public CommandTest {
 protected:
  /// With the loader reading `vendors` alone.
  Outcome with_own_drivers(std::vector<std::string> variables = {},
                           const std::vector<std::string>& arguments = {"devices"}) const {
    variables.insert(variables.begin(), {"OCL_ICD_VENDORS=" + vendors, "OCL_ICD_FILENAMES",
                                         "OPENCL_VENDOR_PATH", "OSSICLE_DEVICES"});
    return ossicle(arguments, variables);
  }

  const std::string vendors = folder.folder("vendors");
  const std::string nvidia = "LD_LIBRARY_PATH=" + beside_executable("stand-in-driver");
};

TEST_F(CommandDevices, ListsEveryDeviceAndSaysWhyTheDefaultIsPicked) {
  const Outcome outcome = ossicle({"devices"}, {"OSSICLE_DEVICES"});
  for (const DeviceInfo& device : Context::find("all")) {
    EXPECT_TRUE(ends_with(outcome, 0, {device.selector + "  " + device.name, device.platform}));
  }
  const DeviceInfo first = Context::find("").front();
  EXPECT_TRUE(ends_with(outcome, 0,
                        {"* " + first.selector, "The default is " + first.selector,
                         first.kind == DeviceKind::cpu ? "there is no GPU" : "compute units"}));
}

TEST_F(CommandDevices, FollowsTheVariables) {
  const std::string cpu = Context::find("cpu").front().selector;
  const std::vector<std::string> variables{"OSSICLE_DEVICES=cpu,cpu", "OSSICLE_TREAT_AS=gpu"};
  EXPECT_TRUE(ends_with(ossicle({"devices"}, variables), 0,
                        {cpu + " as a gpu, " + cpu + " as a gpu, because OSSICLE_DEVICES is"}));
  const std::string chosen =
      R"({"selector":")" + cpu + R"(","treated_as":"gpu","shares_host_memory":false})";
  EXPECT_TRUE(ends_with(ossicle({"devices", "--json"}, variables), 0,
                        {R"({"version":1,"devices":[{"selector":")", R"("kind":"cpu")",
                         R"("default":[)" + chosen + ',' + chosen + ']'}));
}

TEST_F(CommandDevices, WritesOnlyUtf8AsJson) {
  const Outcome outcome = ossicle({"devices", "--json"}, {"OSSICLE_DEVICES=a\xffz"});
  EXPECT_TRUE(mentions(outcome.output, {"OSSICLE_DEVICES is `a\uFFFDz`"}));
  EXPECT_FALSE(mentions(outcome.output, {"\xff"}));
}

TEST_F(CommandDevices, NamesAVariableThatIsWrong) {
  EXPECT_TRUE(ends_with(ossicle({"devices"}, {"OSSICLE_DEVICES=9:9"}), 1,
                        {"OSSICLE_DEVICES is `9:9`", "export OSSICLE_DEVICES="}));
  EXPECT_TRUE(ends_with(ossicle({"devices"}, {"OSSICLE_TREAT_AS=fpga"}), 1, {"OSSICLE_TREAT_AS"}));
}

TEST_F(CommandDevices, SaysThatThereIsNoDriver) {
  EXPECT_TRUE(ends_with(with_own_drivers(), 1,
                        {"error: no OpenCL driver is registered: " + vendors + " has no .icd file",
                         "pocl-opencl-icd", "unset OCL_ICD_VENDORS"}));
  const Outcome json = with_own_drivers({}, {"devices", "--json"});
  EXPECT_EQ(json.status, 1);
  EXPECT_TRUE(mentions(json.output, {R"("devices":[],"default":[])",
                                     R"({"cause":"no OpenCL driver is registered)"}));
}

TEST_F(CommandDevices, NamesEachEntryThatGivesNoDriver) {
  folder.write("vendors/empty.icd", "");
  folder.write("vendors/gone.icd", "libossicle-test-gone.so\n");
  folder.write("vendors/other.icd", "libm.so.6\n");
  folder.write("vendors/windows.icd", "libm.so.6\r\n");
  EXPECT_TRUE(ends_with(
      with_own_drivers(), 1,
      {"empty.icd is empty", "gone.icd names libossicle-test-gone.so, which cannot be loaded",
       "other.icd names libm.so.6, which is no OpenCL driver", "windows.icd has Windows line ends",
       "no OpenCL driver can be loaded"}));
}

TEST_F(CommandDevices, FindsAnNvidiaDriverThatIsNotRegistered) {
  EXPECT_TRUE(ends_with(with_own_drivers({nvidia}), 1,
                        {"NVIDIA's OpenCL driver is installed, but not registered",
                         "echo libnvidia-opencl.so.1 > " + vendors + "/nvidia.icd"}));

  folder.write("vendors/nvidia.icd", "libnvidia-opencl.so.1\n");
  const Outcome registered = with_own_drivers({nvidia});
  EXPECT_TRUE(
      ends_with(registered, 1, {"is registered, but offers no device", "nvidia-smi", "slash"}));
  EXPECT_FALSE(mentions(registered.errors, {"not registered"}));
  EXPECT_FALSE(mentions(
      ossicle({"devices"}, {nvidia, "OCL_ICD_VENDORS=" + vendors + "/", "OCL_ICD_FILENAMES"})
          .errors,
      {"slash"}));
}

TEST_F(CommandDevices, WarnsOfThatDriverWhenProgramsWouldFallBackOnTheCpu) {
  const auto is_nvidias = [](const DeviceInfo& device) {
    return device.platform.starts_with("NVIDIA");
  };
  if (std::ranges::any_of(Context::find("all"), is_nvidias))
    GTEST_SKIP() << "that driver works here";
  const Outcome outcome = ossicle({"devices"}, {nvidia, "OSSICLE_DEVICES=cpu"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.errors, {"warning: NVIDIA's OpenCL driver is"}));
}

}  // namespace
}  // namespace ossicle::test
