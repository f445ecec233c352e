// The disk cache, as separate processes meet it.

#include <sys/stat.h>

#include <csignal>
#include <list>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

class DiskCache : public testing::Test {
 protected:
  DiskCache() { folder.write("amount.h", "#define AMOUNT 1\n"); }

  Outcome run(std::vector<std::string> variables = {}, const std::string& entry = "func",
              const std::string& options = "") const {
    variables.insert(variables.begin(), "OSSICLE_CACHE_DIR=" + cache);
    return probe({"map", source, entry, options}, variables);
  }

  static testing::AssertionResult gave(const Outcome& outcome, const std::string& result,
                                       bool from_source) {
    if (outcome.status == 0 && outcome["result"] == result &&
        (outcome["builds"] != "0") == from_source &&
        (from_source || outcome["binaries_loaded"] != "0")) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << testing::PrintToString(outcome);
  }

  static testing::AssertionResult built(const Outcome& outcome, const std::string& result = usual) {
    return gave(outcome, result, true);
  }

  static testing::AssertionResult loaded(const Outcome& outcome) {
    return gave(outcome, usual, false);
  }

  static constexpr const char* usual = "3 5 7";

  const TemporaryFolder folder;
  const std::string cache = folder.path("cache");
  const std::string source = folder.write("main.cl", R"(
    #include "amount.h"
    int func(int v) { return 2 * v + AMOUNT; }
    int other(int v) { return -v; })");
};

TEST_F(DiskCache, ASecondRunCompilesNothing) {
  const std::vector<std::string> variables{"OSSICLE_CACHE_DIR=" + cache};
  const Outcome first = probe({"dot"}, variables);
  EXPECT_TRUE(built(first, "32"));
  EXPECT_EQ(std::to_string(files_in(cache).size()), first["builds"]);
  EXPECT_TRUE(gave(probe({"dot"}, variables), "32", false));
}

TEST_F(DiskCache, MissesAfterAnyChange) {
  EXPECT_TRUE(built(run()));
  EXPECT_TRUE(built(run({}, "other"), "-1 -2 -3"));
  EXPECT_TRUE(built(run({}, "func", "-cl-mad-enable")));
  EXPECT_TRUE(built(run({"PROBE_DRIVER=newer"})));
  EXPECT_TRUE(loaded(run()));
  folder.write("amount.h", "#define AMOUNT 2\n");
  EXPECT_TRUE(built(run(), "4 6 8"));
}

TEST_F(DiskCache, ReplacesADamagedEntry) {
  ASSERT_TRUE(built(run()));
  ASSERT_FALSE(files_in(cache).empty());
  using Damage = void (*)(std::string&);
  for (const Damage damage : std::initializer_list<Damage>{
           [](std::string& bytes) { bytes.clear(); },
           [](std::string& bytes) { bytes.resize(bytes.size() / 2); },
           [](std::string& bytes) { bytes[bytes.size() / 2] ^= 1; },
           [](std::string& bytes) { bytes.replace(8, 32, 32, '\xFF'); }}) {
    for (const std::string& entry : files_in(cache)) {
      std::string bytes = read_file(entry);
      damage(bytes);
      write_file(entry, bytes);
    }
    EXPECT_TRUE(built(run()));
  }
  EXPECT_TRUE(loaded(run()));
}

TEST_F(DiskCache, RebuildsABinaryThatTheDriverRejects) {
  EXPECT_TRUE(built(run()));
  EXPECT_TRUE(built(run({"PROBE_DRIVER=rejects-binaries"})));
}

TEST_F(DiskCache, ServesEightProcessesAfterOneDiedWhileWriting) {
  EXPECT_EQ(run({"PROBE_DRIVER=dies-after-giving-a-binary"}).status, -SIGXFSZ);
  std::list<Process> processes;
  for (int i = 0; i < 8; ++i) {
    processes.emplace_back("ossicle-test-probe",
                           std::vector<std::string>{"map", source, "func", ""},
                           std::vector<std::string>{"OSSICLE_CACHE_DIR=" + cache});
  }
  for (Process& process : processes) {
    const Outcome outcome = process.wait();
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome["result"], usual);
  }
  EXPECT_TRUE(loaded(run()));
}

TEST_F(DiskCache, IsDoneWithoutIfItCannotBeWritten) {
  // No user, however privileged, can create a folder below a file.
  const Outcome outcome = run({"OSSICLE_CACHE_DIR=" + source + "/cache"});
  EXPECT_TRUE(built(outcome));
  EXPECT_EQ(outcome.errors, "");
}

TEST_F(DiskCache, IsNotUsedIfOthersCanWriteToIt) {
  EXPECT_TRUE(built(run()));
  for (const mode_t mode : {0770, 0707}) {
    ASSERT_EQ(chmod(cache.c_str(), mode), 0);
    EXPECT_TRUE(built(run()));
  }
}

TEST_F(DiskCache, LivesUnderTheXdgFolderOrElseUnderHome) {
  const std::string home = "HOME=" + folder.folder("home");
  const std::string xdg = "XDG_CACHE_HOME=" + folder.folder("xdg");
  EXPECT_TRUE(built(run({"OSSICLE_CACHE_DIR=" + folder.path("xdg/ossicle")})));
  EXPECT_TRUE(loaded(run({"OSSICLE_CACHE_DIR", home, xdg})));
  EXPECT_TRUE(built(run({"OSSICLE_CACHE_DIR=off", home, xdg})));
  EXPECT_TRUE(files_in("off").empty());
  EXPECT_TRUE(built(run({"OSSICLE_CACHE_DIR=" + folder.path("home/.cache/ossicle")})));
  EXPECT_TRUE(loaded(run({"OSSICLE_CACHE_DIR", home, "XDG_CACHE_HOME"})));
}

TEST_F(DiskCache, LeavesPoclsKernelsToPoclUnlessAFolderIsNamed) {
  EXPECT_TRUE(built(
      run({"OSSICLE_CACHE_DIR", "OSSICLE_DEVICES=cpu", "XDG_CACHE_HOME=" + folder.folder("xdg")})));
  EXPECT_EQ(files_in(folder.path("xdg/ossicle")).empty(),
            Context{"cpu"}.devices().front().platform == "Portable Computing Language");
}

TEST_F(DiskCache, NeedsNoHome) {
  const Outcome outcome = run({"OSSICLE_CACHE_DIR", "HOME", "XDG_CACHE_HOME"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome["result"], usual);
}

TEST_F(DiskCache, DoesNotChangeHowATypoIsReported) {
  folder.write("main.cl", "int func(int v) {\n\n  return vv;\n}");
  for (const std::string& place : {cache, std::string("off")}) {
    const Outcome outcome = run({"OSSICLE_CACHE_DIR=" + place});
    EXPECT_TRUE(mentions(outcome.output, {"SourceError=", "main.cl:3:10", "return vv;"}));
    EXPECT_EQ(outcome.errors, "");
  }
}

TEST_F(DiskCache, ALocaleWithDecimalCommasChangesNothing) {
  const std::string place = "OSSICLE_CACHE_DIR=" + cache;
  EXPECT_TRUE(built(probe({"numbers", "commas"}, {place}), "1237036"));
  EXPECT_TRUE(gave(probe({"numbers", "classic"}, {place}), "1237036", false));
}

}  // namespace
}  // namespace ossicle::test
