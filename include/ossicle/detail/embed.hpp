#pragma once

#include <string_view>

#include <ossicle/detail/export.hpp>

namespace ossicle::detail {

/// What the code from `ossicle_embed_sources` calls. It keeps a copy of the bytes.
OSSICLE_API void embed_source(std::string_view name, std::string_view bytes);

}  // namespace ossicle::detail
