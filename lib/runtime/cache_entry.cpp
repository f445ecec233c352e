#include "runtime/cache_entry.hpp"

#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

std::string_view bytes_of(const Digest& digest) {
  return {reinterpret_cast<const char*>(&digest), sizeof digest};
}

}  // namespace

std::string entry_for(const Digest& key, std::string_view binary) {
  const std::string checked = text(bytes_of(key), binary);
  return text(bytes_of(digest_of(checked)), checked);
}

std::optional<std::string> binary_in(std::string_view entry, const Digest& key) {
  if (entry.size() <= 2 * sizeof(Digest)) return std::nullopt;
  const std::string_view binary = entry.substr(2 * sizeof(Digest));
  if (entry != entry_for(key, binary)) return std::nullopt;
  return std::string(binary);
}

}  // namespace ossicle::runtime
