#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "angles.hpp"
#include "geometry.hpp"
#include "reconstruct.hpp"

namespace laminography {

struct PhantomSize {
  /// Columns and rows.
  std::array<std::size_t, 2> detector{128, 128};
  std::optional<std::size_t> projections;

  bool operator==(const PhantomSize&) const = default;
};

/// The command line, checked as far as it can be without the files.
class Options {
 public:
  Options(int argc, char** argv);

  /// Fills in the defaults that depend on the detector.
  Grid grid(std::size_t rows, std::size_t columns) const;

  bool has_angles() const { return overall_angle_ || angle_range_ || !angles_.empty(); }
  /// Those that are given, else those that were `recorded`, else a full turn.
  Angles angles(std::size_t count, std::optional<AngleList> recorded) const;
  Angles phantom_angles() const;

  /// Without an input, the phantom is scanned.
  std::string input, entry, flat, dark;
  /// The user vouches that the projections need no correction.
  bool line_integrals = false;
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
  Angles listed(AngleList list, std::size_t count) const;

  Grid grid_;
  std::optional<double> overall_angle_;
  std::optional<std::array<double, 2>> angle_range_, axis_;
  std::string angles_;
  AngleUnit angle_unit_ = AngleUnit::unknown;
  std::vector<double> x_, y_, z_, range_;
};

}  // namespace laminography
