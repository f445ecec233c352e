#pragma once

#include <string>
#include <string_view>

#include <boost/nowide/utf/convert.hpp>

namespace ossicle {

/// Replaces what is not UTF-8 with U+FFFD. JSON must be UTF-8, but paths and a driver's names can
/// be any bytes, and Boost.JSON writes them as they are.
inline std::string as_utf8(std::string_view bytes) {
  return boost::nowide::utf::convert_string<char>(bytes.data(), bytes.data() + bytes.size());
}

}  // namespace ossicle
