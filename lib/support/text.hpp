#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ossicle {

/// Concatenates text and integers. Unlike a stream, it ignores the locale.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string result;
  const auto append = [&result]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      result += std::to_string(part);
    } else {
      result += part;
    }
  };
  (append(parts), ...);
  return result;
}

/// "1 device", "3 devices".
std::string count_of(std::size_t count, std::string_view noun);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The pieces between any of `separators`, without empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);

void replace_all(std::string& code, std::string_view word, const std::string& replacement);

std::string lower_case(std::string text);

/// The variable's value, or nothing if it is unset.
std::string environment(const char* name);

}  // namespace ossicle
