#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/digest.hpp"

namespace ossicle::runtime {

// Kernel binaries on disk, one file a key. A file is written under another name and renamed, so no
// reader waits and none sees half of one. Its time of modification is that of its last use. Nothing
// here throws: a cache that does not work is just empty.

bool disk_cache_enabled();
std::optional<std::string> load_binary(const Digest& key);
void store_binary(const Digest& key, std::string_view binary);

}  // namespace ossicle::runtime
