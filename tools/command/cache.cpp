#include <iostream>

#include <ossicle/cache.hpp>

#include "byte_count.hpp"
#include "command.hpp"

namespace ossicle::command {
namespace {

std::string contents(const CacheStatus& status) {
  return text(count_of(status.entries, "kernel"), ", ", byte_count(status.bytes));
}

int print_size() {
  const CacheStatus status = cache_status();
  if (!status.limit_is_valid) {
    std::cerr << "warning: OSSICLE_CACHE_LIMIT is `" << environment("OSSICLE_CACHE_LIMIT")
              << "`, which is no size such as 500M or 2G, so the default applies\n";
  }
  if (!status.obstacle.empty()) {
    // Having no cache is a choice; having one that cannot be used is a fault.
    if (!status.folder.empty())
      throw std::runtime_error("the cache is not used: " + status.obstacle);
    std::cout << "There is no cache: " << status.obstacle << ".\n";
    return success;
  }
  std::cout << "Folder: " << status.folder << "\nSize:   " << contents(status)
            << "\nLimit:  " << byte_count(status.limit) << '\n';
  return success;
}

int clear() {
  const CacheStatus status = clear_cache();
  if (status.folder.empty()) return print_size();
  std::cout << "Deleted " << contents(status) << ", from " << status.folder << '\n';
  return success;
}

int cache(const Arguments& arguments) {
  const std::string action =
      arguments.operands().empty() ? "size" : arguments.operands({"the action"})[0];
  expect_one_of(action, {"size", "clear"}, "action");
  return action == "clear" ? clear() : print_size();
}

const Registration registration{{
    .name = "cache",
    .summary = "Show or clear the disk cache of built kernels",
    .operands = "[size|clear]",
    .description =
        "OSSICLE_CACHE_DIR names the cache's folder, and OSSICLE_CACHE_LIMIT its largest\n"
        "size, such as 500M. `clear` deletes only the cache's own files, and is safe\n"
        "while programs run.",
    .options = {},
    .examples = {{"ossicle cache", "Where the cache is, and how large"},
                 {"ossicle cache clear", "Make the next run build every kernel again"}},
    .run = cache,
}};

}  // namespace
}  // namespace ossicle::command
