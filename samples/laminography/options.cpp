#include "options.hpp"

#include <cmath>
#include <filesystem>

#include "common/command_line.hpp"

namespace laminography {
namespace {

using samples::require;

// Not far beyond it, floats no longer tell pixels apart.
constexpr double farthest = 1e6;

void require_near(const std::string& option, const std::vector<double>& values) {
  for (const double value : values) {
    require(std::abs(value) <= farthest, option + " must lie within a million of 0");
  }
}

void require_tilts(const std::string& option, const std::vector<double>& tilts) {
  for (const double tilt : tilts) {
    require(tilt > 0 && tilt < 180, option + " must lie between 0 and 180 degrees; 90 is CT");
  }
}

Range to_range(const std::string& option, const std::vector<double>& given, std::size_t otherwise) {
  if (given.empty()) return Range::centred(otherwise);
  require(given.size() == 2 || given.size() == 3, option + " needs FIRST,LAST or FIRST,LAST,STEP");
  require_near(option, given);
  const double step = given.size() == 3 ? given[2] : 1;
  require(step != 0, option + " needs a STEP other than 0");
  const double steps = (given[1] - given[0]) / step;
  require(steps >= 0, option + " never gets from FIRST to LAST with its STEP");
  require(steps < farthest, option + " has more than a million values");
  return {given[0], step, static_cast<std::size_t>(steps + 1e-6) + 1};
}

}  // namespace

Options::Options(int argc, char** argv) {
  bool phantom = false;
  Geometry& geometry = grid_.geometry;
  Filter& filter = method.filter;
  // clang-format off
  samples::parse(argc, argv,
    "Reconstructs a volume from parallel-beam projections about a tilted axis.\n"
    "Lengths are detector pixels and angles degrees. To try it: --phantom --tilt 60",
    {{"--input PATH", input, "an HDF5 scan, a TIFF file, a folder of numbered ones, or 'a/p*.tif'"},
     {"--entry NAME", entry, "which scan of an HDF5 file that has several"},
     {"--uneven", uneven, "take the projections' files although their numbers jump or repeat"},
     {"--flat PATH", flat, "pictures without the sample, for -ln of the transmission"},
     {"--dark PATH", dark, "pictures without the beam"},
     {"--line-integrals", line_integrals, "the projections are no raw counts, and need no flats"},
     {"--rings WIDTH", method.rings, "remove rings that are up to this many pixels wide", 0},
     {"--output FILE", output, "the TIFF file to write"},
     {"--preview FILE", preview, "a PNG of one plane (default: beside the output)"},
     {"--axis X,Y", axis_, "column and row that the origin projects to (default: the centre)"},
     {"--tilt", geometry.tilt, "between the axis and the beam; 90 is ordinary CT"},
     {"--roll", geometry.roll, "of the axis about the beam"},
     {"--overall-angle", overall_angle_, "even steps from 0, and short of this end (default: 360)"},
     {"--angle-range FIRST,LAST", angle_range_, "even steps, with both ends included"},
     {"--angles LIST", angles_, "one for each projection: between commas, or in a text or .npy file"},
     {"--angle-unit", angle_unit_, "of a list or an HDF5 file", {"auto", "degrees", "radians"}},
     {"--x-region FIRST,LAST[,STEP]", x_, "voxel centres (default: the detector's width about 0)"},
     {"--y-region FIRST,LAST[,STEP]", y_, "likewise"},
     {"--z-region FIRST,LAST[,STEP]", z_, "likewise, with the detector's height"},
     {"--sweep", grid_.sweep, "one plane for each value, and which is sharpest",
      {"none", "z", "axis", "tilt", "roll"}},
     {"--range FIRST,LAST[,STEP]", range_, "the swept values"},
     {"--slice Z", grid_.slice, "the z of a sweep of axis, tilt or roll"},
     {"--filter", filter.kind, "for each row", {"ram-lak", "hamming", "butterworth", "none"}},
     {"--cutoff", filter.cutoff, "Butterworth's, as a share of the Nyquist frequency"},
     {"--order", filter.order, "Butterworth's"},
     {"--outside", method.outside, "what lies beyond the detector", {"zero", "edge"}},
     {"--interpolation", method.interpolation, "textures have 8 fractional bits, and suit GPUs",
      {"auto", "texture", "exact"}},
     {"--burst", method.burst, "projections a launch, up to 128; 0 chooses", 0},
     {"--memory MIB", memory, "the most to use on each device; 0 for all", 0},
     {"--phantom", phantom, "in place of --input, scan some balls with the given geometry"},
     {"--detector W,H", phantom_size.detector, "the phantom's columns and rows"},
     {"--projections", phantom_size.projections, "the phantom's (default: 200)"},
     {"--save-phantom FILE", saved_phantom, "also write its projections as a TIFF file"}});
  // clang-format on

  require(phantom == input.empty(), "give either --input or --phantom");
  require(phantom || (phantom_size == PhantomSize() && saved_phantom.empty()),
          "--detector, --projections and --save-phantom are for --phantom");
  require_near("--detector", {phantom_size.detector.begin(), phantom_size.detector.end()});
  require(!phantom || (flat.empty() && entry.empty()), "--flat and --entry are for --input");
  require(!phantom || dark.empty(), "--dark needs --flat");
  require(!line_integrals || (flat.empty() && dark.empty()),
          "--line-integrals need no --flat or --dark");
  require(method.rings <= 32, "--rings must be at most 32");
  require(filter.kind == Filter::Kind::butterworth || filter == Filter{filter.kind},
          "--cutoff and --order are for --filter butterworth");
  require(filter.cutoff >= 0.02 && filter.cutoff <= 1, "--cutoff must be from 0.02 to 1");
  require(method.burst <= 128, "--burst must be at most 128");
  require(memory < std::size_t{1} << 40, "--memory counts MiB, not bytes");
  check_geometry();
  if (preview.empty()) preview = std::filesystem::path(output).replace_extension(".png");
}

void Options::check_geometry() const {
  if (axis_) require_near("--axis", {axis_->begin(), axis_->end()});
  require_tilts("--tilt", {grid_.geometry.tilt});
  require_near("--roll", {grid_.geometry.roll});
  require_near("--overall-angle", {overall_angle_.value_or(0)});
  require(overall_angle_ != 0, "--overall-angle must not be 0");
  require((overall_angle_ ? 1 : 0) + (angle_range_ ? 1 : 0) + (angles_.empty() ? 0 : 1) < 2,
          "give only one of --overall-angle, --angle-range and --angles");
  require_near("--slice", {grid_.slice});
  require(!grid_.is_volume() || grid_.slice == 0,
          "--slice is for a sweep of axis, tilt or roll; for one plane give --z-region Z,Z");
  if (grid_.sweep == Sweep::none) {
    require(range_.empty(), "--range needs --sweep");
  } else {
    require(!range_.empty(), "--sweep needs --range FIRST,LAST[,STEP]");
    require(z_.empty(), "a sweep takes no --z-region: give --slice, or for z only --range");
  }
  const Range planes = grid(1, 1).planes;  // checks all ranges
  if (grid_.sweep == Sweep::tilt) require_tilts("--range", {planes[0], planes[planes.count - 1]});
}

Angles Options::listed(AngleList list, std::size_t count) const {
  if (angle_unit_ != AngleUnit::unknown) {
    list.unit = angle_unit_;
    list.is_sure = true;
  }
  return Angles::listed(list, count);
}

Angles Options::angles(std::size_t count, std::optional<AngleList> recorded) const {
  if (!angles_.empty()) return listed(read_angles(angles_), count);
  if (recorded && !has_angles()) return listed(std::move(*recorded), count);
  require(angle_unit_ != AngleUnit::radians,
          "--angle-unit is for --angles, or those of an HDF5 file");
  if (!angle_range_) return Angles::even(overall_angle_.value_or(360), count);
  const auto [first, last] = *angle_range_;
  AngleList list{"--angle-range", {first}, AngleUnit::degrees, true};
  for (std::size_t n = 1; n < count; ++n) {
    list.values.push_back(
        std::lerp(first, last, static_cast<double>(n) / static_cast<double>(count - 1)));
  }
  return listed(std::move(list), count);
}

Angles Options::phantom_angles() const {
  if (angles_.empty()) return angles(phantom_size.projections.value_or(200), std::nullopt);
  const AngleList list = read_angles(angles_);
  return listed(list,
                phantom_size.projections.value_or(std::max<std::size_t>(list.values.size(), 1)));
}

Grid Options::grid(std::size_t rows, std::size_t columns) const {
  Grid result = grid_;
  result.geometry.axis_column = axis_ ? (*axis_)[0] : static_cast<double>(columns) / 2;
  result.geometry.axis_row = axis_ ? (*axis_)[1] : static_cast<double>(rows) / 2;
  result.x = to_range("--x-region", x_, columns);
  result.y = to_range("--y-region", y_, columns);
  result.planes =
      range_.empty() ? to_range("--z-region", z_, rows) : to_range("--range", range_, 1);
  return result;
}

}  // namespace laminography
