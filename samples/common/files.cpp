#include "files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

namespace samples {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail(const char* action, const std::string& path) {
  const int reason = errno;
  throw std::system_error(reason, std::generic_category(), action + path);
}

// The temporary files to remove when a signal ends the program.
std::array<std::atomic<const char*>, 8> unfinished;

void remove_unfinished(int signal) {
  for (const auto& slot : unfinished) {
    if (const char* path = slot) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void replace_unfinished(const char* before, const char* after) {
  [[maybe_unused]] static const bool installed = [] {
    for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGXFSZ}) {
      if (std::signal(signal, remove_unfinished) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
    return true;
  }();
  for (auto& slot : unfinished) {
    const char* expected = before;
    if (slot.compare_exchange_strong(expected, after)) return;
  }
}

}  // namespace

Replacement::Replacement(const std::string& path) : name_(path), target_(path), written_(path) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && S_ISDIR(old.st_mode)) {
    errno = EISDIR;
    fail("cannot write ", name_);
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail("cannot write ", name_);
  const bool stream = path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
  if (stream || (exists && !S_ISREG(old.st_mode))) return;
  if (exists) target_ = std::filesystem::canonical(path);  // a link stays a link

  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    written_ = target_ + ".partial" + std::to_string(attempt);
    descriptor_ = open(written_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail("cannot write ", name_);
  }
  if (exists) fchmod(descriptor_, old.st_mode & 0777);
  replace_unfinished(nullptr, written_.c_str());
}

Replacement::~Replacement() {
  if (descriptor_ < 0) return;
  replace_unfinished(written_.c_str(), nullptr);
  close(descriptor_);
  unlink(written_.c_str());
}

void Replacement::commit() {
  if (descriptor_ < 0) return;
  if (fsync(descriptor_) != 0 || std::rename(written_.c_str(), target_.c_str()) != 0) {
    fail("cannot write ", name_);
  }
  replace_unfinished(written_.c_str(), nullptr);
  close(descriptor_);
  descriptor_ = -1;
}

std::string read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail("cannot read ", path);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get())) fail("cannot read ", path);
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  Replacement replacement(path);
  File file(std::fopen(replacement.path().c_str(), "wb"));
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fclose(file.release()) != 0) {
    fail("cannot write ", path);
  }
  replacement.commit();
}

}  // namespace samples
