#pragma once

#include <array>
#include <cstddef>

#include "flow.hpp"

namespace flow {

/// A flow to compute. x runs along the lid or the stream, and y upwards.
struct Scene {
  enum Kind : std::uint8_t {
    cavity,    ///< a closed square or cube whose lid slides
    obstacle,  ///< a stream past a disc or a ball
    channel,   ///< a stream between two plates
    vortex,    ///< Taylor and Green's, which only decays
  };

  Kind kind;
  int rank;
  /// The fluid cells along y.
  std::size_t size;
  double reynolds;
  /// Of the lid, the stream or the vortex, in cells a step.
  double speed;

  /// The cells along x, y and z, walls included.
  std::array<std::size_t, 3> extents() const;
  /// The Reynolds number's: the obstacle's diameter, or else the size.
  double length() const;
  Physics physics() const;

  template <int Rank>
  Grid<Material, Rank> materials() const;
  template <int Rank>
  Grid<float4, Rank> start() const;
};

template <class Real, int Rank>
Flow<Real, Rank> set_up(const Lattice& lattice, const Scene& scene) {
  return {lattice, scene.physics(), scene.materials<Rank>(), scene.start<Rank>()};
}

}  // namespace flow
