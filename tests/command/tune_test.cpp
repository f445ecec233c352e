#include <filesystem>

#include "command/command.hpp"

namespace ossicle::test {
namespace {

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size()) {
    text.replace(at, old.size(), with);
  }
  return text;
}

/// For text whose only character beyond ASCII is é.
std::string in_utf16(const std::string& text, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : replaced(text, "é", "\xE9")) {
    bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  }
  return bytes;
}

class CommandTune : public CommandTest {
 protected:
  Outcome tune(std::vector<std::string> arguments, std::vector<std::string> variables = {}) const {
    arguments.insert(arguments.begin(), {"tune", "-d", "cpu", "--treat-as", "cpu"});
    variables.insert(variables.begin(), "OSSICLE_TUNING=" + name);
    return ossicle(arguments, variables);
  }
  Outcome show(const std::string& contents) const {
    folder.write(name, contents);
    return tune({"--show", "map", "scan"});
  }
  std::string stored() const { return read_file(folder.path(name)); }

  /// The file is ignored with one warning, and a search leaves it alone.
  void expect_refused(const std::string& contents, const std::string& cause) const {
    const Outcome shown = show(contents);
    EXPECT_TRUE(ends_with(shown, 0, {"map.pack_bytes        128    kind", "16     kind"}));
    EXPECT_TRUE(mentions(shown.errors, {"warning", name, "is ignored", cause}));
    EXPECT_EQ(std::ranges::count(shown.errors, '\n'), 1) << shown;
    EXPECT_TRUE(ends_with(tune({"map"}), 1, {name, cause, "left as it is"}));
    EXPECT_EQ(stored(), contents);
  }

  const std::string name = "mes réglages/tuning file.json";
  const DeviceInfo cpu = Context::find("cpu")[0];
  const std::string sample =
      replaced(replaced(read_file(beside_executable("tuning_version_1.json")), "@NAME@", cpu.name),
               "@PLATFORM@", cpu.platform);
};

TEST_F(CommandTune, ShowsTheValuesOfAVersion1File) {
  const Outcome shown = show(sample);
  EXPECT_TRUE(
      ends_with(shown, 0,
                {name, cpu.name, "map.pack_bytes        64     file    64 128 256",
                 "scan.pack             8      file", "map.chunks            32     kind"}));
  EXPECT_EQ(shown.errors, "");
}

TEST_F(CommandTune, SaysWhichEntriesMatchNoDevice) {
  const Outcome clean = show(sample);
  EXPECT_TRUE(ends_with(clean, 0, {"Entry 1 matches no device", "Acme Z80"}));
  EXPECT_EQ(clean.output.find("Entry 2"), std::string::npos);
  EXPECT_TRUE(ends_with(show(replaced(sample, cpu.name, cpu.name + "\xC2\xA0")), 0,
                        {"Entry 2 matches no device", "no-break space",
                         "write\n  \"name\": \"" + cpu.name + "\", \"platform\"", "128    kind"}));
}

TEST_F(CommandTune, ReadsTheFileAsPeopleSaveIt) {
  const Outcome clean = show(sample);
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + sample, replaced(sample, "\n", "\r\n"), replaced(sample, "\n", ""),
        in_utf16(sample, false), in_utf16(sample, true), replaced(sample, ": 8", ": 8.0,")}) {
    const Outcome shown = show(saved);
    EXPECT_EQ(shown.output, clean.output);
    EXPECT_EQ(shown.errors, "");
  }
}

