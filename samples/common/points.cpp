#include "points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <stdexcept>

#include <ossicle/npy.hpp>

#include "files.hpp"
#include "values.hpp"

namespace samples {
namespace {

using ossicle::Matrix;

// Beyond this, a sum of squares may not fit a double.
constexpr double largest_number = 1e140;
// Keeps the unit above zero, also if all points are the same.
constexpr double least_reach = 1e-280;
// The farthest coordinate is scaled to this power of two. Sums of its square fit a float, and so
// does the square of one that is 10^30 times smaller.
constexpr int farthest_exponent = 40;

Matrix<double> read_table(const std::string& path) {
  const ossicle::NpyFile file(path);
  const std::vector<std::size_t>& shape = file.shape();
  const auto refuse = [&](const std::string& why) { throw std::runtime_error(path + ": " + why); };
  if (file.dtype() == "structured" || file.dtype().starts_with("complex")) {
    refuse("its type is " + file.dtype() + "; save real numbers, with a column for each axis");
  }
  if (shape.empty() || shape.size() > 2) {
    refuse("it has " + std::to_string(shape.size()) + " axes; save one point a row, as n x d");
  }
  if (shape.front() == 0) refuse("there are no points");
  if (shape.back() == 0) refuse("its points have no coordinates");
  if (shape.front() > std::numeric_limits<int>::max()) refuse("it has 2^31 points or more");
  if (shape.size() == 2) return file.read<Matrix<double>>({.convert = true});
  return {shape.front(), 1, file.read<ossicle::Vector<double>>({.convert = true})};
}

void require_finite(const std::string& path, std::span<const double> numbers, std::size_t columns) {
  const auto bad =
      std::ranges::find_if(numbers, [](double v) { return !(std::abs(v) <= largest_number); });
  if (bad == numbers.end()) return;
  const auto i = static_cast<std::size_t>(bad - numbers.begin());
  throw std::runtime_error(
      path + ": element [" + std::to_string(i / columns) + ", " + std::to_string(i % columns) +
      "] is " + (std::isnan(*bad) ? "NaN" : values::show(*bad)) +
      (std::isfinite(*bad) ? ", which is too large to square" : ", which has no distance") +
      "; drop that point or give it another value");
}

/// Unlike a mean, a median stays among the points when one of them lies far off.
std::vector<double> medians(std::span<const double> numbers, std::size_t columns) {
  std::vector<double> middles(columns), line(numbers.size() / columns);
  const auto middle = line.begin() + std::ssize(line) / 2;
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t row = 0; row < line.size(); ++row) line[row] = numbers[row * columns + column];
    std::ranges::nth_element(line, middle);
    middles[column] = *middle;
  }
  return middles;
}

template <class Container>
void save(const std::string& path, const Container& numbers,
          const std::vector<std::size_t>& shape) {
  if (path.empty()) return;
  outputs().write(path, [&](const ossicle::Outputs::Sink& sink) {
    ossicle::detail::encode_npy(path, array_of(numbers), shape, {}, sink);
  });
}

}  // namespace

Matrix<double> Points::restored(const Matrix<float>& others) const {
  Matrix<double> places(others.rows(), others.columns());
  for (std::size_t row = 0; row < others.rows(); ++row) {
    for (std::size_t column = 0; column < others.columns(); ++column) {
      places(row, column) = origin[column] + unit * others(row, column);
    }
  }
  return places;
}

int Points::digits(std::size_t column) const {
  constexpr int most = std::numeric_limits<double>::digits10;
  if (reach[column] == 0) return most;
  const double shared = std::log10(std::max(std::abs(origin[column]) / reach[column], 1.0));
  return std::min(6 + static_cast<int>(shared), most);
}

Points read_points(const std::string& path) {
  outputs().protect(path);
  const Matrix<double> table = read_table(path);
  const std::size_t columns = table.columns();
  const std::span<const double> numbers(table.data(), table.size());
  require_finite(path, numbers, columns);

  Points points{{table.rows(), columns, ossicle::unfilled}, medians(numbers, columns)};
  const auto moved = [&](std::size_t i) { return numbers[i] - points.origin[i % columns]; };
  points.reach.resize(columns);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    double& reach = points.reach[i % columns];
    reach = std::max(reach, std::abs(moved(i)));
  }
  const double farthest = std::max(std::ranges::max(points.reach), least_reach);
  points.unit = std::ldexp(1.0, std::ilogb(farthest) - farthest_exponent);
  const auto scaled = points.rows.write();
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    scaled[i] = static_cast<float>(moved(i) / points.unit);
  }
  return points;
}

void plan_npy(const std::string& path) {
  if (!path.empty()) outputs().plan(path, {"in NumPy's .npy format", {".npy"}});
}

void save_npy(const std::string& path, const Matrix<double>& numbers) {
  save(path, numbers, {numbers.rows(), numbers.columns()});
}

void save_npy(const std::string& path, const ossicle::Vector<ossicle::Index>& numbers) {
  save(path, numbers, {numbers.size()});
}

}  // namespace samples
