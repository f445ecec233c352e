#pragma once

#include <string>
#include <string_view>

namespace ossicle::rewriter {

/// UTF-8 from the bytes of a file: without a byte order mark, and converted if it is UTF-16.
std::string decode_text(std::string_view bytes);

}  // namespace ossicle::rewriter
