#include "runtime/cache_folder.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <optional>

#include <ossicle/cache.hpp>
#include <ossicle/error.hpp>

#include "runtime/process.hpp"
#include "support/byte_size.hpp"
#include "support/files.hpp"
#include "support/log.hpp"

namespace ossicle::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t default_limit = std::uint64_t{256} << 20;
constexpr std::string_view entry_suffix = ".bin";
constexpr std::size_t key_digits = 2 * sizeof(Digest);
// A process takes moments to write an entry, so the writer of an older partial one has died.
constexpr std::time_t seconds_to_write = 3600;

std::string configured_folder() {
  if (std::string folder = environment("OSSICLE_CACHE_DIR"); !folder.empty()) {
    while (folder.size() > 1 && folder.back() == '/') folder.pop_back();
    return lower_case(folder) == "off" ? "" : folder;
  }
  return user_folder("XDG_CACHE_HOME", ".cache");
}

/// Bytes, or a whole number with K, M or G for powers of 1024, perhaps followed by B or iB.
std::optional<std::uint64_t> configured_limit() {
  const std::string value = environment("OSSICLE_CACHE_LIMIT");
  return split(value, " ").empty() ? default_limit : parse_byte_size(value);
}

/// Why the folder cannot be the cache; nothing if it can, or does not exist yet.
std::string obstacle_to(const std::string& folder) {
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0) {
    return errno == ENOENT ? "" : text(folder, ": ", std::generic_category().message(errno));
  }
  if (!S_ISDIR(status.st_mode)) return folder + " is not a folder";
  if (status.st_uid != geteuid()) return "another user owns " + folder;
  return is_private(status) ? "" : "other users can write to " + folder;
}

struct File {
  std::string path;
  std::uint64_t bytes;
  /// Seconds and nanoseconds.
  std::pair<std::time_t, long> used;
  bool partial;
};

/// The cache's own files, which their names tell from all others, with the least recently used
/// first.
std::vector<File> own_files(const std::string& folder) {
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename();
    if (name.find_first_not_of("0123456789abcdef") != key_digits) continue;
    const std::string_view suffix = std::string_view(name).substr(key_digits);
    const bool partial = suffix.size() == entry_suffix.size() + partial_suffix.size() &&
                         suffix.starts_with(text(entry_suffix, '.'));
    struct stat status {};
    if ((partial || suffix == entry_suffix) && lstat(at->path().c_str(), &status) == 0 &&
        S_ISREG(status.st_mode)) {
      files.push_back({at->path(),
                       static_cast<std::uint64_t>(status.st_size),
                       {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       partial});
    }
  }
  std::sort(files.begin(), files.end(),
            [](const File& a, const File& b) { return a.used < b.used; });
  return files;
}

/// True also if another process was quicker.
bool erase(const File& file) { return unlink(file.path.c_str()) == 0 || errno == ENOENT; }

/// Processes need no lock for this: a reader keeps a file that it has opened, and two that trim at
/// once choose the same entries.
void trim(const std::string& folder, std::uint64_t most) {
  const std::vector<File> files = own_files(folder);
  std::uint64_t total = 0;
  for (const File& file : files) total += file.bytes;
  const std::time_t now = std::time(nullptr);
  for (const File& file : files) {
    const bool goes = file.partial ? now - file.used.first > seconds_to_write : total > most;
    if (goes && erase(file)) total -= file.bytes;
  }
}

CacheStatus status_without_contents() {
  const auto limit = configured_limit();
  CacheStatus status{configured_folder(), "", 0, 0, limit.value_or(default_limit),
                     limit.has_value()};
  status.obstacle = !status.folder.empty() ? obstacle_to(status.folder)
                    : environment("OSSICLE_CACHE_DIR").empty()
                        ? "neither XDG_CACHE_HOME nor HOME is set"
                        : "OSSICLE_CACHE_DIR is `off`";
  return status;
}

}  // namespace

bool is_cache_folder_named() { return !environment("OSSICLE_CACHE_DIR").empty(); }

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string usable_cache_folder() {
  std::string folder = configured_folder();
  if (folder.empty()) return folder;
  std::error_code ignored;
  fs::create_directories(fs::path(folder).parent_path(), ignored);
  const bool exists = mkdir(folder.c_str(), S_IRWXU) == 0 || fs::exists(folder, ignored);
  const std::string obstacle = exists ? obstacle_to(folder) : "cannot create " + folder;
  if (obstacle.empty()) return folder;
  log("no disk cache: ", obstacle);
  return "";
}

std::string entry_path(const std::string& folder, const Digest& key) {
  return text(folder, '/', to_hex(key), entry_suffix);
}

bool make_room(const std::string& folder, std::uint64_t bytes) {
  const auto configured = configured_limit();
  if (!configured) log("OSSICLE_CACHE_LIMIT is no size such as 500M, so the default applies");
  const std::uint64_t limit = configured.value_or(default_limit);
  const bool fits = bytes <= limit;

  // Listing a full cache takes milliseconds, so one listing grants room for many entries. That room
  // is small, because other processes count on it too.
  static auto* const listed = new std::pair<std::string, std::uint64_t>;
  static std::uint64_t room = 0;
  const Lock lock;
  if (*listed != std::pair(folder, limit) || bytes > room) {
    const std::uint64_t wanted = fits ? std::max(bytes, limit / 64) : 0;
    trim(folder, limit - wanted);
    *listed = {folder, limit};
    room = wanted;
  }
  if (fits) room -= bytes;
  return fits;
}

}  // namespace ossicle::runtime

namespace ossicle {

CacheStatus cache_status() {
  CacheStatus status = runtime::status_without_contents();
  if (!status.obstacle.empty()) return status;
  for (const runtime::File& file : runtime::own_files(status.folder)) {
    status.entries += file.partial ? 0 : 1;
    status.bytes += file.bytes;
  }
  return status;
}

CacheStatus clear_cache() {
  CacheStatus status = runtime::status_without_contents();
  if (status.folder.empty()) return status;
  if (!status.obstacle.empty()) throw Error("the cache is left as it is: " + status.obstacle);
  for (const runtime::File& file : runtime::own_files(status.folder)) {
    if (!runtime::erase(file)) {
      throw Error(text("cannot delete ", file.path, ": ", std::generic_category().message(errno)));
    }
    status.entries += file.partial ? 0 : 1;
    status.bytes += file.bytes;
  }
  return status;
}

}  // namespace ossicle
