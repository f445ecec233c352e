#include "values.hpp"

#include <charconv>
#include <cmath>
#include <cstdio>

namespace samples::values {
namespace {

template <class T>
bool read_number(std::string_view text, T& number) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(last - text.size(), last, number);
  return error == std::errc() && end == last;
}

}  // namespace

void read(std::string_view text, std::size_t& count, std::size_t least) {
  if (!read_number(text, count) || count < least) {
    throw Wanted{"a whole number of at least " + std::to_string(least)};
  }
}

void read(std::string_view text, float& number, std::size_t /*least*/) {
  if (!read_number(text, number) || !std::isfinite(number)) throw Wanted{"a number"};
}

void read(std::string_view text, double& number, std::size_t /*least*/) {
  if (!read_number(text, number) || !std::isfinite(number)) throw Wanted{"a number"};
}

void read(std::string_view text, std::string& copy, std::size_t /*least*/) {
  if (text.empty()) throw Wanted{"some text"};
  copy = text;
}

std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> parts;
  for (;;) {
    const std::size_t comma = text.find(',');
    std::string_view part = text.substr(0, comma);
    while (part.starts_with(' ')) part.remove_prefix(1);
    while (part.ends_with(' ')) part.remove_suffix(1);
    parts.push_back(part);
    if (comma == std::string_view::npos) return parts;
    text.remove_prefix(comma + 1);
  }
}

std::string show(std::size_t count) { return std::to_string(count); }

std::string show(double number) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%g", number);
  return text.data();
}

}  // namespace samples::values
