#include "scene.hpp"

#include "embedded/scene_cl.hpp"

namespace flow {
namespace {

using ossicle::IndexPoint;

ossicle::Source function(const char* name) {
  return with_materials(ossicle::embedded::scene_cl).entry(name);
}

template <int Rank>
auto cells_of(const Scene& scene) {
  const auto [x, y, z] = scene.extents();
  if constexpr (Rank == 2) {
    return ossicle::indices(y, x);
  } else {
    return ossicle::indices(z, y, x);
  }
}

}  // namespace

std::array<std::size_t, 3> Scene::extents() const {
  const std::size_t walls = kind == vortex ? 0 : 2;
  const std::size_t along = kind == obstacle || kind == channel ? 4 * size : size;
  return {along + walls, size + walls, rank == 2 ? 1 : kind == channel ? size : size + walls};
}

double Scene::length() const { return static_cast<double>(size) / (kind == obstacle ? 5 : 1); }

Physics Scene::physics() const { return {speed * length() / reynolds, speed, kind == vortex}; }

template <int Rank>
Grid<Material, Rank> Scene::materials() const {
  const ossicle::Map<Material(IndexPoint)> material{function("material")};
  const auto [x, y, z] = extents();
  const ossicle::ulong3 cells{x, y, z};
  return material(cells_of<Rank>(*this), int{kind}, cells, length());
}

template <int Rank>
Grid<float4, Rank> Scene::start() const {
  const ossicle::Map<float4(IndexPoint)> state{function("start")};
  return state(cells_of<Rank>(*this), int{kind}, length(), speed);
}

template Grid<Material, 2> Scene::materials<2>() const;
template Grid<Material, 3> Scene::materials<3>() const;
template Grid<float4, 2> Scene::start<2>() const;
template Grid<float4, 3> Scene::start<3>() const;

}  // namespace flow
