#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <ossicle/fields.hpp>
#include <ossicle/image.hpp>
#include <ossicle/reduce.hpp>
#include <ossicle/struct.hpp>
#include <ossicle/zip.hpp>

#include "lattice.hpp"

namespace flow {

using ossicle::float4;

template <class T, int Rank>
using Grid = std::conditional_t<Rank == 2, ossicle::Matrix<T>, ossicle::Volume<T>>;
template <int Rank>
using Texture = std::conditional_t<Rank == 2, ossicle::Image2D, ossicle::Image3D>;

/// In cells and steps.
struct Physics {
  double viscosity;
  /// Of lids and inflows, along x.
  double speed;
  /// Opposite sides are joined. Otherwise the cells at a side go on beyond it.
  bool periodic = false;
  /// Each cell of an inflow keeps the speed that it starts with.
  bool profiled = false;

  double relaxation_time() const { return 3 * viscosity + 0.5; }
};

/// Of all fluid cells.
struct Summary {
  std::int64_t cells;
  /// The sum of the densities less 1.
  float excess;
  /// Infinite if a cell has no sensible density or velocity.
  float fastest;

  double mean_density() const { return 1 + excess / static_cast<double>(cells); }
  /// Nothing moves as fast as sound.
  bool is_stable() const { return 3 * fastest * fastest < 1; }
};
OSSICLE_STRUCT(Summary, cells, excess, fastest)

/// A fluid on the current context's devices. Real is `float` or `double`; Rank is the lattice's.
template <class Real, int Rank>
class Flow {
 public:
  /// `start` has each cell's density and velocity.
  Flow(const Lattice& lattice, const Physics& physics, const Grid<Material, Rank>& materials,
       const Grid<float4, Rank>& start);

  void restart(const Grid<float4, Rank>& start);
  void advance(std::int64_t steps);

  /// (density, ux, uy, |u|) in 2D and (density, ux, uy, uz) in 3D. A cell that is not fluid gives
  /// (0, 0, 0, -material).
  Grid<float4, Rank> moments() const;
  /// The same for a renderer, without passing through the host.
  Texture<Rank> texture() const { return Texture<Rank>(moments()); }
  Summary summary() const;
  /// On all cells of the material `obstacle`, along x, y and z.
  float4 force() const;

  /// One container a direction, less the direction's weight. A solid has what it adds to those that
  /// it turns round.
  const std::vector<Grid<Real, Rank>>& populations() const { return populations_; }
  /// Goes on from those of an earlier run of the same flow.
  void resume(std::vector<Grid<Real, Rank>> populations) { populations_ = std::move(populations); }

 private:
  using Populations = ossicle::Fields<Real>;
  /// A cell's material, and which of its neighbours are solid.
  using Links = std::uint32_t;

  ossicle::Stencil<float4(float4, Links)> midway_;
  ossicle::Zip<Real(float4, Links)> settle_;
  ossicle::Stencil<Populations(Populations, Links)> advance_;
  ossicle::Stencil<float4(Populations, Links)> display_;
  ossicle::Stencil<float4(Populations, Links)> push_;
  ossicle::Reduce<float4(float4)> add_{"float4 func(float4 a, float4 b) { return a + b; }"};
  ossicle::Map<Summary(float4)> summarise_;
  ossicle::Reduce<Summary(Summary)> join_;
  Physics physics_;
  Grid<Links, Rank> links_;
  std::vector<Grid<Real, Rank>> populations_;
};

}  // namespace flow
