#include "angles.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <optional>
#include <stdexcept>

#include <ossicle/npy.hpp>

#include "common/files.hpp"
#include "common/text.hpp"
#include "common/values.hpp"

namespace laminography {
namespace {

namespace values = samples::values;

// Angles that round to the same multiple of this share one place.
constexpr double resolution = 1e-4;
constexpr double least_hole = 5, hole_in_steps = 2.5;

std::optional<std::vector<double>> numbers_in(const std::vector<std::string>& fields) {
  std::vector<double> numbers;
  try {
    for (const std::string& field : fields) values::read(field, numbers.emplace_back(), 0);
  } catch (const values::Wanted&) {
    return std::nullopt;
  }
  return numbers;
}

/// One angle a line, or all on one line. A title may stand above them.
std::vector<double> read_column(const std::string& path) {
  const std::string text = samples::read_text(path);
  std::vector<double> angles;
  std::size_t number = 0, lines = 0, crowded = 0;
  for (std::string_view rest = text; !rest.empty();) {
    ++number;
    const std::string_view line = samples::trimmed(samples::take_line(rest));
    if (line.starts_with('#')) continue;
    std::vector<std::string> fields = samples::split(line, ",; \t");
    std::erase(fields, "");
    if (fields.empty()) continue;
    const auto numbers = numbers_in(fields);
    if (!numbers && lines == 0 && std::isalpha(static_cast<unsigned char>(fields[0][0])) != 0)
      continue;
    if (!numbers) {
      throw std::runtime_error(path + ": line " + std::to_string(number) + " is not a number");
    }
    if (numbers->size() > 1 && crowded == 0) crowded = number;
    if (++lines > 1 && crowded > 0) {
      throw std::runtime_error(
          path + ": line " + std::to_string(crowded) +
          " has several numbers; write one angle a line, with a decimal point");
    }
    angles.insert(angles.end(), numbers->begin(), numbers->end());
  }
  return angles;
}

/// The distinct angles on a circle, and the gap that follows each.
struct Circle {
  Circle(const std::vector<double>& degrees, double period) {
    const double places = std::round(period / resolution);
    for (std::size_t n = 0; n < degrees.size(); ++n) {
      const double place = std::round(degrees[n] / resolution);
      visitors[(place - places * std::floor(place / places)) * resolution].push_back(n);
    }
    for (auto at = visitors.begin(); at != visitors.end(); ++at) {
      const auto next = std::next(at);
      gaps.push_back((next == visitors.end() ? visitors.begin()->first + period : next->first) -
                     at->first);
    }
  }

  std::size_t beside(std::size_t i, bool onwards) const {
    return (i + (onwards ? 1 : gaps.size() - 1)) % gaps.size();
  }

  /// The scan's step on one side of a gap: the longest nearby, since a view may come again with
  /// nearly the same angle.
  double step_beside(std::size_t i, bool onwards) const {
    double longest = 0, distance = 0;
    for (std::size_t k = beside(i, onwards); k != i && distance < gaps[i] / hole_in_steps;
         k = beside(k, onwards)) {
      longest = std::max(longest, gaps[k]);
      distance += gaps[k];
    }
    return longest;
  }

  /// A part of the turn that was left out, rather than a long step. Giving its weight to the two
  /// projections beside it would draw them as streaks.
  bool is_hole(std::size_t i) const {
    return gaps.size() > 1 && gaps[i] > least_hole &&
           gaps[i] > hole_in_steps * std::max(step_beside(i, false), step_beside(i, true));
  }

  /// What a gap counts for the view at its end, or at its start.
  double counted(std::size_t i, bool at_end) const {
    return is_hole(i) ? step_beside(i, at_end) : gaps[i];
  }

  bool has_hole() const {
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      if (is_hole(i)) return true;
    }
    return false;
  }

  std::map<double, std::vector<std::size_t>> visitors;
  std::vector<double> gaps;
};

std::vector<double> weights_of(const std::vector<double>& degrees) {
  // In less than a full turn, a view also stands for the opposite one.
  Circle circle(degrees, 360);
  if (circle.has_hole()) circle = Circle(degrees, 180);
  std::vector<double> weights(degrees.size());
  std::size_t i = 0;
  for (const auto& [angle, projections] : circle.visitors) {
    const double share = circle.counted(circle.beside(i, false), true) + circle.counted(i, false);
    for (const std::size_t n : projections)
      weights[n] = share / static_cast<double>(projections.size());
    ++i;
  }
  const double mean =
      std::reduce(weights.begin(), weights.end()) / static_cast<double>(weights.size());
  for (double& weight : weights) weight /= mean;
  return weights;
}

}  // namespace

AngleList read_angles(const std::string& text) {
  if (const auto numbers = numbers_in(samples::split(text, ","))) {
    return {"--angles", *numbers, AngleUnit::degrees, true};
  }
  if (!text.ends_with(".npy")) return {text, read_column(text)};
  samples::outputs().protect(text);
  const auto list = ossicle::read_npy<ossicle::Vector<double>>(text, {.convert = true});
  return {text, {list.begin(), list.end()}};
}

Angles Angles::even(double overall, std::size_t count) {
  Angles angles{std::vector<double>(count), std::vector<double>(count, 1)};
  for (std::size_t n = 0; n < count; ++n) {
    angles.degrees[n] = overall * static_cast<double>(n) / static_cast<double>(count);
  }
  return angles;
}

Angles Angles::listed(const AngleList& list, std::size_t count) {
  const auto refuse = [&](const std::string& why) { throw std::runtime_error(list.origin + why); };
  if (list.values.size() != count) {
    refuse(" has " + std::to_string(list.values.size()) + " angles, but there are " +
           std::to_string(count) + " projections");
  }
  if (!list.is_sure && !list.odd_unit.empty()) {
    refuse(" has the unit '" + list.odd_unit +
           "', which is neither degrees nor radians; give --angle-unit");
  }
  std::vector<double> degrees = list.values;
  for (std::size_t n = 0; n < count; ++n) {
    if (!(std::abs(degrees[n]) <= 1e6)) {
      refuse(": the angle of projection " + std::to_string(n + 1) + " is " +
             values::show(degrees[n]));
    }
    if (list.unit == AngleUnit::radians) degrees[n] *= 180 / std::numbers::pi;
  }
  const auto [least, most] = std::ranges::minmax(degrees);
  if (least == most && count > 1) refuse(": all angles are " + values::show(least));
  if (!list.is_sure && list.unit != AngleUnit::radians && count > 1 && most - least < 20) {
    refuse(" has angles from " + values::show(least) + " to " + values::show(most) +
           ", which could be radians; give --angle-unit");
  }
  return {degrees, weights_of(degrees)};
}

}  // namespace laminography
