#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <ossicle/source.hpp>

namespace flow {

struct Lattice {
  struct Direction {
    std::array<int, 3> velocity;
    double weight;
  };

  const char* name;
  int rank;
  /// For the velocities of squared length 0 to 3. Those of weight 0 are left out.
  std::array<double, 4> weights;

  /// In an order in which the reverse list has the opposite of each.
  std::vector<Direction> directions() const;
};

inline constexpr Lattice d2q9{"D2Q9", 2, {4. / 9, 1. / 9, 1. / 36, 0}};
inline constexpr Lattice d3q19{"D3Q19", 3, {1. / 3, 1. / 18, 1. / 36, 0}};
inline constexpr Lattice d3q27{"D3Q27", 3, {8. / 27, 2. / 27, 1. / 54, 1. / 216}};

/// `moving` is a lid or an inflow. `unused` cells act as walls.
enum class Material : std::uint8_t { unused, fluid, wall, moving, outflow, obstacle };

/// Defines FLUID, WALL and so on.
ossicle::Source with_materials(ossicle::Source source);

/// lattice_boltzmann.cl for a lattice, in `float` or `double`. See `Physics` for `profiled`.
ossicle::Source source_for(const Lattice& lattice, bool doubles, bool profiled);

}  // namespace flow
