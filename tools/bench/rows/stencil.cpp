#include "peers/stencil/stencil.hpp"

#include "grids.hpp"
#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using ossicle::Matrix;
using ossicle::out;
using ossicle::unfilled;
using ossicle::Volume;
using stencil::Problem;
using Stencil = ossicle::Stencil<float(float)>;

constexpr const char* five_points = R"(float func(float_window w) {
  return 0.5f * at(w, 0, 0) + 0.125f * (at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1));
})";

constexpr const char* seven_points = R"(float func(float_window w) {
  return 0.25f * at(w, 0, 0, 0) + 0.125f * (at(w, -1, 0, 0) + at(w, 1, 0, 0) + at(w, 0, -1, 0) +
                                            at(w, 0, 1, 0) + at(w, 0, 0, -1) + at(w, 0, 0, 1));
})";

Check is_one_step(Data& data, Problem problem) {
  return each_is(problem.cells(), [x = data.x().data(), problem](std::size_t i) {
    const auto add = [&](float sum, std::size_t stride, std::size_t extent) {
      const std::size_t place = i / stride % extent;
      return sum + x[place > 0 ? i - stride : i] + x[place + 1 < extent ? i + stride : i];
    };
    const float around = add(add(0, 1, problem.columns), problem.columns, problem.rows);
    if (problem.planes == 1) return 0.5f * x[i] + 0.125f * around;
    return 0.25f * x[i] + 0.125f * add(around, problem.columns * problem.rows, problem.planes);
  });
}

/// The reference is the OpenMP loop, which the rows of one step check in turn.
Check is_every_step(Data& data, Problem problem) {
  const Trial loop = stencil::openmp(data, problem);
  loop.run();
  const auto* cells = reinterpret_cast<const float*>(loop.result().data());
  return each_is(problem.cells(), [cells, owner = loop](std::size_t i) { return cells[i]; });
}

Contest contest_of(Data& data, const Peers& peers, Problem problem, Trial ours) {
  Contest contest{.elements = problem.cells(),
                  .bytes = problem.steps * 2 * problem.cells() * sizeof(float),
                  .check = (problem.steps > 1 ? is_every_step : is_one_step)(data, problem),
                  .ours = std::move(ours)};
  contest.against("hand-written OpenCL", [=, &data, device = peers.opencl] {
    return stencil::handwritten(device, data, problem);
  });
  if (peers.host) {
    contest.against("OpenMP", [=, &data] { return stencil::openmp(data, problem); });
  }
  return contest;
}

template <class Grid>
Trial one_step(const Stencil& smooth, Grid cells) {
  const auto input = std::make_shared<const Grid>(std::move(cells));
  const auto result = std::make_shared<Grid>();
  return {[=] {
            smooth(out(*result), *input);
            finish();
          },
          [=] { return std::as_bytes(result->read()); }};
}

Contest plane(Data& data, const Peers& peers) {
  const auto [rows, columns] = sides_for<2>(data.size());
  return contest_of(
      data, peers, {1, rows, columns, 1},
      one_step(Stencil(five_points), filled(Matrix<float>(rows, columns, unfilled), data)));
}

Contest volume(Data& data, const Peers& peers) {
  const auto [planes, rows, columns] = sides_for<3>(data.size());
  return contest_of(data, peers, {planes, rows, columns, 1},
                    one_step(Stencil(seven_points),
                             filled(Volume<float>(planes, rows, columns, unfilled), data)));
}

Contest steps(Data& data, const Peers& peers) {
  const auto [rows, columns] = sides_for<2>((data.size() + 3) / 4);
  const Problem problem{1, rows, columns, 100};
  const auto start =
      std::make_shared<const Matrix<float>>(filled(Matrix<float>(rows, columns, unfilled), data));
  const auto grid = std::make_shared<Matrix<float>>();
  const Trial ours{[=, smooth = Stencil(five_points)] {
                     smooth.iterate(*grid, static_cast<std::int64_t>(problem.steps));
                     finish();
                   },
                   [=] { return std::as_bytes(grid->read()); },
                   [=] {
                     skeletons().identity(out(*grid), *start);
                     finish();
                   }};
  Contest contest = contest_of(data, peers, problem, ours);
  contest.peers.push_back(
      {"100 device copies",
       [=, &data, device = peers.opencl] { return stencil::copies(device, data, problem); },
       each_is(problem.cells(), [x = data.x().data()](std::size_t i) { return x[i]; })});
  return contest;
}

const Family family{
    50,
    {
        {"stencil/2d", Row::bandwidth, "One step of a 5-point stencil on a Matrix", plane},
        {"stencil/3d", Row::bandwidth, "One step of a 7-point stencil on a Volume", volume},
        {"stencil/steps", Row::bandwidth,
         "100 5-point steps on a quarter of the elements; the peers go step by step", steps},
    }};

}  // namespace
}  // namespace bench
