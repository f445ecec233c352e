#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "geometry.hpp"
#include "phantom.hpp"
#include "reconstruct.hpp"

namespace laminography {

/// The command line, checked as far as it can be without the files.
class Options {
 public:
  Options(int argc, char** argv);

  /// Fills in the defaults that depend on the detector.
  Grid grid(std::size_t rows, std::size_t columns) const;

  /// Without an input, the phantom is scanned.
  std::string input, flat, dark;
  /// Whether the numbers in the projections' names may have gaps.
  bool uneven = false;
  std::string output = "volume.tif", preview, saved_phantom;
  PhantomSize phantom_size;
  /// MiB for each device; 0 for all that it has.
  std::size_t memory = 0;
  /// Without its flat and dark.
  Method method;

 private:
  void check_geometry() const;

  Grid grid_;
  std::optional<std::array<double, 2>> axis_;
  std::vector<double> x_, y_, z_, range_;
};

}  // namespace laminography
