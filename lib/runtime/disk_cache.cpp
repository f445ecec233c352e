#include "runtime/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/log.hpp"

namespace ossicle::runtime {
namespace {

std::string configured_folder() {
  if (std::string folder = environment("OSSICLE_CACHE_DIR"); !folder.empty()) {
    return lower_case(folder) == "off" ? "" : folder;
  }
  if (const std::string cache = environment("XDG_CACHE_HOME"); cache.starts_with('/')) {
    return cache + "/ossicle";
  }
  const std::string home = environment("HOME");
  return home.empty() ? "" : home + "/.cache/ossicle";
}

/// Empty if there is none to use. Binaries are code, so the folder must be this user's alone.
std::string usable_folder() {
  std::string folder = configured_folder();
  if (folder.empty()) return folder;
  while (folder.size() > 1 && folder.back() == '/') folder.pop_back();
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(folder).parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);

  struct stat status {};
  if (stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
    log("no disk cache: cannot create ", folder);
    return "";
  }
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    log("no disk cache: other users can write to ", folder);
    return "";
  }
  return folder;
}

std::string_view bytes_of(const Digest& digest) {
  return {reinterpret_cast<const char*>(&digest), sizeof digest};
}

std::string entry_for(const Digest& key, std::string_view binary) {
  const std::string checked = text(bytes_of(key), binary);
  return text(bytes_of(digest_of(checked)), checked);
}

}  // namespace

bool disk_cache_enabled() { return !usable_folder().empty(); }

std::optional<std::string> load_binary(const Digest& key) {
  const std::string folder = usable_folder();
  if (folder.empty()) return std::nullopt;
  const std::string path = text(folder, '/', to_hex(key), ".bin");
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream contents;
  contents << file.rdbuf();
  const std::string entry = contents.str();

  std::string binary = entry.substr(std::min(entry.size(), 2 * sizeof(Digest)));
  if (!binary.empty() && entry == entry_for(key, binary)) return binary;
  log("ignored the damaged cache entry ", path);
  return std::nullopt;
}

void store_binary(const Digest& key, std::string_view binary) {
  const std::string folder = usable_folder();
  if (folder.empty()) return;
  const std::string path = text(folder, '/', to_hex(key), ".bin");
  std::string partial = path + ".XXXXXX";
  const int file = mkstemp(partial.data());
  if (file < 0) return log("cannot write to the disk cache in ", folder);

  const std::string entry = entry_for(key, binary);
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
