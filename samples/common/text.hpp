#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace samples {

/// A file's text without a byte order mark. UTF-16 and UTF-32 with one become UTF-8; any other
/// bytes stay as they are. Throws for NUL characters, which no text has.
std::string read_text(const std::string& path);

inline constexpr std::string_view blanks = " \t";

/// Cuts the first line off the text.
std::string_view take_line(std::string_view& text);
std::string_view trimmed(std::string_view text);
/// A field may be quoted as in CSV. Empty fields at the end are left out.
std::vector<std::string> split(std::string_view line, std::string_view separators);

}  // namespace samples
