#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ossicle {

/// Reads such as `4096`, `500M` or `2 GiB`, whose units are powers of 1024.
std::optional<std::uint64_t> parse_byte_size(std::string_view size);

}  // namespace ossicle
