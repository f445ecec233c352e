#include "support/embedded.hpp"

#include <mutex>

#include <ossicle/detail/embed.hpp>

namespace ossicle {
namespace {

struct Registry {
  std::mutex mutex;
  EmbeddedSources sources;
};

Registry& registry() {
  static auto* const registry = new Registry;
  return *registry;
}

}  // namespace

void detail::embed_source(std::string_view name, std::string_view bytes) {
  const std::scoped_lock lock(registry().mutex);
  std::optional<std::string>& known = registry().sources.emplace(name, bytes).first->second;
  if (known != bytes) known.reset();
}

EmbeddedSources embedded_sources() {
  const std::scoped_lock lock(registry().mutex);
  return registry().sources;
}

}  // namespace ossicle
