#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "flow.hpp"

namespace flow {

/// Obstacles of the user's own, in a box that the walls then surround.
struct Mask {
  /// Along x, y and z.
  std::array<std::size_t, 3> extents;
  /// 1 for a solid cell; x runs fastest, and y upwards.
  std::vector<std::uint8_t> solid;
  /// From the lowest solid cell to the highest, and the cells that the stream sees of them.
  std::size_t height = 0, frontal_area = 0;
};

/// A flow to compute. x runs along the lid or the stream, and y upwards.
struct Scene {
  enum Kind : std::uint8_t {
    cavity,    ///< a closed square or cube whose lid slides
    obstacle,  ///< a stream past a disc or a ball
    channel,   ///< a stream between two plates
    vortex,    ///< Taylor and Green's, which only decays
    cylinder,  ///< Schäfer and Turek's, in a channel
  };

  Kind kind;
  int rank;
  /// The fluid cells along y.
  std::size_t size;
  double reynolds;
  /// Of the lid, the stream or the vortex, in cells a step.
  double speed;
  /// A channel's inflow is a parabola whose mean is the speed.
  bool parabola = false;
  /// For `obstacle`, in place of the disc or ball, or for `channel`. It has the scene's size.
  std::shared_ptr<const Mask> mask = nullptr;
  std::optional<double> chosen_length = std::nullopt;

  /// The cells along x, y and z, walls included.
  std::array<std::size_t, 3> extents() const;
  /// The Reynolds number's: the obstacle's height, or else the size.
  double length() const;
  /// The obstacle's, as the stream sees it; in 2D its length. 0 if there is none.
  double frontal_area() const;
  Physics physics() const;

  template <int Rank>
  Grid<Material, Rank> materials() const;
  template <int Rank>
  Grid<float4, Rank> start() const;
};

inline constexpr std::array scene_names{"cavity", "obstacle", "channel", "vortex", "cylinder"};

/// From one value for each of the scene's cells.
template <int Rank, class T>
Grid<T, Rank> grid_of(const Scene& scene, std::vector<T> cells) {
  const auto [x, y, z] = scene.extents();
  if constexpr (Rank == 2) {
    return {y, x, std::move(cells)};
  } else {
    return {z, y, x, std::move(cells)};
  }
}

template <class Real, int Rank>
Flow<Real, Rank> set_up(const Lattice& lattice, const Scene& scene) {
  return {lattice, scene.physics(), scene.materials<Rank>(), scene.start<Rank>()};
}

}  // namespace flow
