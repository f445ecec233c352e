#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <sstream>
#include <system_error>
#include <utility>

#include "support/fixtures.hpp"

namespace ossicle::test {
namespace {

// Taken at the start: some OpenCL loaders cut OCL_ICD_FILENAMES short as they read it.
const std::vector<std::string> initial_environment = [] {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}();

std::vector<std::string> environment_with(const std::vector<std::string>& variables) {
  std::vector<std::string> changes{"OSSICLE_LOG", "OSSICLE_TRACE", "OSSICLE_FUSION",
                                   "OSSICLE_TUNING=off",
                                   "OSSICLE_DEVICES=" + device_setups().front().devices};
  changes.insert(changes.end(), variables.begin(), variables.end());

  std::vector<std::string> environment = initial_environment;
  for (const std::string& change : changes) {
    const std::size_t equals = change.find('=');
    const std::string prefix = change.substr(0, equals) + "=";
    std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(prefix); });
    if (equals != std::string::npos) environment.push_back(change);
  }
  return environment;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

}  // namespace

std::string Outcome::operator[](const std::string& name) const {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name + "=")) return line.substr(name.size() + 1);
  }
  return "";
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\n" << outcome.output << outcome.errors;
}

Process::Process(const std::string& program, std::vector<std::string> arguments,
                 const std::vector<std::string>& variables) {
  const std::string path = beside_executable(program);
  arguments.insert(arguments.begin(), path);
  std::vector<std::string> environment = environment_with(variables);

  // Files, because a pipe that nobody reads yet would stall a talkative process.
  const std::string output = streams_.write("output", "");
  const std::string errors = streams_.write("errors", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY, 0);
  const int error =
      posix_spawn(&id_, path.c_str(), &actions, nullptr, null_terminated(arguments).data(),
                  null_terminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), path);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

Outcome Process::wait() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waitpid");
  }
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          read_file(streams_.path("output")), read_file(streams_.path("errors"))};
}

Outcome probe(const std::vector<std::string>& arguments,
              const std::vector<std::string>& variables) {
  return Process("ossicle-test-probe", arguments, variables).wait();
}

}  // namespace ossicle::test
