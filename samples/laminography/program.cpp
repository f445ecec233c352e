#include "program.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include <ossicle/context.hpp>

#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "options.hpp"
#include "phantom.hpp"
#include "preview.hpp"
#include "tiff_input.hpp"
#include "tiff_output.hpp"

namespace laminography {
namespace {

using namespace ossicle;
using samples::require;

// Finds out before the work whether each result can be written, and would harm no other file.
void check_outputs(const Options& options, const Files& inputs) {
  Files taken;
  for (const std::string& path : {options.output, options.preview, options.saved_phantom}) {
    if (path.empty()) continue;
    require(!is_among(path, inputs), "will not overwrite the input " + path);
    const samples::Replacement trial(path);
    const std::string place = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    require(std::ranges::count(taken, place) == 0, "two results would be written to " + path);
    taken.push_back(place);
  }
}

Matrix<float> read_field(const Files& files, const Projections& projections) {
  if (files.empty()) return {projections.rows, projections.columns, 0.0f};
  const Projections pictures = open_tiffs(files);
  if (pictures.rows != projections.rows || pictures.columns != projections.columns) {
    throw std::runtime_error(files[0] + " is " + std::to_string(pictures.columns) + " x " +
                             std::to_string(pictures.rows) + " pixels, but the projections are " +
                             std::to_string(projections.columns) + " x " +
                             std::to_string(projections.rows));
  }
  return average(pictures);
}

// Also puts the flat and dark field into the options' method.
Projections open_input(Options& options) {
  const Files flats = options.flat.empty() ? Files() : find_series(options.flat);
  const Files darks = options.dark.empty() ? Files() : find_series(options.dark);
  Files fields = flats;
  fields.insert(fields.end(), darks.begin(), darks.end());
  const Files files = find_series(options.input, fields, options.output);
  check_outputs(options, fields);
  check_outputs(options, files);

  Projections projections = open_tiffs(files);
  if (!flats.empty()) {
    options.method.flat = read_field(flats, projections);
    options.method.dark = read_field(darks, projections);
  }
  return projections;
}

Projections scan_phantom(const Options& options) {
  check_outputs(options, {});
  const auto [columns, rows] = options.phantom_size.detector;
  Projections projections = phantom(options.grid(rows, columns).geometry, options.phantom_size);
  if (options.saved_phantom.empty()) return projections;
  TiffOutput file(options.saved_phantom, projections.count, rows, columns);
  for (std::size_t n = 0; n < projections.count; ++n) {
    file.append(projections[n].read(), "projection " + std::to_string(n));
  }
  file.commit();
  return projections;
}

std::string plane_name(const Grid& grid, std::size_t plane) {
  return std::string(name_of(grid.sweep)) + ' ' + samples::values::show(grid.planes[plane]);
}

// The plane for the preview: a volume's middle one, or a sweep's sharpest.
struct Shown {
  Matrix<float> values;
  std::size_t plane = 0;
  double sharpness = 0;

  void consider(const Grid& grid, std::size_t candidate, std::span<const float> voxels) {
    if (grid.sweep == Sweep::none && candidate != grid.planes.count / 2) return;
    Matrix<float> copy(grid.y.count, grid.x.count, voxels.begin(), voxels.end());
    const double own = grid.sweep == Sweep::none ? 0 : laminography::sharpness(copy);
    if (values.empty() || own > sharpness) *this = {std::move(copy), candidate, own};
  }
};

}  // namespace

void program(int argc, char** argv) {
  Options options(argc, argv);
  const Context::Scope use(options.memory > 0 ? Context("", {.max_memory = options.memory << 20})
                                              : Context::current());
  const Projections projections =
      options.input.empty() ? scan_phantom(options) : open_input(options);
  const Grid grid = options.grid(projections.rows, projections.columns);
  const std::size_t planes = grid.planes.count, plane_size = grid.x.count * grid.y.count;
  const std::size_t thickness = planes_at_once(grid), slabs = (planes + thickness - 1) / thickness;
  std::printf("%zu projections of %zu x %zu into %zu x %zu x %zu voxels, in %zu slab%s\n",
              projections.count, projections.columns, projections.rows, grid.x.count, grid.y.count,
              planes, slabs, slabs == 1 ? "" : "s");

  TiffOutput file(options.output, planes, grid.y.count, grid.x.count);
  Shown shown;
  samples::Progress progress(slabs == 1 ? "projections" : "projections of all slabs",
                             slabs * projections.count, "updates",
                             static_cast<double>(planes * plane_size) / static_cast<double>(slabs));
  for (std::size_t first = 0; first < planes; first += thickness) {
    const Volume<float> slab = reconstruct(projections, options.method,
                                           grid.slab(first, std::min(thickness, planes - first)),
                                           [&](std::size_t count) { progress.advance(count); });
    if (first + thickness >= planes) {
      progress.erase();
      std::printf("reconstructed in %.2f s, %s\n", progress.seconds(), progress.rate().c_str());
    }
    for (std::size_t plane = 0; plane < slab.planes(); ++plane) {
      const auto voxels = slab.read().subspan(plane * plane_size, plane_size);
      file.append(voxels, plane_name(grid, first + plane));
      shown.consider(grid, first + plane, voxels);
    }
  }
  file.commit();
  std::printf("wrote %s\n", options.output.c_str());

  if (grid.sweep != Sweep::none) {
    const bool at_end = shown.plane == 0 || shown.plane == planes - 1;
    std::printf("sharpest: %s%s\n", plane_name(grid, shown.plane).c_str(),
                at_end ? ", at the end of the range" : "");
  }
  write_preview(options.preview, shown.values);
  std::printf("wrote %s, page %zu: %s\n", options.preview.c_str(), shown.plane + 1,
              plane_name(grid, shown.plane).c_str());
}

}  // namespace laminography
