#pragma once

#include <string>

namespace samples {

/// A file's text without a byte order mark. UTF-16 and UTF-32 with one become UTF-8; any other
/// bytes stay as they are. Throws for NUL characters, which no text has.
std::string read_text(const std::string& path);

}  // namespace samples
