#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace laminography {

enum class AngleUnit : std::uint8_t { unknown, degrees, radians };

/// Angles as a file or the command line has them.
struct AngleList {
  /// What to call them in a message.
  std::string origin;
  std::vector<double> values;
  AngleUnit unit = AngleUnit::unknown;
  /// The user gave the unit, and no file's label.
  bool is_sure = false;
  /// A label that stands for neither unit.
  std::string odd_unit = {};
};

/// Numbers between commas, or else the name of a text or .npy file.
AngleList read_angles(const std::string& text);

/// The angle of each projection in degrees, and its weight, which is 1 on average.
struct Angles {
  std::vector<double> degrees, weights;

  /// Projection n is at `overall` n / `count`, and all weigh the same.
  static Angles even(double overall, std::size_t count);
  /// Each weighs as much as the part of the turn that is nearer to it than to any other. Throws
  /// unless there are `count`, in a unit that is known or cannot be mistaken.
  static Angles listed(const AngleList& list, std::size_t count);
};

}  // namespace laminography
