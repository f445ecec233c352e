#include <algorithm>
#include <cmath>
#include <string>

#include "lattice_boltzmann/scene.hpp"
#include "peers/flow/cavity.hpp"
#include "peers/opencl.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using ossicle::float4;
using ossicle::Volume;

// 19 floats in, 19 out, and the material.
constexpr std::size_t bytes_a_cell = 153;

Volume<float4> start_for(Data& data, std::size_t side) {
  Volume<float4> start(side, side, side, ossicle::unfilled);
  float4* cells = start.data();
  const std::span<const float> random = data.x().host();
#pragma omp parallel for
  for (std::size_t cell = 0; cell < start.size(); ++cell) {
    const auto [density, x, y, z] = cavity::start_of(random, cell);
    cells[cell] = {density, x, y, z};
  }
  start.upload();
  return start;
}

/// The solver of the sample `lattice_boltzmann`, as it is.
Trial ours(Data& data, std::size_t side) {
  const auto start = std::make_shared<const Volume<float4>>(start_for(data, side));
  const ossicle::Context context = ossicle::Context::current();
  context.reset_stats();
  const std::uint64_t others = context.stats().bytes_allocated;

  const flow::Scene scene{flow::Scene::cavity, 3, side - 2, 1, 1};
  const flow::Physics physics{(1 / double{cavity::omega} - 0.5) / 3, cavity::speed};
  const auto fluid =
      std::make_shared<flow::Flow<float, 3>>(flow::d3q19, physics, scene.materials<3>(), *start);
  fluid->advance(cavity::steps);
  finish();
  const std::uint64_t peak = context.stats().peak_bytes_allocated - others;

  const auto moments = std::make_shared<Volume<float4>>();
  return {[=] {
            fluid->advance(cavity::steps);
            finish();
          },
          [=] { return std::as_bytes((*moments = fluid->moments()).read()); },
          [=] {
            fluid->restart(*start);
            finish();
          },
          [=] { return std::to_string(peak / start->size()) + " bytes a cell"; }};
}

/// The reference is the OpenMP loop, which shares no code with the solver.
Check is_every_step(Data& data, std::size_t side) {
  const Trial loop = cavity::openmp(data, side);
  loop.prepare();
  loop.run();
  const std::size_t count = 4 * side * side * side;
  const auto expected = untouched<float>(count);
  parallel_copy(loop.result(), expected.get());
  return each_is(
      count, [expected](std::size_t i) { return expected.get()[i]; }, 2e-6f);
}

Contest d3q19(Data& data, const Peers& peers) {
  const auto side = std::max<std::size_t>(std::lround(std::cbrt(data.size() / 16)), 3);
  const std::size_t cells = side * side * side;
  Contest contest{.elements = cells,
                  .bytes = bytes_a_cell * cells,
                  .operations = cavity::steps,
                  .check = is_every_step(data, side),
                  .ours = ours(data, side)};
  if (peers.host) {
    contest.against("hand-written OpenMP", [=, &data] { return cavity::openmp(data, side); });
  }
  if (peers.opencl->info().treated_as == ossicle::DeviceKind::gpu) {
    contest.against("hand-written OpenCL", [=, &data, device = peers.opencl] {
      return cavity::handwritten(device, data, side);
    });
  }
  return contest;
}

const Family family{160,
                    {{"flow/d3q19", Row::bandwidth,
                      "One lattice Boltzmann step in a cavity of a 16th as many cells", d3q19}}};

}  // namespace
}  // namespace bench
