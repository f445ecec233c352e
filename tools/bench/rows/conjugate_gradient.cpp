#include <algorithm>
#include <cmath>

#include "rows/ours.hpp"
#include "rows/rows.hpp"

namespace bench {
namespace {

using ossicle::Matrix;
using ossicle::Scalar;

/// The same steps on the host, with the dot products in double.
Check is_solution(const float* b, Poisson problem) {
  const std::size_t side = problem.side;
  const std::size_t cells = problem.cells();
  const auto solution = untouched<float>(cells);
  const auto work = untouched<float>(3 * cells);
  float* x = solution.get();
  float* r = work.get();
  float* p = r + cells;
  float* q = p + cells;
  double rr = 0;
#pragma omp parallel for reduction(+ : rr)
  for (std::size_t i = 0; i < cells; ++i) {
    x[i] = 0;
    r[i] = p[i] = b[i];
    rr += b[i] * b[i];
  }
  for (std::size_t step = 0; step < problem.iterations; ++step) {
    double pq = 0;
#pragma omp parallel for reduction(+ : pq)
    for (std::size_t row = 0; row < side; ++row) {
      for (std::size_t column = 0, i = row * side; column < side; ++column, ++i) {
        q[i] = formula::poisson(p, side, row, column);
        pq += p[i] * q[i];
      }
    }
    const auto alpha = static_cast<float>(rr / pq);
    double next = 0;
#pragma omp parallel for reduction(+ : next)
    for (std::size_t i = 0; i < cells; ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next += r[i] * r[i];
    }
    const auto beta = static_cast<float>(next / rr);
#pragma omp parallel for
    for (std::size_t i = 0; i < cells; ++i) p[i] = r[i] + beta * p[i];
    rr = next;
  }
  float largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (std::size_t i = 0; i < cells; ++i) largest = std::max(largest, std::abs(x[i]));
  return each_is(
      cells, [solution](std::size_t i) { return solution.get()[i]; }, 1e-3f * largest);
}

struct Solver {
  ossicle::Map<float(ossicle::IndexPoint)> poisson{R"(
    float func(IndexPoint p, float_matrix_t u) {
      return 4 * get(u, p.y, p.x) - (p.x > 0 ? get(u, p.y, p.x - 1) : 0) -
             (p.x + 1 < u.columns ? get(u, p.y, p.x + 1) : 0) -
             (p.y > 0 ? get(u, p.y - 1, p.x) : 0) - (p.y + 1 < u.rows ? get(u, p.y + 1, p.x) : 0);
    })"};
  Skeletons::Map zero{"float func(float v) { return 0; }"};
  Matrix<float> b, x, r, p;
  Scalar<float> rr;

  void start() {
    const Skeletons& s = skeletons();
    zero(ossicle::out(x), b);
    s.identity(ossicle::out(r), b);
    s.identity(ossicle::out(p), b);
    rr = s.sum(s.mul(r, r));
  }

  void iterate() {
    const Skeletons& s = skeletons();
    const Matrix<float> q = poisson(ossicle::indices(p.rows(), p.columns()), p);
    const Scalar<float> alpha = rr / s.sum(s.mul(p, q));
    x = s.saxpy(p, x, alpha);
    r = s.saxpy(q, r, -alpha);
    const Scalar<float> next = s.sum(s.mul(r, r));
    p = s.saxpy(p, r, next / rr);
    rr = next;
  }
};

Contest conjugate_gradient(Data& data, const Peers& peers) {
  // A quarter of the size, since each contender holds five grids.
  const auto side = std::max<std::size_t>(
      1, static_cast<std::size_t>(std::sqrt(static_cast<double>(data.size()) / 4)));
  // A tiny grid would be solved early, and the next step would divide 0 by 0.
  const Poisson problem{side, std::min<std::size_t>(8, side)};
  const std::span<const float> b = data.x().host().first(problem.cells());

  const auto solver = std::make_shared<Solver>();
  solver->b = Matrix<float>(side, side, ossicle::unfilled);
  parallel_copy(std::as_bytes(b), solver->b.data());
  const Trial ours{.run =
                       [=] {
                         for (std::size_t i = 0; i < problem.iterations; ++i) solver->iterate();
                         finish();
                       },
                   .result = [=] { return std::as_bytes(solver->x.read()); },
                   .prepare =
                       [=] {
                         solver->start();
                         finish();
                       }};
  // The hand-written kernels pass over a grid ten times an iteration.
  return Contest{.elements = problem.cells(),
                 .bytes = 10 * b.size_bytes(),
                 .operations = problem.iterations,
                 .check = is_solution(b.data(), problem),
                 .ours = ours}
      .against(peers, &Peer::conjugate_gradient, data, problem);
}

const Family family{
    200,
    {{"conjugate_gradient", Row::bandwidth,
      "One iteration of a matrix-free solver for Poisson's equation", conjugate_gradient}}};

}  // namespace
}  // namespace bench
