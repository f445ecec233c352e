#include "support/files.hpp"

#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "support/text.hpp"

namespace ossicle {

namespace fs = std::filesystem;

void fail_with_errno() { throw std::system_error(errno, std::generic_category()); }

std::vector<std::string> link_chain(const std::string& link) {
  constexpr std::size_t most_links = 40;  // as many as Linux follows
  std::vector<std::string> chain{link};
  while (chain.size() <= most_links) {
    const fs::path path = chain.back();
    std::error_code no_link;
    const fs::path next = fs::read_symlink(path, no_link);
    if (no_link) break;
    chain.push_back(path.parent_path() / next);
  }
  return chain;
}

std::string link_target(const std::string& link) { return link_chain(link).back(); }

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

}  // namespace ossicle
