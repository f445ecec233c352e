#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/digest.hpp"

// A file of the disk cache is a checksum of 16 bytes, then the key's 16 bytes, then the binary.
namespace ossicle::runtime {

std::string entry_for(const Digest& key, std::string_view binary);

/// Nothing if the entry is damaged, or is another key's.
std::optional<std::string> binary_in(std::string_view entry, const Digest& key);

}  // namespace ossicle::runtime