TEST_F(CommandTune, IgnoresADamagedFileAndNamesTheCause) {
  expect_refused(sample.substr(0, sample.size() / 2), "ends in the middle");
  expect_refused(replaced(sample, "é", "\xE9"), "line 5 is not JSON");
  expect_refused(replaced(sample, "\"version\"", "“version”"), "typographic");
  expect_refused("// mine\n" + sample, "comments");
  expect_refused(in_utf16(sample, false).substr(2), "zero bytes");
  expect_refused(std::string(100'000, '['), "too deep");
  expect_refused("[1]", "no \"version\"");
  expect_refused(replaced(sample, "\"platform\"", "\"driver\""), "device 1 needs \"platform\"");
}

TEST_F(CommandTune, IgnoresValuesOutOfRangeUntilTheyAreReset) {
  for (const std::string value : {"0", "-8", "8.5", "\"8\"", "18446744073709551624", "9"}) {
    expect_refused(replaced(sample, ": 8", ": " + value), "must be one of 4, 8, 16, 32");
  }
  EXPECT_TRUE(ends_with(tune({"--reset", "scan"}), 0));
  EXPECT_TRUE(ends_with(tune({"--show"}), 0, {"map.pack_bytes        64     file"}));
}

TEST_F(CommandTune, NeverChangesANewerFile) {
  const std::string newer = replaced(sample, "\"version\": 1", "\"version\": 2");
  expect_refused(newer, "format version 2");
  EXPECT_TRUE(ends_with(tune({"--reset"}), 1, {"format version 2"}));
  EXPECT_EQ(stored(), newer);
}

TEST_F(CommandTune, SkipsOnlyAParameterThatItDoesNotKnow) {
  const Outcome shown = show(replaced(sample, "scan.pack", "scan.pak"));
  EXPECT_TRUE(ends_with(shown, 0, {"map.pack_bytes        64     file"}));
  EXPECT_TRUE(mentions(shown.errors, {"no parameter `scan.pak`", "did you mean `scan.pack`"}));
}

TEST_F(CommandTune, ChangesOnlyItsOwnValuesAndKeepsALink) {
  const std::string noted = replaced(sample, "\"version\": 1,", "\"version\": 1,\n  \"note\": 7,");
  const std::string target = folder.write("dotfiles/real.json", noted);
  folder.folder("mes réglages");
  std::filesystem::create_symlink(target, folder.path(name));
  EXPECT_TRUE(ends_with(tune({"--reset", "scan"}), 0, {"shipped values of scan"}));
  EXPECT_EQ(read_file(target), replaced(noted, ",\n        \"scan.pack\": 8", ""));
  EXPECT_TRUE(ends_with(tune({"--reset"}), 0));
  EXPECT_EQ(read_file(target), noted.substr(0, noted.find("},\n    {")) + "}\n  ]\n}\n");
  EXPECT_EQ(files_in(folder.path("dotfiles")), std::vector{target});
}

TEST_F(CommandTune, GivesItsValuesToOtherPrograms) {
  const auto kernel = [&](const std::string& file) {
    return probe({"dot"}, {"OSSICLE_TUNING=" + file, "OSSICLE_DEVICES=cpu", "OSSICLE_TREAT_AS=cpu",
                           "OSSICLE_LOG=source"});
  };
  const Outcome plain = kernel("off");
  const Outcome tuned = kernel(folder.write(name, replaced(sample, "map.pack", "reduce.pack")));
  EXPECT_TRUE(mentions(plain.errors, {"OSC_PACK 32"}));
  EXPECT_TRUE(mentions(tuned.errors, {"took 2 tuned values", "OSC_PACK 16"}));
  EXPECT_EQ(tuned.status, 0);
}

TEST_F(CommandTune, SearchesAndLeavesAFileThatHoldsWhatItPrints) {
  folder.write(name, sample);
  const Outcome searched = tune({"map", "--size", "4096", "--verbose"});
  EXPECT_TRUE(ends_with(searched, 0, {cpu.name, "map.chunks=8", "at first sight", "\n  map  "}));
  EXPECT_EQ(searched.errors, "");
  EXPECT_TRUE(mentions(stored(), {"Acme Z80 édition", "\"map.group\": 512", "\"scan.pack\": 8"}));

  const std::size_t start = searched.output.find("\n  map  ") + 1;
  const std::string line = searched.output.substr(start, searched.output.find('\n', start) - start);
  const std::string own = stored().substr(stored().find("\"cpu\""));
  for (const std::string parameter : {"map.chunks", "map.pack_bytes"}) {
    const std::size_t at = line.find(parameter + '=');
    if (at == std::string::npos) {
      EXPECT_EQ(own.find(parameter), std::string::npos) << searched << own;
    } else {
      const int value = std::stoi(line.substr(at + parameter.size() + 1));
      EXPECT_TRUE(mentions(own, {parameter + "\": " + std::to_string(value)}));
    }
  }
}

TEST_F(CommandTune, StopsAtItsBudgetAndKeepsWhatItCouldNotJudge) {
  folder.write(name, sample);
  EXPECT_TRUE(ends_with(tune({"--seconds", "1"}), 0, {"(out of time)", "more --seconds"}));
  EXPECT_EQ(stored(), sample);
}

TEST_F(CommandTune, FindsTheFileInTheUsersFolders) {
  const std::string home = "HOME=" + folder.path("home");
  EXPECT_TRUE(ends_with(tune({"--show"}, {"OSSICLE_TUNING", home, "XDG_CONFIG_HOME"}), 0,
                        {folder.path("home/.config/ossicle/tuning.json")}));
  EXPECT_TRUE(ends_with(tune({"--show"}, {"OSSICLE_TUNING", "XDG_CONFIG_HOME=" + folder.path("c")}),
                        0, {folder.path("c/ossicle/tuning.json")}));
  EXPECT_TRUE(ends_with(tune({}, {"OSSICLE_TUNING=off"}), 1, {"there is no tuning file"}));
  EXPECT_TRUE(ends_with(tune({}, {"OSSICLE_TUNING=."}), 1, {"not a regular file"}));
}

TEST_F(CommandTune, RefusesMistakesInTheCommandLine) {
  EXPECT_TRUE(ends_with(tune({"sotr"}), 2, {"did you mean `sort`"}));
  EXPECT_TRUE(ends_with(tune({"--seconds", "0"}), 2, {"at least 1"}));
  EXPECT_TRUE(ends_with(tune({"--size", "999999999"}), 2, {"at most"}));
  EXPECT_TRUE(ends_with(tune({"--show", "--reset"}), 2, {"exclude each other"}));
}

}  // namespace
}  // namespace ossicle::test
