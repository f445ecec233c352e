#include "output.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "common/files.hpp"
#include "common/image.hpp"
#include "lattice.hpp"

namespace flow {
namespace {

using ossicle::float4;
using ossicle::uchar;
using ossicle::uchar3;

// Small grids are enlarged to about this many pixels across.
constexpr std::size_t least_width = 512;

Material material_of(const float4& cell) {
  return cell.x == 0 ? static_cast<Material>(static_cast<int>(-cell.w)) : Material::fluid;
}

uchar3 glow(double share) {
  const double place = 4 * std::clamp(share, 0.0, 1.0);
  const int below = std::min(static_cast<int>(place), 3);
  const auto mix = [&](int k) {
    return static_cast<uchar>(
        std::lerp(glow_colours[below][k], glow_colours[below + 1][k], place - below));
  };
  return {mix(0), mix(1), mix(2)};
}

void append_big_endian(std::string& bytes, float number) {
  const auto bits = std::bit_cast<std::uint32_t>(number);
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(bits >> shift);
}

void encode_vtk(const Snapshot& snapshot, const ossicle::Outputs::Sink& sink) {
  const auto [columns, rows, planes] = snapshot.extents;
  std::string piece =
      "# vtk DataFile Version 3.0\nLattice Boltzmann flow, in cells and steps\nBINARY\n"
      "DATASET STRUCTURED_POINTS\nDIMENSIONS " +
      std::to_string(columns) + ' ' + std::to_string(rows) + ' ' + std::to_string(planes) +
      "\nORIGIN 0 0 0\nSPACING 1 1 1\nPOINT_DATA " + std::to_string(snapshot.moments.size()) + '\n';
  const auto flush = [&] {
    sink(std::as_bytes(std::span(piece)));
    piece.clear();
  };
  const auto write_array = [&](const std::string& heading, const auto& append) {
    piece += heading + '\n';
    for (const float4& cell : snapshot.moments) {
      append(piece, cell);
      if (piece.size() >= 1 << 16) flush();
    }
    piece += '\n';
  };
  write_array("SCALARS density float\nLOOKUP_TABLE default",
              [](std::string& bytes, const float4& cell) { append_big_endian(bytes, cell.x); });
  write_array("VECTORS velocity float", [&](std::string& bytes, const float4& cell) {
    for (std::size_t k = 0; k < 3; ++k) append_big_endian(bytes, snapshot.velocity(cell)[k]);
  });
  write_array(
      "FIELD more 1\nmaterial 1 " + std::to_string(snapshot.moments.size()) + " unsigned_char",
      [](std::string& bytes, const float4& cell) {
        bytes += static_cast<char>(material_of(cell));
      });
  flush();
}

}  // namespace

void write_picture(const std::string& path, const Snapshot& snapshot, double fastest) {
  const auto [columns, rows, planes] = snapshot.extents;
  const std::size_t zoom = (least_width + columns - 1) / columns;
  std::vector<uchar3> pixels(rows * zoom * columns * zoom);
  uchar3* pixel = pixels.data();
  for (std::size_t down = 0; down < rows * zoom; ++down) {
    for (std::size_t x = 0; x < columns; ++x) {
      const float4& cell = snapshot.at(x, rows - 1 - down / zoom, planes / 2);
      const auto [u, v, w] = snapshot.velocity(cell);
      const bool is_fluid = material_of(cell) == Material::fluid;
      pixel = std::fill_n(pixel, zoom,
                          is_fluid ? glow(std::hypot(u, v, w) / fastest) : uchar3{128, 128, 128});
    }
  }
  samples::write_png(path, ossicle::Matrix<uchar3>(rows * zoom, columns * zoom, std::move(pixels)));
}

void plan_vtk(const std::string& path) { samples::outputs().plan(path, {"a VTK file", {".vtk"}}); }

void write_vtk(const std::string& path, const Snapshot& snapshot) {
  samples::outputs().write(path, [&](const auto& sink) { encode_vtk(snapshot, sink); });
}

}  // namespace flow
