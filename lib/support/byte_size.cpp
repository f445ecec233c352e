#include "support/byte_size.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "support/text.hpp"

namespace ossicle {

std::optional<std::uint64_t> parse_byte_size(std::string_view size) {
  const std::string value = lower_case(join(split(size, " "), ""));
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc()) return std::nullopt;
  const std::string_view unit(end);
  if (unit.empty() || unit == "b") return number;
  const std::size_t power = std::string_view("kmg").find(unit[0]);
  const std::string_view rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) {
    return std::nullopt;
  }
  const std::size_t shift = 10 * (power + 1);
  return std::min(number, std::numeric_limits<std::uint64_t>::max() >> shift) << shift;
}

}  // namespace ossicle
