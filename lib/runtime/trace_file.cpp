#include "runtime/trace_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <utility>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "runtime/process.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace ossicle::runtime::trace {
namespace {

namespace json = boost::json;

constexpr std::size_t most_unwritten_bytes = std::size_t{64} << 10;
constexpr std::int64_t longest_delay = 200'000'000;
constexpr std::string_view closing = "\n]}\n";

/// The text of an object without its last `count` brackets, so that more can follow.
std::string left_open(const json::object& object, std::size_t count) {
  std::string whole = json::serialize(object);
  whole.resize(whole.size() - count);
  return whole;
}

/// The event that gives a process or a track its name.
json::object naming(const char* what, pid_t process, std::string_view name) {
  return {{"ph", "M"},
          {"name", what},
          {"pid", process},
          {"args", json::object{{"name", as_utf8(name)}}}};
}

/// Boost.JSON would write a double with an exponent, and round it once the clock is past 2^53.
std::string microseconds(std::int64_t nanoseconds) {
  return text(nanoseconds / 1000, '.', text(1000 + nanoseconds % 1000).substr(1));
}

void warn(const std::string& path, const char* reason, const char* consequence) {
  std::fprintf(stderr, "ossicle: warning: OSSICLE_TRACE: cannot write %s: %s. %s\n", path.c_str(),
               reason, consequence);
}

/// A trace may begin before MPI does, so this asks the launcher.
std::string rank_from_launcher() {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    std::string rank = environment(variable);
    if (!rank.empty() && rank.find_first_not_of("0123456789") == std::string::npos) return rank;
  }
  return "";
}

std::string with_mark(std::filesystem::path path, const std::string& mark) {
  return path.replace_extension(text('.', mark, path.extension().string()));
}

/// Returns -1 after a warning. If another process is tracing to the file, `path` changes.
int create(std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    warn(path, "it is not a regular file", "Nothing is traced.");
    return -1;
  }
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor);
    path = with_mark(path, text("pid", getpid()));
    return create(path);
  }
  if (descriptor >= 0 && ftruncate(descriptor, 0) == 0) return descriptor;
  warn(path, std::strerror(errno), "Nothing is traced.");
  if (descriptor >= 0) close(descriptor);
  return -1;
}

bool write_at(int descriptor, std::string_view bytes, off_t offset) {
  while (!bytes.empty()) {
    const ssize_t done = pwrite(descriptor, bytes.data(), bytes.size(), offset);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(done));
    offset += done;
  }
  return true;
}

}  // namespace

File* File::get() {
  static File* const file = []() -> File* {
    std::string path = environment("OSSICLE_TRACE");
    if (path.empty() || lower_case(path) == "off") return nullptr;
    std::string process = program_invocation_short_name;
    if (const std::string rank = rank_from_launcher(); !rank.empty()) {
      path = with_mark(path, "rank" + rank);
      process += ", rank " + rank;
    }
    const int descriptor = create(path);
    return descriptor < 0 ? nullptr : new File(descriptor, path, process);
  }();
  return file;
}

File::File(int descriptor, std::string path, std::string_view process)
    : descriptor_(descriptor), path_(std::move(path)), process_(getpid()) {
  const json::object whole{{"displayTimeUnit", "ns"},
                           {"otherData", json::object{{"ossicle_trace_version", 1}}},
                           {"traceEvents", json::array()}};
  unwritten_ =
      text(left_open(whole, 2), '\n', json::serialize(naming("process_name", process_, process)));
  write_out();
}

std::uint64_t File::add_track(std::string_view name) {
  const std::lock_guard lock(mutex_);
  json::object event = naming("thread_name", process_, name);
  event["tid"] = ++tracks_;
  unwritten_ += text(",\n", json::serialize(event));
  return tracks_;
}

void File::add_span(std::uint64_t track, std::int64_t begin, std::int64_t end, const char* category,
                    std::string_view name, const Details& details) {
  json::object members;
  for (const auto& member : details.members) {
    std::visit([&](const auto& value) { members[member.first] = value; }, member.second);
  }
  const json::object event{{"ph", "X"},       {"cat", category}, {"name", as_utf8(name)},
                           {"pid", process_}, {"tid", track},    {"args", std::move(members)}};
  const std::string line = text(",\n", left_open(event, 1), R"(,"ts":)", microseconds(begin),
                                R"(,"dur":)", microseconds(end - begin), '}');
  const std::lock_guard lock(mutex_);
  unwritten_ += line;
  if (unwritten_.size() > most_unwritten_bytes || now() - written_at_ > longest_delay || exiting())
    write_out();
}

void File::flush() {
  const std::lock_guard lock(mutex_);
  write_out();
}

void File::write_out() {
  const std::string bytes = std::exchange(unwritten_, "");
  written_at_ = now();
  // A forked child shares the descriptor, but the file is its parent's.
  if (bytes.empty() || descriptor_ < 0 || getpid() != process_) return;
  if (write_at(descriptor_, text(bytes, closing), length_)) {
    length_ += static_cast<off_t>(bytes.size());
    return;
  }
  warn(path_, std::strerror(errno), "The trace ends here.");
  if (ftruncate(descriptor_, length_) == 0 && length_ > 0) write_at(descriptor_, closing, length_);
  close(std::exchange(descriptor_, -1));
}

}  // namespace ossicle::runtime::trace
