#pragma once

#include <cstddef>
#include <optional>

#include "input.hpp"
#include "options.hpp"

namespace laminography {

/// The projections in the files that the options name, checked against each other.
struct Scan {
  Input input;
  /// If the files have them.
  std::optional<AngleList> angles;
  /// Both empty if the projections need no correction.
  ossicle::Matrix<float> flat = {}, dark = {};
  std::size_t mended_in_fields = 0;
};

Scan open_scan(const Options& options);

}  // namespace laminography
