#include "scene.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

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

/// A channel has no front or back.
std::size_t walls_along_z(const Scene& scene) {
  return scene.rank == 3 && (scene.kind == Scene::cavity || scene.kind == Scene::obstacle) ? 2 : 0;
}

/// Of the scene's own obstacle.
double diameter(const Scene& scene) {
  if (scene.mask || (scene.kind != Scene::obstacle && scene.kind != Scene::cylinder)) return 0;
  return static_cast<double>(scene.size) / (scene.kind == Scene::obstacle ? 5 : 4.1);
}

template <int Rank>
Grid<std::uint8_t, Rank> mask_with_walls(const Scene& scene) {
  const auto [x, y, z] = scene.extents();
  const auto [columns, rows, planes] = scene.mask->extents;
  std::vector<std::uint8_t> cells(x * y * z);
  for (std::size_t line = 0; line < rows * planes; ++line) {
    const std::size_t plane = line / rows + walls_along_z(scene) / 2;
    std::copy_n(&scene.mask->solid[line * columns], columns,
                &cells[(plane * y + line % rows + 1) * x + 1]);
  }
  return grid_of<Rank>(scene, std::move(cells));
}

}  // namespace

std::array<std::size_t, 3> Scene::extents() const {
  const std::size_t walls = kind == vortex ? 0 : 2;
  const std::size_t along = kind == cylinder                      ? (220 * size + 20) / 41
                            : kind == obstacle || kind == channel ? 4 * size
                                                                  : size;
  const auto [x, y, z] = mask ? mask->extents : std::array{along, size, rank == 2 ? 1 : size};
  return {x + walls, y + walls, z + walls_along_z(*this)};
}

double Scene::length() const {
  const double height = mask ? static_cast<double>(mask->height) : diameter(*this);
  return chosen_length.value_or(height > 0 ? height : static_cast<double>(size));
}

double Scene::frontal_area() const {
  const double across = diameter(*this);
  if (!mask && across == 0) return 0;
  if (rank == 2) return length();
  if (mask) return static_cast<double>(mask->frontal_area);
  return across * (kind == cylinder ? static_cast<double>(size) : std::numbers::pi / 4 * across);
}

Physics Scene::physics() const {
  return {speed * length() / reynolds, speed, kind == vortex, parabola};
}

template <int Rank>
Grid<Material, Rank> Scene::materials() const {
  const ossicle::Map<Material(IndexPoint)> material{function("material")};
  const auto [x, y, z] = extents();
  const ossicle::ulong3 cells{x, y, z};
  Grid<Material, Rank> plain = material(cells_of<Rank>(*this), int{kind}, cells, diameter(*this));
  if (!mask) return plain;
  const ossicle::Zip<Material(Material, std::uint8_t)> add_obstacles{function("add_obstacles")};
  return add_obstacles(plain, mask_with_walls<Rank>(*this));
}

template <int Rank>
Grid<float4, Rank> Scene::start() const {
  const ossicle::Map<float4(IndexPoint)> state{function("start")};
  return state(cells_of<Rank>(*this), int{kind}, length(), speed,
               static_cast<float>(parabola ? size : 0));
}

template Grid<Material, 2> Scene::materials<2>() const;
template Grid<Material, 3> Scene::materials<3>() const;
template Grid<float4, 2> Scene::start<2>() const;
template Grid<float4, 3> Scene::start<3>() const;

}  // namespace flow
