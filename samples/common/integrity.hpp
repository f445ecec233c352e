#pragma once

#include <string_view>

// stb_image ignores PNG's checksums, and depending on its version makes up the missing part of a
// JPEG. These throw for such files.
namespace samples {

void require_whole_png(std::string_view file);
void require_whole_jpeg(std::string_view file);

}  // namespace samples
