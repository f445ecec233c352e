// A matrix-free solver in plain Stencil, Zip and Reduce calls. The step sizes are Scalars, which
// stay on the device, so the host waits only when it looks at the residual. It also runs under
// mpirun.

#include <cfloat>
#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"
#include "common/ranks.hpp"

using namespace ossicle;

// Minus the five-point Laplacian, with zeros around the grid.
const Stencil<float(float)> poisson{R"(
  float func(float_window u) {
    return 4 * at(u, 0, 0) - at(u, -1, 0) - at(u, 1, 0) - at(u, 0, -1) - at(u, 0, 1);
  })",
                                    {.border = Border::constant}};
const Zip<float(float, float)> axpy{"float func(float x, float y, float a) { return a * x + y; }"};
const Zip<float(float, float)> mul{"float func(float a, float b) { return a * b; }"};
const Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }", 0.0f};

/// Solves poisson(x) = b, for an x that starts as zero. Returns the number of iterations.
std::size_t solve(Matrix<float>& x, const Matrix<float>& b, float tolerance, std::size_t limit) {
  Matrix<float> r = b, p = b;
  Scalar<float> rr = sum(mul(r, r));
  const float goal = tolerance * tolerance * rr.value();
  for (std::size_t iteration = 1; iteration <= limit; ++iteration) {
    const Matrix<float> q = poisson(p);
    // FLT_MIN avoids 0 / 0 when the solution is reached between two looks at the residual.
    const Scalar<float> alpha = rr / (sum(mul(p, q)) + FLT_MIN);
    x = axpy(p, x, alpha);
    r = axpy(q, r, -alpha);
    const Scalar<float> next = sum(mul(r, r));
    p = axpy(p, r, next / (rr + FLT_MIN));
    rr = next;
    if ((iteration % 10 == 0 || iteration == limit) && rr.value() <= goal) return iteration;
  }
  throw std::runtime_error("no convergence in " + std::to_string(limit) + " iterations");
}

void sample(int argc, char** argv) {
  std::size_t side = 255, limit = 10'000;
  float tolerance = 1e-5f;
  samples::parse(argc, argv, "Solves -Laplace(u) = 1 on the unit square, with u = 0 on its edge.",
                 {{"--side", side, "inner grid points along a side"},
                  {"--tolerance", tolerance, "the factor by which the residual must shrink"},
                  {"--iterations", limit, "the most to try"}});

  const float spacing = 1.0f / static_cast<float>(side + 1);
  Matrix<float> u(side, side);
  const std::size_t iterations =
      solve(u, Matrix<float>(side, side, spacing * spacing), tolerance, limit);
  std::printf("converged in %zu iterations on %zu x %zu points\n", iterations, side, side);
  if (const auto middle = samples::on_first_rank(u.row_range(side / 2, 1))) {
    std::printf("u at the centre: %.6f\n", middle->get(side / 2));
  }
}

int main(int argc, char** argv) { return samples::run_on_ranks(sample, argc, argv); }
