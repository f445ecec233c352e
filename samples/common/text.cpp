#include "text.hpp"

#include <iconv.h>

#include <algorithm>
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

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string> split(std::string_view line, std::string_view separators) {
  std::vector<std::string> fields;
  for (line = trimmed(line); !line.empty();) {
    std::string& field = fields.emplace_back();
    for (bool again = false; line.starts_with('"'); again = true) {
      const std::size_t close = line.find('"', 1);
      if (close == std::string_view::npos) break;
      field += again ? line.substr(0, close) : line.substr(1, close - 1);
      line.remove_prefix(close + 1);
    }
    const std::size_t end = std::min(line.find_first_of(separators), line.size());
    field += trimmed(line.substr(0, end));
    line = trimmed(line.substr(std::min(end + 1, line.size())));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

}  // namespace samples
