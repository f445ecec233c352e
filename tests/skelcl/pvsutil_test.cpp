// The macros are tested as a debug build has them. implied.cpp has them both ways.
#undef NDEBUG

#include <pvsutil/Assert.h>
#include <pvsutil/CLArgParser.h>
#include <pvsutil/Logger.h>
#include <pvsutil/Timer.h>

#include <sstream>
#include <thread>

#include <SkelCL/SkelCL.h>

#include "support/support.hpp"

namespace ossicle::test {
namespace {

using namespace pvsutil::cmdline;
using Severity = pvsutil::Logger::Severity;

class SkelclLogger : public testing::Test {
 protected:
  SkelclLogger() { pvsutil::defaultLogger.setOutput(text); }
  ~SkelclLogger() override {
    pvsutil::defaultLogger.setOutput(std::clog);
    pvsutil::defaultLogger.setLoggingLevel(Severity::Info);
  }

  std::ostringstream text;
};

TEST_F(SkelclLogger, StreamsValuesIntoOneLine) {
  const std::string line = std::to_string(__LINE__ + 1);
  LOG_WARNING("took ", 2.5, ' ', std::string("ms"));
  EXPECT_EQ(text.str(), "[WARNING pvsutil_test.cpp:" + line + "] took 2.5 ms\n");
  EXPECT_EQ(&pvsutil::defaultLogger.output(), &text);
}

TEST_F(SkelclLogger, ShowsUpToItsLevel) {
  const auto lines = [&] {
    text.str("");
    LOG(Severity::LogAlways, 0);
    LOG_ERROR(1);
    LOG_WARNING(2);
    LOG_INFO(3);
    LOG_DEBUG(4);
    LOG_DEBUG_INFO(5);
    return std::ranges::count(text.str(), '\n');
  };
  EXPECT_EQ(lines(), 4);
  for (int level = Severity::LogAlways; level <= Severity::DebugInfo; ++level) {
    pvsutil::defaultLogger.setLoggingLevel(static_cast<Severity::Type>(level));
    EXPECT_EQ(lines(), level + 1);
  }
}

TEST(SkelclAssertions, EndTheProgramWithTheirMessage) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  int tested = 0;
  ASSERT(++tested == 1);
  ASSERT_MESSAGE(++tested == 2, "never");
  ONLY_IN_DEBUG(++tested);
  EXPECT_EQ(tested, 3);
  EXPECT_DEATH(ASSERT(tested < 0), "assertion failed: tested < 0");
  EXPECT_DEATH(ASSERT_MESSAGE(tested < 0, "it is %d", tested), "tested < 0: it is 3");
  EXPECT_EXIT(ABORT_WITH_ERROR(42), testing::ExitedWithCode(EXIT_FAILURE), "ERROR.* 42");
}

TEST(SkelclTimer, CountsMillisecondsFromItsStart) {
  pvsutil::Timer timer;
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const pvsutil::Timer::time_type first = timer.stop();
  EXPECT_GE(first, 20);
  EXPECT_GE(timer.stop(), first);

  const pvsutil::Timer later;
  timer.restart();
  const pvsutil::Timer::time_type restarted = timer.stop();
  EXPECT_LE(restarted, later.stop());
}

class SkelclArguments : public testing::Test {
 protected:
  struct Word {
    std::string text;
  };

  SkelclArguments() { parser.add(size, verbose).add(&type, &file, word); }

  void parse(std::vector<const char*> words) {
    words.insert(words.begin(), "program");
    parser.parse(static_cast<int>(words.size()), words.data());
  }

  pvsutil::CLArgParser parser{Description("Does a job."), Version("1.5")};
  Option<std::size_t> size =
      Arg<std::size_t>(Flags(Short('n'), Long("size")), Description("How many."), Default(1024));
  Option<bool> verbose = Arg<bool>(Flags(Short('l'), Long("logging"), Long("verbose")),
                                   Description("Talk."), Default(false));
  Option<skelcl::device_type> type = Arg<skelcl::device_type>(
      Flags(Long("type")), Description("Which."), Default(skelcl::device_type::ANY));
  Option<std::string> file = Arg<std::string>(Flags(Long("file")), Description("What to read."));
  Option<Word> word = Arg<Word>(Flags(Long("word")), Description("Any."), Default(Word{"none"}),
                                [](const std::string& given) { return Word{given + '!'}; });
};

TEST_F(SkelclArguments, KeepTheirDefaults) {
  parse({"--file", "my picture.pgm"});
  EXPECT_EQ(file.getValue(), "my picture.pgm");
  EXPECT_EQ(size + 0, 1024U);
  EXPECT_FALSE(verbose);
  EXPECT_EQ(type.getValue(), skelcl::device_type::ANY);
  EXPECT_EQ(word.getValue().text, "none");
}

TEST_F(SkelclArguments, TakeTheNextWord) {
  parse({"-l", "-n", "7", "--type", "CPU", "--file", "-", "--word", "go"});
  const std::string name = file;
  EXPECT_EQ(name, "-");
  EXPECT_EQ(std::vector<int>(size).size(), 7U);
  EXPECT_TRUE(verbose);
  EXPECT_EQ(type.getValue(), skelcl::device_type::CPU);
  EXPECT_EQ(word.getValue().text, "go!");
}

TEST_F(SkelclArguments, NameAMistake) {
  for (const auto& [words, message] : std::vector<std::pair<std::vector<const char*>, std::string>>{
           {{}, "--file is missing"},
           {{"--file"}, "--file needs a value"},
           {{"--sise", "1"}, "unknown option '--sise'; try --help"},
           {{"-n", "1e6"}, "-n: '1e6' is not a value of its type"},
           {{"-n", "-1"}, "-n: '-1' is not a value of its type"},
           {{"--type", "FPGA"}, "--type: 'FPGA' is not a value of its type"}}) {
    try {
      parse(words);
      ADD_FAILURE() << message;
    } catch (const std::invalid_argument& error) {
      EXPECT_EQ(error.what(), message);
    }
  }
  EXPECT_THROW(parser.add(size), std::invalid_argument);
}

TEST_F(SkelclArguments, PrintHelpAndVersion) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto ask = [&](const char* option) {
    std::cout.rdbuf(std::cerr.rdbuf());
    parse({option});
  };
  EXPECT_EXIT(ask("--help"), testing::ExitedWithCode(0),
              "Does a job.*-n, --size VALUE\n +How many. .default: 1024.*What to read. .required");
  EXPECT_EXIT(ask("--version"), testing::ExitedWithCode(0), "1.5\n");
}

}  // namespace
}  // namespace ossicle::test
