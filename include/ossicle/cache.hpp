#pragma once

#include <cstdint>
#include <string>

#include <ossicle/detail/export.hpp>

namespace ossicle {

/// The disk cache of kernel binaries.
struct CacheStatus {
  /// Empty if there is none.
  std::string folder;
  /// Why the cache is not used; empty if it is.
  std::string obstacle;
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  /// In bytes, from `OSSICLE_CACHE_LIMIT`.
  std::uint64_t limit = 0;
  /// False if that variable holds no size, so that the default applies.
  bool limit_is_valid = true;
};

/// Creates and changes nothing.
OSSICLE_API CacheStatus cache_status();

/// Deletes the cache's entries and no other file, and returns the status with what was deleted as
/// its `entries` and `bytes`. Other processes may be using the cache. Throws Error if the folder is
/// not this user's alone, or if an entry cannot be deleted.
OSSICLE_API CacheStatus clear_cache();

}  // namespace ossicle
