#include "command/command.hpp"

namespace ossicle::test {
namespace {

using CommandLine = CommandTest;

TEST_F(CommandLine, DescribesEverySubcommandWithExamples) {
  const Outcome overview = ossicle({"--help"});
  for (const std::string name : {"cache", "check", "devices", "show"}) {
    EXPECT_TRUE(ends_with(overview, 0, {"\n  " + name + ' ', "\n  ossicle " + name}));
    const Outcome help = ossicle({name, "--help"});
    EXPECT_TRUE(ends_with(help, 0, {"Usage: ossicle " + name, "Examples:\n"}));
    EXPECT_EQ(ossicle({"help", name}).output, help.output);
  }
}

TEST_F(CommandLine, PrintsItsVersion) {
  const Outcome outcome = ossicle({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(
      testing::internal::RE::FullMatch(outcome.output, "ossicle [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(CommandLine, NamesAMistakeAndEndsWithTwo) {
  EXPECT_TRUE(ends_with(ossicle({}), 2, {"Usage:"}));
  EXPECT_TRUE(ends_with(ossicle({"device"}), 2, {"did you mean `devices`?"}));
  EXPECT_TRUE(ends_with(ossicle({"devices", "--jsn"}), 2, {"`--json`", "ossicle devices --help"}));
  EXPECT_TRUE(ends_with(ossicle({"devices", "all"}), 2, {"unexpected argument `all`"}));
  EXPECT_TRUE(ends_with(ossicle({"check"}), 2, {"FILE is missing"}));
  EXPECT_TRUE(ends_with(ossicle({"check", "f.cl", "--entry"}), 2, {"--entry"}));
  EXPECT_TRUE(ends_with(ossicle({"cache", "claer"}), 2, {"did you mean `clear`?"}));
}

}  // namespace
}  // namespace ossicle::test
