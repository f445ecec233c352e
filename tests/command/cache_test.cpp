#include <sys/stat.h>

#include <filesystem>

#include "command/command.hpp"

namespace ossicle::test {
namespace {

namespace fs = std::filesystem;

class CommandCache : public CommandTest {
 protected:
  /// A file that is named like an entry, and was last used that many hours ago.
  std::string entry(char digit, std::size_t bytes, int hours, const std::string& suffix = ".bin") {
    folder.folder("cache");
    const std::string path =
        folder.write("cache/" + std::string(32, digit) + suffix, std::string(bytes, 'x'));
    set_age(path, hours);
    return path;
  }

  static void set_age(const std::string& path, int hours) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  }

  /// Runs a program with one kernel, and returns how many it built.
  std::string builds(const std::string& limit, const std::string& function = "func") const {
    const Outcome outcome =
        probe({"map", source, function, ""}, {place, "OSSICLE_CACHE_LIMIT=" + limit});
    EXPECT_EQ(outcome["result"], function == "func" ? "2 4 6" : "-1 -2 -3") << outcome;
    return outcome["builds"];
  }

  const std::string cache = folder.path("cache");
  const std::string place = "OSSICLE_CACHE_DIR=" + cache;
  const std::string source =
      folder.write("f.cl", "int func(int v) { return 2 * v; } int other(int v) { return -v; }");
};

TEST_F(CommandCache, CountsAndClearsItsOwnFilesOnly) {
  EXPECT_TRUE(ends_with(ossicle({"cache"}, {place, "OSSICLE_CACHE_LIMIT"}), 0,
                        {cache, "0 kernels, 0 bytes", "256 MiB"}));
  EXPECT_FALSE(fs::exists(cache));

  entry('a', 1024, 0);
  entry('b', 500, 0);
  entry('c', 12, 0, ".bin.Ab12Cd");
  const std::vector<std::string> others{entry('d', 1, 0, ".json"),
                                        folder.write("cache/my.bin", "x")};
  EXPECT_TRUE(ends_with(ossicle({"cache", "size"}, {place, "OSSICLE_CACHE_LIMIT=2G"}), 0,
                        {"2 kernels, 1.5 KiB", "2 GiB"}));
  EXPECT_TRUE(ends_with(ossicle({"cache", "clear"}, {place}), 0, {"Deleted 2 kernels, 1.5 KiB"}));
  EXPECT_EQ(files_in(cache), others);
}

TEST_F(CommandCache, LeavesAFolderAloneThatOthersCanWriteTo) {
  const std::string kept = entry('a', 10, 0);
  ASSERT_EQ(chmod(cache.c_str(), 0777), 0);
  for (const char* action : {"size", "clear"}) {
    EXPECT_TRUE(ends_with(ossicle({"cache", action}, {place}), 1, {"other users can write to"}));
  }
  EXPECT_EQ(builds("1"), "1");
  EXPECT_EQ(files_in(cache), std::vector{kept});
}

TEST_F(CommandCache, SaysWhenItIsOffOrTheLimitIsNoSize) {
  EXPECT_TRUE(ends_with(ossicle({"cache", "clear"}, {"OSSICLE_CACHE_DIR=off"}), 0, {"is `off`"}));
  for (const std::string limit : {"much", "1.5G", "-1", "5X"}) {
    const Outcome outcome = ossicle({"cache"}, {place, "OSSICLE_CACHE_LIMIT=" + limit});
    EXPECT_TRUE(ends_with(outcome, 0, {"256 MiB"}));
    EXPECT_TRUE(mentions(outcome.errors, {"OSSICLE_CACHE_LIMIT", limit}));
  }
}

TEST_F(CommandCache, StaysUnderItsLimitByDroppingWhatWasUsedLongestAgo) {
  ASSERT_EQ(builds(""), "1");
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_all);
  const std::string used = files_in(cache).at(0);
  const std::size_t bytes = fs::file_size(used);
  set_age(used, 9);
  const std::string stale = entry('a', 2 * bytes, 5);
  const std::string recent = entry('b', 2 * bytes, 2);
  const std::string abandoned = entry('c', 1, 2, ".bin.Ab12Cd");
  const std::string in_progress = entry('d', 1, 0, ".bin.Ab12Cd");

  const std::string limit = std::to_string(5 * bytes + 2);
  EXPECT_EQ(builds(limit), "0");
  EXPECT_EQ(builds(limit, "other"), "1");
  EXPECT_TRUE(fs::exists(used) && fs::exists(recent) && fs::exists(in_progress));
  EXPECT_FALSE(fs::exists(stale) || fs::exists(abandoned));
  EXPECT_EQ(builds(limit, "other"), "0");
}

TEST_F(CommandCache, KeepsNoKernelThatIsLargerThanItsLimit) {
  EXPECT_EQ(builds("100"), "1");
  EXPECT_TRUE(files_in(cache).empty());
}

TEST_F(CommandCache, TrustsNoEntryThatOthersCanWriteTo) {
  ASSERT_EQ(builds(""), "1");
  ASSERT_EQ(chmod(files_in(cache).at(0).c_str(), 0666), 0);
  EXPECT_EQ(builds(""), "1");
  EXPECT_EQ(builds(""), "0");
}

}  // namespace
}  // namespace ossicle::test
