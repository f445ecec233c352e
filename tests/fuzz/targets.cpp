#include "targets.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <stdexcept>

#include <ossicle/detail/inspect.hpp>
#include <ossicle/npy.hpp>
#include <ossicle/ossicle.hpp>

#include "runtime/cache_entry.hpp"
#include "tuning/format.hpp"
#ifdef OSSICLE_FUZZ_SCENE
#include "scene.hpp"
#endif

using namespace ossicle;

namespace fuzz {

struct Body {
  float3 position;
  double mass;
};
OSSICLE_STRUCT(Body, position, mass)

namespace {

void demand(bool claim, const char* what) {
  if (!claim) throw std::logic_error(what);
}

/// Any other exception is a fault.
template <class Refusal, class Action>
bool accepts(const Action& action) {
  try {
    action();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

/// The path of a file in memory, which holds the bytes until the next call.
std::string as_file(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  demand(
      ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
      "the input cannot be stored");
  return "/proc/self/fd/" + std::to_string(file);
}

bool source(std::string_view bytes) {
  const Source text{std::string(bytes)};
  const bool as_snippet = accepts<SourceError>([&] { detail::inspect_snippet(text); });
  return accepts<SourceError>([&] { detail::inspect(text); }) || as_snippet;
}

bool selector(std::string_view bytes) {
  // Each entry opens a device.
  const std::string list(bytes.substr(0, 48));
  return accepts<Error>([&] { demand(!Context(list).devices().empty(), "a context is empty"); });
}

bool cache_entry(std::string_view bytes) {
  const Digest key = digest_of("key");
  const std::string entry = runtime::entry_for(key, bytes);
  demand(runtime::binary_in(entry, key).value_or("") == bytes, "an entry loses its binary");
  demand(!runtime::binary_in(entry, digest_of("other")), "an entry passes for another key's");
  const std::optional<std::string> binary = runtime::binary_in(bytes, key);
  demand(!binary || runtime::entry_for(key, *binary) == bytes, "a damaged entry is accepted");
  return binary.has_value();
}

template <class... Containers>
bool reads_as_any(const NpyFile& file) {
  return (accepts<ArgumentError>([&] { file.read<Containers>({.convert = true}); }) + ...) > 0;
}

bool npy(std::string_view bytes) {
  std::optional<NpyFile> file;
  return accepts<ArgumentError>([&] { file.emplace(as_file(bytes)); }) &&
         reads_as_any<Scalar<double>, Vector<float>, Matrix<std::int16_t>, Volume<bool>,
                      Vector<float2>, Vector<Body>>(*file);
}

bool tuning_file(std::string_view bytes) {
  const tuning::Key key{"a \"device\"", "a platform", DeviceKind::gpu};
  std::vector<tuning::Entry> before;
  if (!accepts<Error>([&] { before = tuning::parse(bytes); })) return false;
  const auto after = tuning::parse(tuning::with_values(bytes, key, "map", {{"map.group", 64}}));
  for (const tuning::Entry& entry : before) {
    const auto kept = std::ranges::find(after, entry.key, &tuning::Entry::key);
    demand(kept != after.end(), "storing loses an entry");
    demand(entry.key == key || kept->values.size() == entry.values.size(), "storing loses a value");
  }
  return true;
}

#ifdef OSSICLE_FUZZ_SCENE
bool bindings(std::string_view bytes) {
  // A large number of particles is no fault, but fills the memory.
  const auto is_digit = [](char c, bool /*wanted*/) { return c >= '0' && c <= '9'; };
  if (!std::ranges::search_n(bytes, 7, true, is_digit).empty()) return false;
  return accepts<std::runtime_error>([&] { read_scene(as_file(bytes)); });
}
#endif

}  // namespace

Target target_named(std::string_view name) {
  static const std::map<std::string_view, Target> all{
      {"source", source},     {"selector", selector},  {"cache_entry", cache_entry},
      {"npy", npy},           {"tuning", tuning_file},
#ifdef OSSICLE_FUZZ_SCENE
      {"bindings", bindings},
#endif
  };
  return all.at(name);
}

}  // namespace fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const fuzz::Target target = fuzz::target_named(std::getenv("OSSICLE_FUZZ_TARGET"));
  target({bytes, size});
  return 0;
}
