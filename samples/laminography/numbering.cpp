#include "numbering.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <tuple>

namespace laminography {
namespace {

constexpr const char* digits = "0123456789";
constexpr const char* way_out = ", or give --uneven to take the files as they are";

/// `p1.25` holds one number or two.
enum class Point : std::uint8_t { decimal, separator };

struct Name {
  Name(const std::string& file, Point point) : path(file) {
    std::string stem = std::filesystem::path(file).replace_extension();
    for (char& c : stem) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    const auto end_of_digits = [&](std::size_t from) {
      return std::min(stem.find_first_not_of(digits, from), stem.size());
    };
    std::size_t end = 0;
    for (std::size_t at = 0; (at = stem.find_first_of(digits, end)) != std::string::npos;) {
      std::string_view before = std::string_view(stem).substr(end, at - end);
      if (before.ends_with('+')) before.remove_suffix(1);
      std::size_t count = 0;
      for (; before.ends_with('-'); ++count) before.remove_suffix(1);
      const bool stands_apart =
          before.empty() ? end == 0
                         : std::string_view("_ =(/").find(before.back()) != std::string_view::npos;
      dashes.push_back({count, stands_apart && count == 1});
      pattern.append(before) += '*';
      end = end_of_digits(at);
      const bool has_point = end < stem.size() && (stem[end] == '.' || stem[end] == ',');
      if (point == Point::decimal && has_point && end_of_digits(end + 1) > end + 1) {
        stem[end] = '.';
        end = end_of_digits(end + 1);
      }
      numbers.push_back(std::strtold(stem.substr(at, end - at).c_str(), nullptr));
    }
    pattern += stem.substr(end);
  }

  bool operator<(const Name& other) const {
    return std::tie(pattern, numbers, path) < std::tie(other.pattern, other.numbers, other.path);
  }

  struct Dashes {
    std::size_t count;
    /// In `p_-15` the dash is a minus. In `p-15` it only joins, unless other names have fewer.
    bool is_minus;
  };

  std::string path, pattern;
  std::vector<long double> numbers;
  /// Before each number.
  std::vector<Dashes> dashes;
};

using Names = std::vector<Name>;

/// Sorted, with each dash that is a minus applied.
Names read_names(const std::vector<std::string>& paths, Point point) {
  Names names;
  names.reserve(paths.size());
  for (const std::string& path : paths) names.emplace_back(path, point);
  std::vector<std::size_t> fewest;
  for (const Name& name : names) {
    fewest.resize(std::max(fewest.size(), name.dashes.size()), SIZE_MAX);
    for (std::size_t k = 0; k < name.dashes.size(); ++k) {
      fewest[k] = std::min(fewest[k], name.dashes[k].count);
    }
  }
  for (Name& name : names) {
    for (std::size_t k = 0; k < name.dashes.size(); ++k) {
      if (name.dashes[k].is_minus || name.dashes[k].count > fewest[k]) name.numbers[k] *= -1;
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

/// What keeps the names' number `k` from counting the files.
struct Flaw {
  bool is_gap;
  std::string message;
};

/// Sorts the names by that number.
std::optional<Flaw> flaw_of(Names& names, std::size_t k) {
  std::ranges::stable_sort(names, {}, [&](const Name& name) { return name.numbers[k]; });
  std::vector<long double> steps;
  for (std::size_t i = 1; i < names.size(); ++i) {
    steps.push_back(names[i].numbers[k] - names[i - 1].numbers[k]);
  }
  const auto [least, most] = std::ranges::minmax_element(steps);
  const auto pair_at = [&](auto step, const char* between) {
    return names[step - steps.begin()].path + between + names[step - steps.begin() + 1].path;
  };
  if (*least == 0) {
    return Flaw{false, "no one number counts the files: " + pair_at(least, " and ") +
                           " share theirs. Choose one series with a pattern in quotes" + way_out};
  }
  // Angles in names are rounded, so their steps differ a little.
  if (*most < 1.5L * *least * (1 - 1e-9L)) return std::nullopt;
  return Flaw{true, "the numbers jump from " + pair_at(most, " to ") +
                        "; is a file missing? Supply it" + way_out};
}

/// Sorts the names by the first number that counts them. Others may be times or angles.
std::optional<Flaw> flaw_of(Names& names) {
  const auto odd = std::ranges::find_if(
      names, [&](const Name& name) { return name.pattern != names[0].pattern; });
  if (odd != names.end()) {
    return Flaw{false, names[0].path + " and " + odd->path +
                           " are not one numbered series. Choose one with a pattern in quotes" +
                           way_out};
  }
  std::optional<Flaw> found;
  for (std::size_t k = 0; k < names[0].numbers.size(); ++k) {
    const auto differs = [&](const Name& name) { return name.numbers[k] != names[0].numbers[k]; };
    if (std::ranges::none_of(names, differs)) continue;
    Names sorted = names;
    std::optional<Flaw> flaw = flaw_of(sorted, k);
    if (!flaw) {
      names = std::move(sorted);
      return std::nullopt;
    }
    if (!found || (flaw->is_gap && !found->is_gap)) found = std::move(flaw);
  }
  return found.value_or(Flaw{false, names[0].path + " and " + names[1].path +
                                        " do not differ in a number. Remove one" + way_out});
}

}  // namespace

std::string pattern_of(const std::string& path) { return Name(path, Point::decimal).pattern; }

std::vector<std::string> in_order(const std::vector<std::string>& paths, Spacing spacing) {
  if (paths.size() < 2) return paths;
  Names names = read_names(paths, Point::decimal);
  if (const std::optional<Flaw> flaw = flaw_of(names)) {
    // As fractions, `scan1.1` and `scan1.10` would be the same.
    Names counted = read_names(paths, Point::separator);
    if (!flaw->is_gap && !flaw_of(counted)) {
      names = std::move(counted);
    } else if (spacing == Spacing::even) {
      throw std::runtime_error(flaw->message);
    }
  }
  std::vector<std::string> ordered(names.size());
  std::ranges::transform(names, ordered.begin(), &Name::path);
  return ordered;
}

}  // namespace laminography
