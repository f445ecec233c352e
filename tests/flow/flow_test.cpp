// The solver of the sample `lattice_boltzmann`.

#include <cmath>
#include <numbers>
#include <numeric>

#include "lattice_boltzmann/scene.hpp"
#include "support/support.hpp"

namespace ossicle::test {
namespace {

using flow::Lattice;
using flow::Material;
using flow::Scene;

using FlowPhysics = OnFirstSetup;
using FlowLargeSizes = OnFirstSetup;
SUITE_ON_EVERY_SETUP(FlowDevices);

/// The method as the textbooks have it, in double.
class PlainFlow {
 public:
  PlainFlow(const Lattice& lattice, const Scene& scene, std::span<const Material> materials,
            std::span<const float4> start)
      : directions_(lattice.directions()), scene_(scene), materials_(materials) {
    for (const float4& cell : start) {
      for (std::size_t i = 0; i < directions_.size(); ++i)
        f_.push_back(equilibrium(i, {cell.x, cell.y, cell.z, cell.w}));
    }
  }

  void step() {
    const std::size_t q = directions_.size();
    const std::vector<double> old = f_;
    for (std::size_t cell = 0; cell < materials_.size(); ++cell) {
      if (is_solid(cell)) continue;
      for (std::size_t i = 0; i < q; ++i) {
        const auto& [c, weight] = directions_[i];
        const std::size_t from = behind(cell, c);
        f_[cell * q + i] = is_solid(from) ? old[cell * q + q - 1 - i] : old[from * q + i];
        if (materials_[from] == Material::moving)
          f_[cell * q + i] += 6 * weight * c[0] * scene_.speed;
      }
      State state = moments(cell);
      const bool leaves = materials_[cell] == Material::outflow;
      if (leaves) state[0] = 1;
      const double tau = leaves ? 1 : scene_.physics().relaxation_time();
      for (std::size_t i = 0; i < q; ++i)
        f_[cell * q + i] += (equilibrium(i, state) - f_[cell * q + i]) / tau;
    }
  }

  std::array<double, 4> display(std::size_t cell) const {
    if (materials_[cell] != Material::fluid)
      return {0, 0, 0, -static_cast<double>(materials_[cell])};
    State state = moments(cell);
    if (scene_.rank == 2) state[3] = std::hypot(state[1], state[2]);
    return state;
  }

 private:
  using State = std::array<double, 4>;

  bool is_solid(std::size_t cell) const {
    return materials_[cell] != Material::fluid && materials_[cell] != Material::outflow;
  }

  std::size_t behind(std::size_t cell, const std::array<int, 3>& c) const {
    std::size_t index = 0, stride = 1;
    for (std::size_t k = 0; k < 3; ++k) {
      const auto size = static_cast<int>(extents_[k]);
      index += stride * std::clamp(static_cast<int>(cell / stride % size) - c[k], 0, size - 1);
      stride *= size;
    }
    return index;
  }

  double equilibrium(std::size_t i, const State& state) const {
    const auto& [c, weight] = directions_[i];
    const auto [density, x, y, z] = state;
    const double cu = c[0] * x + c[1] * y + c[2] * z;
    return weight * density * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * (x * x + y * y + z * z));
  }

  State moments(std::size_t cell) const {
    State sums{};
    for (std::size_t i = 0; i < directions_.size(); ++i) {
      const double f = f_[cell * directions_.size() + i];
      sums[0] += f;
      for (std::size_t k = 0; k < 3; ++k) sums[k + 1] += directions_[i].velocity[k] * f;
    }
    return {sums[0], sums[1] / sums[0], sums[2] / sums[0], sums[3] / sums[0]};
  }

