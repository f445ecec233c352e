#include "npy/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <utility>

#include "npy/header.hpp"
#include "support/text.hpp"

namespace ossicle::npy {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail() { throw Fault(std::generic_category().message(errno)); }

/// Repeats a system call that a signal interrupts.
template <class Call>
auto checked(const Call& call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) fail();
  }
}

/// Follows links, also to a file that is not there yet. The caller has ruled out a loop.
fs::path link_target(fs::path path) {
  for (;;) {
    std::error_code no_link;
    const fs::path next = fs::read_symlink(path, no_link);
    if (no_link) return path;
    path = path.parent_path() / next;
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

Input::Input(const std::string& path) {
  file_.number = checked([&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC); });
  struct stat status {};
  checked([&] { return fstat(file_.number, &status); });
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::size_t Input::size_up_to(std::size_t limit) {
  while (!size_ && piped_.size() < limit) {
    char piece[16384];
    const std::size_t wanted = std::min(sizeof piece, limit - piped_.size());
    const auto count = checked([&] { return ::read(file_.number, piece, wanted); });
    if (count == 0) break;
    piped_.append(piece, count);
  }
  return std::min(size_.value_or(piped_.size()), limit);
}

std::string Input::text_at(std::size_t offset, std::size_t count) {
  std::string bytes(std::max(size_up_to(offset + count), offset) - offset, '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void Input::read(std::size_t offset, std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  if (!size_) {
    std::memcpy(bytes.data(), piped_.data() + offset, bytes.size());
    return;
  }
  while (!bytes.empty()) {
    const auto count = checked([&] {
      return pread(file_.number, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
    if (count == 0) throw Fault("it was cut off after it had been opened");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

Output::Output(const std::string& path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail();
  if (exists && !S_ISREG(old.st_mode)) {
    file_.number = checked([&] { return open(path.c_str(), O_WRONLY | O_CLOEXEC); });
    return;
  }
  // Renaming would replace a file that is write-protected.
  if (exists && access(path.c_str(), W_OK) != 0) fail();

  const fs::path target = link_target(path);
  target_ = target;
  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
  static std::atomic<unsigned> files = 0;
  do {
    unfinished_ = target.parent_path() / text(".ossicle-", getpid(), '-', files++, ".unfinished");
    file_.number = open(unfinished_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (file_.number < 0 && errno == EEXIST);
  if (file_.number < 0) fail();
  if (exists) fchmod(file_.number, mode);  // whatever the umask
}

Output::~Output() {
  if (!unfinished_.empty()) unlink(unfinished_.c_str());
}

void Output::write(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    bytes =
        bytes.subspan(checked([&] { return ::write(file_.number, bytes.data(), bytes.size()); }));
  }
}

void Output::commit() {
  if (unfinished_.empty()) return;
  // Some file systems report a full disk only now, and a crash must not leave the name on a file
  // without its contents.
  if (fsync(file_.number) != 0 && errno != EINVAL) fail();
  if (close(std::exchange(file_.number, -1)) != 0) fail();
  if (rename(unfinished_.c_str(), target_.c_str()) != 0) fail();
  unfinished_.clear();
}

}  // namespace ossicle::npy
