#include "runtime/pocl_cache.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

/// The folder, and the words that say where its name comes from.
std::pair<std::string, std::string> cache_folder() {
  if (const char* own = std::getenv("POCL_CACHE_DIR")) return {own, " (from POCL_CACHE_DIR)"};
  if (const std::string caches = environment("XDG_CACHE_HOME"); !caches.empty()) {
    return {caches + "/pocl/kcache", " (from XDG_CACHE_HOME)"};
  }
  const char* home = std::getenv("HOME");
  if (home == nullptr) return {"/tmp/pocl/kcache", ""};
  return {text(home, "/.cache/pocl/kcache"), " (from HOME)"};
}

}  // namespace

std::optional<Diagnosis::Problem> pocl_cache_problem() {
  const auto [folder, origin] = cache_folder();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
  if (!error) return std::nullopt;
  return Diagnosis::Problem{
      text("PoCL cannot write to its cache folder ", folder, origin, ": ", error.message()),
      "Set POCL_CACHE_DIR to a folder that you can write to."};
}

}  // namespace ossicle::runtime
