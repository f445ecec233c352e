#include "support/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/text.hpp"

namespace ossicle {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t k = 1; k < row.size(); ++k) {
      const std::size_t replacing = diagonal + (letter == b[k - 1] ? 0 : 1);
      diagonal = std::exchange(row[k], std::min({replacing, row[k] + 1, row[k - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string quoted_list(const std::vector<std::string>& names) {
  return names.empty() ? "" : text('`', join(names, "`, `"), '`');
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& known) {
  const auto distance = [&](const std::string& other) {
    return edit_distance(lower_case(std::string(name)), lower_case(other));
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end() || distance(*nearest) > (name.size() + 1) / 2) return "";
  return text("; did you mean `", *nearest, "`?");
}

}  // namespace ossicle
