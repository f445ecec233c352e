#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/text.hpp"

namespace ossicle {

namespace fs = std::filesystem;

void fail_with_errno() { throw std::system_error(errno, std::generic_category()); }

std::string link_target(const std::string& link) {
  constexpr int most_links = 40;  // as many as Linux follows
  fs::path path = link;
  for (int links = 0; links < most_links; ++links) {
    std::error_code no_link;
    const fs::path next = fs::read_symlink(path, no_link);
    if (no_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

std::string user_folder(const char* variable, const char* usual) {
  // The XDG specification has relative paths ignored.
  if (const std::string named = environment(variable); named.starts_with('/')) {
    return named + "/ossicle";
  }
  const std::string home = environment("HOME");
  return home.empty() ? "" : text(home, '/', usual, "/ossicle");
}

Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

OutputFile::OutputFile(const std::string& path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail_with_errno();
  if (exists && !S_ISREG(old.st_mode)) {
    file_.number = system_call([&] { return open(path.c_str(), O_WRONLY | O_CLOEXEC); });
    return;
  }
  // Renaming would replace a file that is write-protected.
  if (exists && access(path.c_str(), W_OK) != 0) fail_with_errno();

  const fs::path target = link_target(path);
  target_ = target;
  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
  static std::atomic<unsigned> files = 0;
  do {
    unfinished_ = target.parent_path() / text(".ossicle-", getpid(), '-', files++, ".unfinished");
    file_.number = open(unfinished_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (file_.number < 0 && errno == EEXIST);
  if (file_.number < 0) fail_with_errno();
  if (exists) fchmod(file_.number, mode);  // whatever the umask
}

void OutputFile::check(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_other(path, ignored)) {
    const OutputFile never_committed(path);
  } else if (access(path.c_str(), W_OK) != 0) {
    fail_with_errno();
  }
}

OutputFile::~OutputFile() {
  if (!unfinished_.empty()) unlink(unfinished_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    bytes = bytes.subspan(
        system_call([&] { return ::write(file_.number, bytes.data(), bytes.size()); }));
  }
}

void OutputFile::commit() {
  if (unfinished_.empty()) return;
  // Some file systems report a full disk only now, and a crash must not leave the name on a file
  // without its contents.
  if (fsync(file_.number) != 0 && errno != EINVAL) fail_with_errno();
  if (close(std::exchange(file_.number, -1)) != 0) fail_with_errno();
  if (rename(unfinished_.c_str(), target_.c_str()) != 0) fail_with_errno();
  unfinished_.clear();
}

}  // namespace ossicle
