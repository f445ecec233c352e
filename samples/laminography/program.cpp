#include "program.hpp"

#include <algorithm>
#include <cstdio>
#include <optional>

#include <ossicle/context.hpp>

#include "common/image.hpp"
#include "common/progress.hpp"
#include "common/values.hpp"
#include "options.hpp"
#include "phantom.hpp"
#include "preview.hpp"
#include "scan.hpp"
#include "tiff_output.hpp"

namespace laminography {
namespace {

using namespace ossicle;

Projections scan_phantom(const Options& options, const Angles& angles) {
  const auto [columns, rows] = options.phantom_size.detector;
  Projections projections =
      phantom(options.grid(rows, columns).geometry, angles.degrees, rows, columns);
  if (options.saved_phantom.empty()) return projections;
  plan_tiff(options.saved_phantom);
  TiffOutput file(options.saved_phantom, projections.count, rows, columns);
  for (std::size_t n = 0; n < projections.count; ++n) {
    file.append(projections[n].read(), "projection " + std::to_string(n));
  }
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
  plan_tiff(options.output);
  samples::plan_png(options.preview);
  const auto scan = options.input.empty() ? std::nullopt : std::optional(open_scan(options));
  const Angles angles =
      scan ? options.angles(scan->input.pictures().count, scan->angles) : options.phantom_angles();
  const Projections projections = scan ? scan->input.pictures() : scan_phantom(options, angles);
  if (scan) {
    options.method.flat = scan->flat;
    options.method.dark = scan->dark;
  }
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
    const Volume<float> slab = reconstruct(projections, angles, options.method,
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
  if (const std::size_t mended = scan ? scan->input.mended() + scan->mended_in_fields : 0) {
    std::printf("mended %zu pixel%s without a usable value from the neighbours\n", mended,
                mended == 1 ? "" : "s");
  }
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
