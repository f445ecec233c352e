#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// How the values of options are typed and shown. Each `read` throws `Wanted` for unfitting text.
// `least` bounds counts, and other types ignore it.
namespace samples::values {

struct Wanted {
  std::string what;
};

void read(std::string_view text, std::size_t& count, std::size_t least);
void read(std::string_view text, float& number, std::size_t least);
void read(std::string_view text, double& number, std::size_t least);
void read(std::string_view text, std::string& copy, std::size_t least);

std::vector<std::string_view> split_at_commas(std::string_view text);

template <class T>
void read(std::string_view text, std::vector<T>& list, std::size_t least) {
  list.clear();
  try {
    for (const std::string_view each : split_at_commas(text))
      read(each, list.emplace_back(), least);
  } catch (const Wanted& wanted) {
    throw Wanted{"values between commas, each " + wanted.what};
  }
}

template <class T, std::size_t N>
void read(std::string_view text, std::array<T, N>& list, std::size_t least) {
  if (split_at_commas(text).size() != N) throw Wanted{std::to_string(N) + " values between commas"};
  std::vector<T> given;
  read(text, given, least);
  std::copy(given.begin(), given.end(), list.begin());
}

template <class T>
void read(std::string_view text, std::optional<T>& value, std::size_t least) {
  read(text, value.emplace(), least);
}

std::string show(std::size_t count);
std::string show(double number);
inline std::string show(const std::string& text) { return text; }

template <class List, class = typename List::iterator>
std::string show(const List& list) {
  std::string text;
  for (const auto& each : list) text.append(text.empty() ? "" : ",").append(show(each));
  return text;
}

template <class T>
std::string show(const std::optional<T>& value) {
  return value ? show(*value) : "";
}

}  // namespace samples::values
