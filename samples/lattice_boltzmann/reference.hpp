#pragma once

#include <string>
#include <vector>

#include "output.hpp"

namespace flow {

/// A velocity on a centre line of the unit cavity, over the lid's.
struct Measurement {
  /// u on x = 0.5 at y = `position`; otherwise v on y = 0.5 at x = `position`.
  bool vertical;
  double position;
  double velocity;
};

/// The rows for one Reynolds number, from a table with the columns `re`, `line`, `position` and
/// `velocity`. Throws if there are none, or naming the line that it cannot read.
std::vector<Measurement> read_reference(const std::string& path, double reynolds);

/// What the cavity has in the place of a measurement. In 3D that is in the middle plane.
double measure(const Snapshot& cavity, double lid_speed, const Measurement& place);

}  // namespace flow
