#include "files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <system_error>

namespace samples {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

[[noreturn]] void fail(const char* action, const std::string& path) {
  const int reason = errno;
  throw std::system_error(reason, std::generic_category(), action + path);
}

std::optional<ossicle::Outputs> current;

}  // namespace

void all_or_nothing(const std::function<void()>& work) {
  try {
    work();
    if (std::fflush(stdout) != 0) fail("cannot write to ", "standard output");
    outputs().commit();
  } catch (...) {
    current.reset();
    throw;
  }
  current.reset();
}

ossicle::Outputs& outputs() { return current ? *current : current.emplace(); }

std::string read_file(const std::string& path) {
  outputs().protect(path);
  const std::unique_ptr<std::FILE, Close> file(std::fopen(path.c_str(), "rb"));
  if (!file) fail("cannot read ", path);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
  }
  if (std::ferror(file.get())) fail("cannot read ", path);
  return bytes;
}

}  // namespace samples
