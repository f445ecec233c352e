#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <ossicle/index.hpp>
#include <ossicle/matrix.hpp>
#include <ossicle/vector.hpp>

namespace samples {

/// Points as floats, one a row. They are moved to the origin and scaled, since a float would lose
/// the differences between numbers such as timestamps, and could not square every double.
struct Points {
  ossicle::Matrix<float> rows;
  /// The file has `origin[column] + unit * rows(row, column)`.
  std::vector<double> origin;
  double unit = 1;
  /// For each column, how far from the origin the file's numbers reach.
  std::vector<double> reach = {};

  /// Other points, such as centres, in the file's coordinates.
  ossicle::Matrix<double> restored(const ossicle::Matrix<float>& others) const;
  /// Enough decimal digits to tell a column's values apart: 6, or more if they lie far from zero.
  int digits(std::size_t column) const;
};

/// From a .npy file with n x d or n real numbers of any type. There is at least one point, all are
/// finite, and an `int` can count them. Errors name the file.
Points read_points(const std::string& path);

/// Finds out before the work whether the file can be written. These three skip an empty path.
void plan_npy(const std::string& path);
void save_npy(const std::string& path, const ossicle::Matrix<double>& numbers);
void save_npy(const std::string& path, const ossicle::Vector<ossicle::Index>& numbers);

}  // namespace samples
