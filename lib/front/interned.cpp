#include <algorithm>
#include <map>
#include <mutex>

#include <ossicle/detail/registry.hpp>

namespace ossicle::detail::registry {
namespace {

bool equal(const Type& a, const Type& b) {
  const auto equal_members = [](const Member& x, const Member& y) {
    return x.name == y.name && x.offset == y.offset && equal(x.type, y.type);
  };
  const bool are_one_struct = a.identity != nullptr && b.identity != nullptr
                                  ? *a.identity == *b.identity
                                  : a.identity == b.identity;
  return a.kind == b.kind && a.number == b.number && a.count == b.count && a.size == b.size &&
         a.alignment == b.alignment && a.name == b.name && are_one_struct &&
         std::ranges::equal(a.members, b.members, equal_members);
}

}  // namespace

const Type& interned(const Type& type) {
  static std::mutex mutex;
  static auto* const known = new std::multimap<std::string, Type>;
  const std::lock_guard lock(mutex);
  const auto [first, last] = known->equal_range(type.name);
  const auto found =
      std::find_if(first, last, [&](const auto& each) { return equal(each.second, type); });
  return (found != last ? found : known->emplace(type.name, type))->second;
}

}  // namespace ossicle::detail::registry
