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

#include "runtime/process.hpp"
#include "support/text.hpp"

namespace ossicle::runtime::trace {
namespace {

constexpr std::size_t most_unwritten_bytes = std::size_t{64} << 10;
constexpr std::int64_t longest_delay = 200'000'000;
constexpr std::string_view closing = "\n]}\n";

/// The length of the UTF-8 sequence that `bytes` begin with, or 0 if it is not valid.
std::size_t sequence_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc0 || lead > 0xf4 || bytes.size() < length) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char next : bytes.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const std::uint32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  return code < least || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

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

std::string quoted(std::string_view bytes) {
  std::string json = "\"";
  while (!bytes.empty()) {
    const std::size_t length = sequence_length(bytes);
    const auto first = static_cast<unsigned char>(bytes[0]);
    if (length == 0) {
      json += "\\ufffd";
    } else if (first < 0x20) {
      json += text("\\u00", first / 16, "0123456789abcdef"[first % 16]);
    } else {
      if (first == '"' || first == '\\') json += '\\';
      json += bytes.substr(0, length);
    }
    bytes.remove_prefix(length == 0 ? 1 : length);
  }
  return json + '"';
}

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
  unwritten_ =
      text(R"({"displayTimeUnit":"ns","otherData":{"ossicle_trace_version":1},"traceEvents":[)",
           '\n', R"({"ph":"M","name":"process_name","pid":)", process_, R"(,"args":{"name":)",
           quoted(process), "}}");
  write_out();
}

std::uint64_t File::add_track(std::string_view name) {
  const std::lock_guard lock(mutex_);
  unwritten_ += text(",\n", R"({"ph":"M","name":"thread_name","pid":)", process_, R"(,"tid":)",
                     ++tracks_, R"(,"args":{"name":)", quoted(name), "}}");
  return tracks_;
}

void File::add_span(std::uint64_t track, std::int64_t begin, std::int64_t end, const char* category,
                    std::string_view name, const Details& details) {
  const std::string line =
      text(",\n", R"({"ph":"X","cat":")", category, R"(","name":)", quoted(name), R"(,"pid":)",
           process_, R"(,"tid":)", track, R"(,"ts":)", microseconds(begin), R"(,"dur":)",
           microseconds(end - begin), R"(,"args":{)", details.json(), "}}");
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
