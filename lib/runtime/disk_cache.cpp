#include "runtime/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "runtime/cache_entry.hpp"
#include "runtime/cache_folder.hpp"
#include "support/log.hpp"

namespace ossicle::runtime {
namespace {

/// Also marks the file as used. The checks are made on the open file, so they hold whatever has
/// happened to the folder.
std::optional<std::string> read_trusted(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::optional<std::string> contents;
  struct stat status {};
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && is_private(status)) {
    contents.emplace(static_cast<std::size_t>(status.st_size), '\0');
    contents->resize(std::max<ssize_t>(read(file, contents->data(), contents->size()), 0));
    futimens(file, nullptr);
  } else {
    log("ignored the cache entry ", path, ", which is not this user's alone");
  }
  close(file);
  return contents;
}

}  // namespace

bool disk_cache_enabled() { return !usable_cache_folder().empty(); }

std::optional<std::string> load_binary(const Digest& key) {
  const std::string folder = usable_cache_folder();
  if (folder.empty()) return std::nullopt;
  const std::string path = entry_path(folder, key);
  const std::optional<std::string> found = read_trusted(path);
  if (!found) return std::nullopt;
  std::optional<std::string> binary = binary_in(*found, key);
  if (!binary) log("ignored the damaged cache entry ", path);
  return binary;
}

void store_binary(const Digest& key, std::string_view binary) {
  const std::string folder = usable_cache_folder();
  const std::string entry = entry_for(key, binary);
  if (folder.empty() || !make_room(folder, entry.size())) return;
  const std::string path = entry_path(folder, key);
  std::string partial = text(path, partial_suffix);
  const int file = mkstemp(partial.data());
  if (file < 0) return log("cannot write to the disk cache in ", folder);

  std::string_view rest = entry;
  for (ssize_t written = 0; !rest.empty() && written >= 0;) {
    written = write(file, rest.data(), rest.size());
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
  if (close(file) != 0 || !rest.empty() || std::rename(partial.c_str(), path.c_str()) != 0) {
    std::remove(partial.c_str());
    log("cannot write ", path);
  }
}

}  // namespace ossicle::runtime
