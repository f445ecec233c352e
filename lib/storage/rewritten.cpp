#include "storage/rewritten.hpp"

#include <set>

namespace ossicle::storage {
namespace {

auto& marked() {
  static auto* const all = new std::set<std::weak_ptr<runtime::Memory>, std::owner_less<>>;
  return *all;
}

}  // namespace

void set_rewritten(const std::shared_ptr<runtime::Memory>& host, bool rewritten) {
  static std::size_t live = 0;
  if (!rewritten) {
    marked().erase(host);
  } else if (marked().insert(host).second && marked().size() > 2 * live) {
    std::erase_if(marked(), [](const auto& memory) { return memory.expired(); });
    live = marked().size();
  }
}

bool is_rewritten(const std::shared_ptr<runtime::Memory>& host) { return marked().contains(host); }

}  // namespace ossicle::storage
