#pragma once

#include <map>
#include <optional>
#include <string>

namespace ossicle {

/// The folder in which a parse finds the embedded sources.
inline constexpr const char* embedded_folder = "<embedded>";

/// The bytes of each source by name; nothing for a name that two different sources have.
using EmbeddedSources = std::map<std::string, std::optional<std::string>>;

/// What `ossicle_embed_sources` has put into the executable and the libraries loaded so far.
EmbeddedSources embedded_sources();

}  // namespace ossicle
