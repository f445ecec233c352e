#pragma once

#include <cstdint>
#include <string>

#include "support/digest.hpp"

struct stat;

// Where the disk cache lives, which files there are its own, and how it stays within its limit.
namespace ossicle::runtime {

/// Creates the folder if need be. Empty if there is none to use.
std::string usable_cache_folder();

/// Whether the environment asks for a folder, in place of the default one.
bool is_cache_folder_named();

/// Binaries are code, so only what no other user can have written is trusted.
bool is_private(const struct stat& status);

std::string entry_path(const std::string& folder, const Digest& key);
/// What an entry's path ends with while it is written, as `mkstemp` takes it.
inline constexpr std::string_view partial_suffix = ".XXXXXX";

/// Deletes the entries that were used least recently, so that a new one of this size fits. Returns
/// false if it never can.
bool make_room(const std::string& folder, std::uint64_t bytes);

}  // namespace ossicle::runtime
