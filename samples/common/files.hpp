#pragma once

#include <string>
#include <string_view>

namespace samples {

// Both throw an error with the path and the system's reason.
std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);

}  // namespace samples
