#include "text.hpp"

#include <iconv.h>

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "files.hpp"

namespace samples {
namespace {

using namespace std::string_view_literals;

std::string to_utf8(std::string bytes, const char* encoding, const std::string& path) {
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  if (unread > 0) {
    throw std::runtime_error(path + ": cannot be read as " + encoding + " from byte " +
                             std::to_string(bytes.size() - unread));
  }
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string read_text(const std::string& path) {
  std::string text = read_file(path);
  if (text.starts_with("\xef\xbb\xbf")) {
    text.erase(0, 3);
  } else if (text.starts_with("\xff\xfe\0\0"sv) || text.starts_with("\0\0\xfe\xff"sv)) {
    text = to_utf8(std::move(text), "UTF-32", path);
  } else if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = to_utf8(std::move(text), "UTF-16", path);
  }
  if (text.find('\0') != std::string::npos) {
    throw std::runtime_error(path + ": not text, or UTF-16 without a byte order mark");
  }
  return text;
}

}  // namespace samples
