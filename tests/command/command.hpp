#pragma once

#include "support/support.hpp"

namespace ossicle::test {

/// For the suites of the `ossicle` command, whose names begin with `Command`.
class CommandTest : public ::testing::Test {
 protected:
  /// Runs the command to its end, in `folder`. `variables` are as for a Process.
  Outcome ossicle(std::vector<std::string> arguments,
                  const std::vector<std::string>& variables = {}) const {
    arguments.insert(arguments.begin(), {"-C", folder.path(), beside_executable("ossicle")});
    return Process("/usr/bin/env", arguments, variables).wait();
  }

  TemporaryFolder folder;
};

/// Whether the command ended with this status, and said each of `parts`: on standard output after
/// a success, and on standard error otherwise.
inline ::testing::AssertionResult ends_with(const Outcome& outcome, int status,
                                            const std::vector<std::string>& parts = {}) {
  if (outcome.status != status) return ::testing::AssertionFailure() << outcome;
  for (const std::string& part : parts) {
    if ((status == 0 ? outcome.output : outcome.errors).find(part) == std::string::npos) {
      return ::testing::AssertionFailure() << "no \"" << part << "\" after " << outcome;
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace ossicle::test
