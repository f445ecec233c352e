#include "tuning/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <ossicle/error.hpp>

#include "support/text.hpp"
#include "tuning/in_force.hpp"

namespace ossicle::tuning {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_file = 16 << 20;

[[noreturn]] void fail_with_errno() { throw Error(std::generic_category().message(errno)); }

/// Lets one process at a time change the files in a folder, where the file system has locks.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_with_errno();
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) continue;
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

/// A reader finds the old contents or the new, whenever this process or the machine stops.
void replace(const fs::path& path, const std::string& bytes) {
  const std::string partial = text(path.string(), '.', getpid(), ".partial");
  std::remove(partial.c_str());
  std::FILE* file = std::fopen(partial.c_str(), "wxe");
  if (file == nullptr) fail_with_errno();
  if (struct stat old{}; stat(path.c_str(), &old) == 0) fchmod(fileno(file), old.st_mode);
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  if (std::fclose(file) == 0 && written && std::rename(partial.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  std::remove(partial.c_str());
  errno = cause;
  fail_with_errno();
}

/// The file that a link stands for, which need not exist yet, so that the link outlasts a change.
fs::path behind_links(fs::path path) {
  for (int links = 0; links < 40 && fs::is_symlink(path); ++links) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

/// Calls `change(path, contents)` for a file that can be replaced, while no other process does.
template <class Change>
void with_file(const Change& change) {
  const std::string given = detail::tuning_path();
  if (given.empty()) {
    throw Error("there is no tuning file, since OSSICLE_TUNING is `off` or HOME is not set");
  }
  const auto refuse = [&](const std::string& cause) {
    throw Error(text("cannot change the tuning file ", given, ": ", cause,
                     "\nIt is left as it is. OSSICLE_TUNING can name another file."));
  };
  try {
    const fs::path path = behind_links(fs::absolute(given));
    fs::create_directories(path.parent_path());
    const FolderLock lock(path.parent_path());
    const std::string bytes = read_file(path);
    if (access(path.parent_path().c_str(), W_OK) != 0) fail_with_errno();
    if (fs::exists(path) && access(path.c_str(), W_OK) != 0) fail_with_errno();
    change(path, bytes);
  } catch (const fs::filesystem_error& error) {
    refuse(error.code().message());
  } catch (const Error& error) {
    refuse(error.what());
  }
}

}  // namespace

std::string read_file(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) return "";
  if (error) throw Error(error.message());
  if (!is_regular_file(status)) throw Error("it is not a regular file");
  if (fs::file_size(path, error) > largest_file) throw Error("it is too large for a tuning file");
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail_with_errno();
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

}  // namespace ossicle::tuning

namespace ossicle::detail {

std::string tuning_path() {
  if (std::string path = environment("OSSICLE_TUNING"); !path.empty()) {
    return lower_case(path) == "off" ? "" : path;
  }
  if (const std::string folder = environment("XDG_CONFIG_HOME"); folder.starts_with('/')) {
    return folder + "/ossicle/tuning.json";
  }
  const std::string home = environment("HOME");
  return home.empty() ? "" : home + "/.config/ossicle/tuning.json";
}

void check_tuning_file(const DeviceInfo& device) {
  tuning::with_file([&](const std::filesystem::path& /*path*/, const std::string& bytes) {
    for (const tuning::Entry& entry : tuning::parse(bytes)) {
      if (entry.key == tuning::key_of(device)) tuning::legal_values(entry);
    }
  });
}

void store_tuning(const DeviceInfo& device, const std::string& skeleton,
                  const TuningValues& values) {
  tuning::with_file([&](const std::filesystem::path& path, const std::string& bytes) {
    if (bytes.empty() && values.empty()) return;
    tuning::replace(path, tuning::with_values(bytes, tuning::key_of(device), skeleton, values));
  });
}

}  // namespace ossicle::detail
