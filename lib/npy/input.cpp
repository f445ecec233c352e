#include "npy/input.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "npy/header.hpp"

namespace ossicle::npy {

Input::Input(const std::string& path) {
  file_.number = system_call([&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC); });
  struct stat status {};
  system_call([&] { return fstat(file_.number, &status); });
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::size_t Input::size_up_to(std::size_t limit) {
  while (!size_ && file_.number >= 0 && piped_.size() < limit) {
    char piece[16384];
    const std::size_t wanted = std::min(sizeof piece, limit - piped_.size());
    const auto count = system_call([&] { return ::read(file_.number, piece, wanted); });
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
    const auto count = system_call([&] {
      return pread(file_.number, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
    if (count == 0) throw Fault("it was cut off after it had been opened");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

std::shared_ptr<std::byte> Input::map(std::size_t count) const {
  if (!size_) return nullptr;
  void* first =
      mmap(nullptr, count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file_.number, 0);
  if (first == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  return {static_cast<std::byte*>(first), [count](std::byte* bytes) { munmap(bytes, count); }};
}

}  // namespace ossicle::npy
