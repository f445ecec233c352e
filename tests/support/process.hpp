#pragma once

#include <sys/types.h>

#include <iosfwd>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace ossicle::test {

struct Outcome {
  /// The exit status, or minus the signal that ended the process.
  int status = 0;
  std::string output;
  std::string errors;

  /// What follows `name=` on a line of the output; empty without such a line.
  std::string operator[](const std::string& name) const;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// One of the executables in `tests/programs`, running on the first device set-up.
///
/// It inherits the environment, less the variables that change what Ossicle logs or fuses. Each
/// of `variables` is `NAME=value`, or `NAME` to remove one; later ones win.
class Process {
 public:
  Process(const std::string& program, std::vector<std::string> arguments,
          const std::vector<std::string>& variables = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  Outcome wait();

 private:
  TemporaryFolder streams_;
  pid_t id_ = 0;
};

/// Runs `programs/probe.cpp` to its end.
Outcome probe(const std::vector<std::string>& arguments,
              const std::vector<std::string>& variables = {});

}  // namespace ossicle::test
