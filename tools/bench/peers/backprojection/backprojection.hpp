#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "peers/peer.hpp"

// Every contender adds a bilinear sample of each projection to each voxel of a zeroed cube.
namespace bench::backprojection {

/// A tilted scan of square projections, as wide as the cube. Reads outside them give zero.
struct Scan {
  static constexpr std::size_t projections = 64;

  Scan(Data& data, std::size_t width);

  std::size_t voxels() const { return side * side * side; }
  /// With one zero before and two after each row and column, which spares a peer all tests.
  std::vector<float> padded() const;

  std::size_t side;
  /// One projection after another.
  std::vector<float> pixels;
  /// For each projection, the factors of x, y, z and 1 in the column, and then those in the row.
  std::vector<std::array<float, 4>> maps;
};
using SharedScan = std::shared_ptr<const Scan>;

/// A plain loop in double.
std::vector<float> reference(const Scan& scan);

/// 16 projections a launch, from an image array or else interpolated by hand.
Trial handwritten(const std::shared_ptr<opencl::Device>& device, Data& data, const Scan& scan,
                  bool textures);
Trial openmp(const SharedScan& scan);

}  // namespace bench::backprojection
