#include "mask.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <queue>
#include <stdexcept>

#include <ossicle/npy.hpp>

#include "common/files.hpp"
#include "common/image.hpp"
#include "common/values.hpp"

namespace flow {
namespace {

/// `is_solid` takes a place in the file, whose rows run downwards.
template <class Test>
Mask turned_up(const std::array<std::size_t, 3>& extents, const Test& is_solid) {
  const auto [columns, rows, planes] = extents;
  Mask mask{extents, std::vector<std::uint8_t>(columns * rows * planes)};
  std::size_t lowest = rows, highest = 0;
  for (std::size_t line = 0; line < rows * planes; ++line) {
    const std::size_t y = line % rows, first = (line - y + rows - 1 - y) * columns;
    bool any = false;
    for (std::size_t x = 0; x < columns; ++x) {
      if (!is_solid(first + x)) continue;
      mask.solid[line * columns + x] = 1;
      any = true;
    }
    if (!any) continue;
    lowest = std::min(lowest, y);
    highest = std::max(highest, y);
    mask.height = highest - lowest + 1;
    ++mask.frontal_area;
  }
  return mask;
}

Mask from_picture(const std::string& path, Solid solid) {
  const samples::Image image = samples::read_image(path);
  const auto pixels = image.pixels.read();
  const auto is_label = [](const ossicle::ushort3& pixel) {
    return std::max({pixel.x, pixel.y, pixel.z}) <= 1;
  };
  const bool has_labels =
      image.white > 1 && std::ranges::all_of(pixels, is_label) &&
      std::ranges::any_of(pixels, [](const auto& pixel) { return pixel.x == 1; });
  return turned_up({image.pixels.columns(), image.pixels.rows(), 1}, [&](std::size_t i) {
    if (has_labels) return pixels[i].x == 1;
    // A strong colour stands out from white and from black.
    const auto [least, most] = std::minmax({pixels[i].x, pixels[i].y, pixels[i].z});
    return (image.alpha.empty() || image.alpha[i] >= 128) &&
           (solid == Solid::dark ? 2 * least < image.white : 2 * most > image.white);
  });
}

Mask from_array(const std::string& path) {
  samples::outputs().protect(path);
  const ossicle::NpyFile file(path);
  const std::vector<std::size_t>& shape = file.shape();
  if (shape.size() != 2 && shape.size() != 3) {
    throw std::runtime_error(path + ": a mask has the axes (y, x) or (z, y, x), but this has " +
                             std::to_string(shape.size()));
  }
  const ossicle::Vector<float> cells =
      shape.size() == 2
          ? ossicle::Vector<float>(file.read<ossicle::Matrix<float>>({.convert = true}))
          : ossicle::Vector<float>(file.read<ossicle::Volume<float>>({.convert = true}));
  const auto values = cells.read();
  return turned_up({shape.back(), shape[shape.size() - 2], shape.size() == 3 ? shape[0] : 1},
                   [&](std::size_t i) {
                     if (values[i] >= 0 && values[i] == std::floor(values[i])) return values[i] > 0;
                     throw std::runtime_error(
                         path + ": it has the value " + samples::values::show(values[i]) +
                         ", which is neither fluid nor solid; save a comparison, such as a > 0.5");
                   });
}

/// Whether fluid cells that share faces lead from the first column to the last.
bool has_a_way_through(const Mask& mask) {
  std::vector<std::uint8_t> closed = mask.solid;
  std::queue<std::size_t> front;
  const auto enter = [&](std::size_t cell) {
    if (std::exchange(closed[cell], 1) == 0) front.push(cell);
  };
  const std::size_t columns = mask.extents[0];
  for (std::size_t cell = 0; cell < closed.size(); cell += columns) enter(cell);
  for (; !front.empty(); front.pop()) {
    const std::size_t cell = front.front();
    if (cell % columns == columns - 1) return true;
    std::size_t stride = 1;
    for (const std::size_t extent : mask.extents) {
      const std::size_t place = cell / stride % extent;
      if (place > 0) enter(cell - stride);
      if (place + 1 < extent) enter(cell + stride);
      stride *= extent;
    }
  }
  return false;
}

}  // namespace

Mask read_mask(const std::string& path, Solid solid) {
  const bool is_array = std::filesystem::path(path).extension() == ".npy";
  Mask mask = is_array ? from_array(path) : from_picture(path, solid);
  const auto refuse = [&](const char* why) {
    throw std::runtime_error(path + ": " + why +
                             (is_array ? ". Cells other than 0 are solid"
                              : solid == Solid::dark
                                  ? ". If the obstacles are light, give --solid light"
                                  : ". If the obstacles are dark, give --solid dark"));
  };
  if (std::min(mask.extents[0], mask.extents[1]) < 5) {
    throw std::runtime_error(path + ": a mask needs at least 5 rows and columns" +
                             (is_array ? "; its axes are (y, x) or (z, y, x)" : ""));
  }
  if (mask.height == 0) refuse("it has no obstacle");
  if (!has_a_way_through(mask)) refuse("the stream has no way from the left to the right");
  return mask;
}

}  // namespace flow
