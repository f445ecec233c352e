#include "scan.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <stdexcept>

#include "common/command_line.hpp"
#include "hdf5_scan.hpp"
#include "tiff_pages.hpp"

namespace laminography {
namespace {

using ossicle::Matrix;
using samples::values::show;

bool is_hdf5(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  // A block of the user's own may come first.
  for (std::streamoff place = 0; file; place = std::max<std::streamoff>(2 * place, 512)) {
    std::string signature(8, 0);
    file.seekg(place).read(signature.data(), 8);
    if (signature == "\x89HDF\r\n\x1a\n") return true;
    if (place == 0 && (signature.starts_with("II") || signature.starts_with("MM"))) break;
  }
  return false;
}

Recording read_hdf5([[maybe_unused]] const std::string& path,
                    [[maybe_unused]] const std::string& entry, [[maybe_unused]] Part wanted) {
#ifdef LAMINOGRAPHY_HAS_HDF5
  return read_hdf5_scan(path, entry, wanted);
#else
  throw std::runtime_error("cannot read " + path + ": this program was built without libhdf5");
#endif
}

/// What --flat or --dark names. Its TIFF files are added to `taken`.
Pictures field_pictures(const std::string& path, const std::string& entry,
                        Pictures Recording::*kind, Files& taken) {
  if (!is_hdf5(path)) {
    const Files files = find_series(path, Spacing::any);
    taken.insert(taken.end(), files.begin(), files.end());
    return tiff_pages(files);
  }
  // A file of nothing but flats may have them in the place of the projections.
  const Recording recording = read_hdf5(path, entry, Part::fields);
  const bool is_scan = !recording.flats.empty() || !recording.darks.empty();
  const Pictures& pictures = is_scan ? recording.*kind : recording.projections;
  if (!pictures.empty()) return pictures;
  throw std::runtime_error(path + " has no " + (kind == &Recording::flats ? "flats" : "darks"));
}

Recording read_recording(const Options& options) {
  Files taken;
  Pictures flats, darks;
  if (!options.flat.empty())
    flats = field_pictures(options.flat, options.entry, &Recording::flats, taken);
  if (!options.dark.empty())
    darks = field_pictures(options.dark, options.entry, &Recording::darks, taken);
  Recording recording;
  if (is_hdf5(options.input)) {
    recording =
        read_hdf5(options.input, options.entry, options.has_angles() ? Part::pictures : Part::all);
    if (recording.projections.empty())
      throw std::runtime_error(options.input + " has no projections");
    samples::require(
        recording.angles || options.has_angles(),
        options.input + " has no angles; give --angles, --angle-range or --overall-angle");
  } else {
    samples::require(options.entry.empty() || is_hdf5(options.flat) || is_hdf5(options.dark),
                     "--entry is for HDF5 files");
    const Spacing spacing = options.uneven ? Spacing::any : Spacing::even;
    recording.projections = tiff_pages(find_series(options.input, spacing, taken, options.output));
  }
  if (!flats.empty()) recording.flats = std::move(flats);
  if (!darks.empty()) recording.darks = std::move(darks);
  samples::require(options.dark.empty() || !recording.flats.empty(), "--dark needs --flat");
  return recording;
}

std::vector<float> read_field(const Pictures& pictures, Scan& scan) {
  const Picture& projection = scan.input.first();
  if (pictures.empty()) return std::vector<float>(projection.rows * projection.columns);
  if (pictures[0].size() != projection.size()) {
    throw std::runtime_error(pictures[0].path + " is " + pictures[0].size() +
                             " pixels, but the projections are " + projection.size());
  }
  const Input field(pictures);
  const Matrix<float> mean = average(field.pictures());
  scan.mended_in_fields += field.mended();
  return {mean.begin(), mean.end()};
}

double mean_of(const std::vector<float>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void expect_brighter_flat(const Fields& fields, const Options& options) {
  const double flat = mean_of(fields.flat), dark = mean_of(fields.dark);
  if (flat > dark) return;
  throw std::runtime_error("the flat, with a mean of " + show(flat) +
                           ", is no brighter than the dark, with " + show(dark) +
                           (options.flat.empty() ? ". Give --flat and --dark, or --line-integrals"
                                                 : ". Are --flat and --dark swapped?"));
}

/// Why a picture looks like a detector's counts, or nothing. A line integral is small, and least
/// where the beam misses the sample.
const char* sign_of_counts(const Picture& picture) {
  std::vector<float> values(picture.rows * picture.columns), sides;
  picture.read({0, picture.rows}, values.data());
  for (std::size_t first = 0; first < values.size(); first += picture.columns) {
    sides.insert(sides.end(), {values[first], values[first + picture.columns - 1]});
  }
  for (auto* list : {&values, &sides})
    std::erase_if(*list, [](float v) { return !std::isfinite(v); });
  const double mean = mean_of(values);
  if (mean >= 1 && std::ranges::all_of(values, [](float v) { return v == std::floor(v); })) {
    return "holds only whole numbers";
  }
  const double side = mean_of(sides);
  if (side > 20) return "is above 20 at its sides";
  return side > mean && std::abs(side - 1) < 0.3
             ? "is near 1 at its sides and darker inside, like a transmission"
             : nullptr;
}

void refuse_counts(const Recording& recording) {
  const Picture& first = recording.projections[0];
  const char* const sign = recording.darks.empty() ? sign_of_counts(first) : "comes with darks";
  if (sign == nullptr) return;
  throw std::runtime_error(
      first.path + " seems to have raw counts, since " + first.name + ' ' + sign +
      ", but there are no flats to turn them into absorption. Give --flat, or --line-integrals if "
      "that has been done");
}

}  // namespace

Scan open_scan(const Options& options) {
  const Recording recording = read_recording(options);
  Scan scan{Input(recording.projections), recording.angles};
  if (options.line_integrals) return scan;
  if (recording.flats.empty()) {
    if (options.method.filter.kind != Filter::Kind::none) refuse_counts(recording);
    return scan;
  }
  Fields given{read_field(recording.flats, scan), read_field(recording.darks, scan)};
  expect_brighter_flat(given, options);
  const auto& [flat, dark] = scan.input.correct_with(std::move(given));
  const Picture& picture = scan.input.first();
  scan.flat = Matrix<float>(picture.rows, picture.columns, flat.begin(), flat.end());
  scan.dark = Matrix<float>(picture.rows, picture.columns, dark.begin(), dark.end());
  return scan;
}

}  // namespace laminography