  std::vector<Lattice::Direction> directions_;
  Scene scene_;
  std::array<std::size_t, 3> extents_ = scene_.extents();
  std::span<const Material> materials_;
  std::vector<double> f_;
};

/// From a random start, past an obstacle, with an unused cell in the stream.
template <class Real, int Rank>
void compare_with_a_loop(const Lattice& lattice, std::size_t size) {
  const Scene scene{Scene::obstacle, Rank, size, 3, 0.1};
  auto materials = scene.materials<Rank>();
  auto start = scene.start<Rank>();
  materials.set(materials.size() / 2 + (Rank == 2 ? 0 : 3 * scene.extents()[0]) + 7,
                Material::unused);
  Random random(3);
  const auto jitter = [&] { return static_cast<float>(random.number()) / 2e7f; };
  for (float4& cell : start) cell = {1 + jitter(), jitter(), jitter(), Rank == 2 ? 0 : jitter()};

  flow::Flow<Real, Rank> fluid(lattice, scene.physics(), materials, start);
  PlainFlow plain(lattice, scene, materials.read(), start.read());
  fluid.advance(1);
  fluid.advance(3);
  for (int step = 0; step < 4; ++step) plain.step();
  const auto moments = fluid.moments();
  for (std::size_t cell = 0; cell < moments.size(); ++cell) {
    for (std::size_t k = 0; k < 4; ++k)
      ASSERT_NEAR(moments.data()[cell][k], plain.display(cell)[k], 2e-7) << cell << ", " << k;
  }
  EXPECT_TRUE(holds(moments, fluid.texture().template download<float4>()));
  for (const Material used : {Material::moving, Material::outflow, Material::obstacle})
    EXPECT_GT(std::ranges::count(materials.read(), used), 0);
}

TEST_P(FlowDevices, MatchALoopInD2Q9) { compare_with_a_loop<float, 2>(flow::d2q9, 15); }
TEST_P(FlowDevices, MatchALoopInD3Q19) { compare_with_a_loop<float, 3>(flow::d3q19, 9); }
TEST_F(FlowPhysics, MatchesALoopInD3Q27) { compare_with_a_loop<double, 3>(flow::d3q27, 9); }

TEST_P(FlowDevices, AgreeWhateverTheirNumber) {
  const auto wake_on = [&](std::size_t devices) {
    const Context::Scope scope(first_device(devices));
    auto fluid = flow::set_up<float, 2>(flow::d2q9, {Scene::obstacle, 2, 20, 20, 0.1});
    fluid.advance(60);
    const Matrix<float4> moments = fluid.moments();
    return std::vector<float4>(moments.begin(), moments.end());
  };
  const std::vector<float4> alone = wake_on(1);
  for (const std::size_t devices : {2, 4}) {
    const std::vector<float4> shared = wake_on(devices);
    for (std::size_t i = 0; i < 4 * alone.size(); ++i)
      ASSERT_NEAR(shared[i / 4][i % 4], alone[i / 4][i % 4], 1e-6) << devices << ", " << i;
  }
}

TEST_P(FlowDevices, HoldAtMost160BytesACell) {
  const Context alone = first_device(1);
  const Context::Scope scope(alone);
  const Scene scene{Scene::cavity, 3, 30, 100, 0.1};
  auto fluid = flow::set_up<float, 3>(flow::d3q19, scene);
  fluid.advance(3);
  fluid.advance(2);
  alone.finish();
  EXPECT_LE(alone.stats().peak_bytes_allocated, 160U * 32 * 32 * 32);
  EXPECT_EQ(alone.stats().bytes_downloaded, 0U);
}

template <class Real, int Rank>
void check_decay(const Lattice& lattice) {
  const Scene scene{Scene::vortex, Rank, 32, 10, 0.02};
  auto fluid = flow::set_up<Real, Rank>(lattice, scene);
  constexpr int steps = 200;
  fluid.advance(steps);
  const double k = 2 * std::numbers::pi / 32;
  const double speed = scene.speed * std::exp(-2 * scene.physics().viscosity * k * k * steps);
  ASSERT_LT(speed, scene.speed / 2);
  const auto moments = fluid.moments();
  for (std::size_t cell = 0; cell < moments.size(); ++cell) {
    const int column = static_cast<int>(cell % 32), row = static_cast<int>(cell / 32 % 32);
    const double x = k * (column + 0.5), y = k * (row + 0.5);
    ASSERT_NEAR(moments.data()[cell].y, -speed * std::cos(x) * std::sin(y), speed / 100) << cell;
    ASSERT_NEAR(moments.data()[cell].z, speed * std::sin(x) * std::cos(y), speed / 100) << cell;
  }
}

TEST_F(FlowPhysics, AVortexDecaysAtItsRateIn2D) { check_decay<double, 2>(flow::d2q9); }
// Its kernels take long to build.
TEST_F(FlowLargeSizes, AVortexDecaysAtItsRateIn3D) { check_decay<float, 3>(flow::d3q19); }

template <class Real, int Rank>
void check_parabola(const Lattice& lattice) {
  const Scene scene{Scene::channel, Rank, 16, 1, 0.005};
  auto fluid = flow::set_up<Real, Rank>(lattice, scene);
  fluid.advance(3000);
  const auto moments = fluid.moments();
  const auto [columns, rows, planes] = scene.extents();
  for (std::size_t z = 0; z < planes; ++z) {
    for (std::size_t row = 1; row <= 16; ++row) {
      const float4 cell = moments.data()[(z * rows + row) * columns + columns / 2];
      const double y = (static_cast<double>(row) - 0.5) / 16;
      ASSERT_NEAR(cell.y / (1.5 * scene.speed), 4 * y * (1 - y), 0.01) << row << ", " << z;
    }
  }
}

TEST_F(FlowPhysics, AChannelHasAParabolaIn2D) { check_parabola<float, 2>(flow::d2q9); }
TEST_F(FlowPhysics, AChannelHasAParabolaIn3D) { check_parabola<float, 3>(flow::d3q19); }

/// The change of a cavity's mean density.
template <class Real, int Rank>
double leak(const Lattice& lattice, std::size_t size, int steps) {
  const Scene scene{Scene::cavity, Rank, size, 50, 0.1};
  auto fluid = flow::set_up<Real, Rank>(lattice, scene);
  fluid.advance(steps);
  const flow::Summary summary = fluid.summary();
  EXPECT_EQ(summary.cells, std::pow(size, Rank));
  EXPECT_GT(summary.fastest, 0.05);
  EXPECT_NEAR(summary.mean_density(), 1, 1e-6);
  double excess = 0;
  // What a solid holds adds up to 0.
  for (const auto& direction : fluid.populations())
    excess = std::accumulate(direction.begin(), direction.end(), excess);
  return std::abs(excess) / static_cast<double>(summary.cells);
}

TEST_F(FlowPhysics, ACavityKeepsItsMass) {
  EXPECT_LT((leak<float, 2>(flow::d2q9, 32, 2000)), 1e-6);
  EXPECT_LT((leak<float, 3>(flow::d3q19, 18, 300)), 1e-6);
  EXPECT_LT((leak<double, 3>(flow::d3q27, 12, 300)), 1e-15);
}

TEST_F(FlowPhysics, OneBadCellMakesItUnstable) {
  const Scene scene{Scene::cavity, 2, 20, 50, 0.1};
  auto fluid = flow::set_up<float, 2>(flow::d2q9, scene);
  EXPECT_TRUE(fluid.summary().is_stable());
  for (const float4 bad : {float4{NAN, 0, 0, 0}, {1, 0, NAN, 0}, {-1, 0, 0, 0}, {1, 0.6f, 0, 0}}) {
    Matrix<float4> start = scene.start<2>();
    start(7, 9) = bad;
    fluid.restart(start);
    EXPECT_FALSE(fluid.summary().is_stable()) << bad.x << ", " << bad.y << ", " << bad.z;
  }
}

}  // namespace
}  // namespace ossicle::test
