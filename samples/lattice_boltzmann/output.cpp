#include "output.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <system_error>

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
  constexpr double colours[][3] = {
      {0, 0, 20}, {70, 20, 120}, {190, 50, 90}, {250, 150, 30}, {255, 255, 220}};
  const double place = 4 * std::clamp(share, 0.0, 1.0);
  const int below = std::min(static_cast<int>(place), 3);
  const auto mix = [&](int k) {
    return static_cast<uchar>(std::lerp(colours[below][k], colours[below + 1][k], place - below));
  };
  return {mix(0), mix(1), mix(2)};
}

void append_big_endian(std::string& bytes, float number) {
  const auto bits = std::bit_cast<std::uint32_t>(number);
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(bits >> shift);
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

void write_vtk(const std::string& path, const Snapshot& snapshot) {
  const auto [columns, rows, planes] = snapshot.extents;
  std::ofstream file(path, std::ios::binary);
  file << "# vtk DataFile Version 3.0\nLattice Boltzmann flow, in cells and steps\nBINARY\n"
       << "DATASET STRUCTURED_POINTS\nDIMENSIONS " << columns << ' ' << rows << ' ' << planes
       << "\nORIGIN 0 0 0\nSPACING 1 1 1\nPOINT_DATA " << snapshot.moments.size() << '\n';
  const auto write_array = [&](const std::string& heading, const auto& append) {
    file << heading << '\n';
    for (std::size_t first = 0; first < snapshot.moments.size(); first += columns) {
      std::string row;
      for (const float4& cell : snapshot.moments.subspan(first, columns)) append(row, cell);
      file << row;
    }
    file << '\n';
  };
  write_array("SCALARS density float\nLOOKUP_TABLE default",
              [](std::string& row, const float4& cell) { append_big_endian(row, cell.x); });
  write_array("VECTORS velocity float", [&](std::string& row, const float4& cell) {
    for (std::size_t k = 0; k < 3; ++k) append_big_endian(row, snapshot.velocity(cell)[k]);
  });
  write_array(
      "FIELD more 1\nmaterial 1 " + std::to_string(snapshot.moments.size()) + " unsigned_char",
      [](std::string& row, const float4& cell) { row += static_cast<char>(material_of(cell)); });
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace flow
