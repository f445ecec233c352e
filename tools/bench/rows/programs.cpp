// Whole programs, written as plain calls. compilers.py runs the same ones with array compilers.

#include "peers/programs/programs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "grids.hpp"
#include "rows/rows.hpp"
#include "rows/whole.hpp"
#include "uniform.hpp"

namespace bench {
namespace {

using ossicle::Matrix;
using ossicle::Scalar;
using ossicle::Vector;
using programs::Plate;

// Of a sum of positive floats that is added up in blocks.
constexpr double relative_error = 1e-5;

ossicle::Stencil<float(float)> with_zeros_around(const char* source) {
  return ossicle::Stencil<float(float)>{source, {.border = ossicle::Border::constant}};
}

struct Programs {
  using Map = ossicle::Map<float(float)>;
  using Zip = ossicle::Zip<float(float, float)>;
  using Reduce = ossicle::Reduce<float(float)>;
  using Stencil = ossicle::Stencil<float(float)>;

  Map square{"float func(float v) { return v * v; }"};
  Map price{R"(float func(float spot) {
    const float d = 5.0f * log(0.01f * spot) + 0.35f;
    return 0.5f * (spot * erfc(-M_SQRT1_2_F * d) - 95.122942f * erfc(-M_SQRT1_2_F * (d - 0.2f)));
  })"};
  Zip minus{"float func(float a, float b) { return a - b; }"};
  Zip distance{"float func(float a, float b) { return fabs(a - b); }"};
  Zip mul = skeletons().mul;
  Zip saxpy = skeletons().saxpy;
  Reduce sum = skeletons().sum;
  Reduce low{"float func(float a, float b) { return fmin(a, b); }"};
  Reduce high{"float func(float a, float b) { return fmax(a, b); }"};
  ossicle::Scan<float(float)> peak{"float func(float a, float b) { return fmax(a, b); }"};
  ossicle::Filter<float> below{"bool func(float v) { return v < 0.5f; }"};
  Stencil relax = with_zeros_around(R"(float func(float_window w) {
    return 0.25f * (at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1));
  })");
  Stencil poisson = with_zeros_around(R"(float func(float_window w) {
    return 4 * at(w, 0, 0) - (at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1));
  })");

  std::array<float, 4> statistics(const Vector<float>& x) const {
    const Scalar<float> total = sum(x), squares = sum(square(x)), least = low(x), most = high(x);
    return {total.value(), squares.value(), least.value(), most.value()};
  }

  float filtered_sum(const Vector<float>& x) const { return sum(square(below(x))); }

  float drawdown(const Vector<float>& x) const { return high(minus(peak.inclusive(x), x)); }

  float option_prices(const Vector<float>& spots) const { return sum(price(spots)); }

  float jacobi(Matrix<float>& next, const Matrix<float>& grid) const {
    next = relax(grid);
    return high(distance(next, grid));
  }

  Matrix<float> solve(const Matrix<float>& b, std::size_t iterations) const {
    Matrix<float> x(b.rows(), b.columns()), r = b, p = b;
    Scalar<float> rr = sum(mul(r, r));
    for (std::size_t i = 0; i < iterations; ++i) {
      const Matrix<float> q = poisson(p);
      const Scalar<float> alpha = rr / sum(mul(p, q));
      x = saxpy(p, x, alpha);
      r = saxpy(q, r, -alpha);
      const Scalar<float> next = sum(mul(r, r));
      p = saxpy(p, r, next / rr);
      rr = next;
    }
    return x;
  }
};

const Programs& plain() {
  static const Programs all;
  return all;
}

/// For a program that reads a Vector once and gives a few numbers on the host.
template <class Result>
Contest fold_of(const SharedInput& x, const Check& check, const Peers& peers,
                Result (Programs::*program)(const Vector<float>&) const,
                Trial (*by_hand)(const programs::SharedDevice&, Input<float>&)) {
  const auto ours = [=] {
    const auto elements = std::make_shared<const Vector<float>>(new_vector<float>(x->host()));
    const auto result = std::make_shared<Result>();
    return Trial{[=] { *result = (plain().*program)(*elements); },
                 [=] { return bytes_of(*result); }};
  };
  return entered({.elements = x->host().size(), .bytes = x->host().size_bytes(), .check = check},
                 ours, [=, device = peers.opencl] { return by_hand(device, *x); });
}

template <class Term>
double sum_over(std::span<const float> x, const Term& term) {
  const float* elements = x.data();
  const std::size_t size = x.size();
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (std::size_t i = 0; i < size; ++i) total += term(double{elements[i]});
  return total;
}

struct Expected {
  double value;
  double tolerance = 0;
};

Check are_near(const std::vector<Expected>& expected) {
  return [expected](Bytes result) {
    require_size(result, expected.size() * sizeof(float));
    const auto* found = reinterpret_cast<const float*>(result.data());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (!(std::abs(found[i] - expected[i].value) <= expected[i].tolerance)) {
        wrong_element(i, found[i], static_cast<float>(expected[i].value));
      }
    }
  };
}

Contest statistics(Data& data, const Peers& peers) {
  // Every stretch of `Data::x` has the same extremes, so two that occur once are put in.
  const std::size_t size = data.size();
  const SharedInput x = tabulate(size, [size, eighths = data.x().data()](std::size_t i) {
    return i == size / 3 * 2 ? -2.5f : i == size - 1 ? 2.25f : eighths[i];
  });
  const double squares = sum_over(x->host(), [](double v) { return v * v; });
  const auto [least, most] = std::ranges::minmax(x->host());
  return fold_of(x,
                 are_near({{sum_over(x->host(), std::identity{})},
                           {squares, relative_error * squares},
                           {least},
                           {most}}),
                 peers, &Programs::statistics, programs::statistics);
}

Contest filtered_sum(Data& data, const Peers& peers) {
  const SharedInput x =
      tabulate(data.size(), [even = uniform(data).data()](std::size_t i) { return even[i]; });
  const double total = sum_over(x->host(), [](double v) { return v < 0.5 ? v * v : 0; });
  return fold_of(x, are_near({{total, relative_error * total}}), peers, &Programs::filtered_sum,
                 programs::filtered_sum);
}

Contest drawdown(Data& data, const Peers& peers) {
  // A random walk, whose deepest fall depends on the order of elements that lie far apart.
  const SharedInput walk = std::make_shared<Input<float>>(data.size());
  std::partial_sum(data.x().host().begin(), data.x().host().end(), walk->data());
  float peak = walk->host().front(), deepest = 0;
  for (const float v : walk->host()) {
    peak = std::max(peak, v);
    deepest = std::max(deepest, peak - v);
  }
  return fold_of(walk, equals(deepest), peers, &Programs::drawdown, programs::drawdown);
}

double call_price(double spot) {
  constexpr double strike = 100, rate = 0.05, volatility = 0.2;
  const auto normal = [](double d) { return std::erfc(-d / std::numbers::sqrt2) / 2; };
  const double d = (std::log(spot / strike) + rate) / volatility + volatility / 2;
  return spot * normal(d) - strike * std::exp(-rate) * normal(d - volatility);
}

Contest option_prices(Data& data, const Peers& peers) {
  const SharedInput spots = tabulate(
      data.size(), [even = uniform(data).data()](std::size_t i) { return 50 + 100 * even[i]; });
  const double total = sum_over(spots->host(), call_price);
  // A low price is a difference of larger terms, and has their rounding errors.
  const Check check = are_near({{total, relative_error * (total + 1)}});
  Contest contest = fold_of(spots, check, peers, &Programs::option_prices, programs::option_prices);
  contest.bytes = 0;
  return contest;
}

/// The four neighbours of a cell, of which those beyond the plate are zero.
template <class T>
T around(const T* u, Plate plate, std::size_t i) {
  const std::size_t row = i / plate.columns, column = i % plate.columns;
  return (column > 0 ? u[i - 1] : 0) + (column + 1 < plate.columns ? u[i + 1] : 0) +
         (row > 0 ? u[i - plate.columns] : 0) + (row + 1 < plate.rows ? u[i + plate.columns] : 0);
}

/// Exact; see `Data::x`.
Check is_relaxed(const float* u, Plate plate) {
  const std::size_t cells = plate.cells();
  float change = 0;
#pragma omp parallel for reduction(max : change)
  for (std::size_t i = 0; i < cells; ++i) {
    change = std::max(change, std::abs(around(u, plate, i) / 4 - u[i]));
  }
  return each_is(cells + 1,
                 [=](std::size_t i) { return i < cells ? around(u, plate, i) / 4 : change; });
}

Contest jacobi(Data& data, const Peers& peers) {
  const auto [rows, columns] = sides_for<2>(data.size());
  const Plate plate{rows, columns};
  const std::size_t cells = plate.cells();
  const auto ours = [=, &data] {
    const auto grid = std::make_shared<const Matrix<float>>(
        filled(Matrix<float>(plate.rows, plate.columns, ossicle::unfilled), data));
    const auto next = std::make_shared<Matrix<float>>();
    const auto both = untouched<float>(cells + 1);
    return Trial{[=] {
                   both.get()[cells] = plain().jacobi(*next, *grid);
                   finish();
                 },
                 [=] {
                   const Bytes relaxed = std::as_bytes(next->read());
                   require_size(relaxed, cells * sizeof(float));
                   parallel_copy(relaxed, both.get());
                   return std::as_bytes(std::span(both.get(), cells + 1));
                 }};
  };
  return entered(
      {.elements = cells,
       .bytes = 2 * cells * sizeof(float),
       .check = is_relaxed(data.x().data(), plate)},
      ours, [=, &data, device = peers.opencl] { return programs::jacobi(device, data, plate); });
}

/// The same iterations in double. On `small_poisson`, float's rounding moves a cell by about 1e-5
/// of the largest at most, whatever the order of the sums, and one iteration more or less by 3e-4.
Check is_solution(std::span<const float> b, Poisson problem) {
  const auto dot = [](const std::vector<double>& u, const std::vector<double>& v) {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
  };
  const Plate plate{problem.side, problem.side};
  std::vector<double> x(b.size()), q(b.size()), r(b.begin(), b.end()), p = r;
  for (std::size_t step = 0; step < problem.iterations; ++step) {
    for (std::size_t i = 0; i < b.size(); ++i) q[i] = 4 * p[i] - around(p.data(), plate, i);
    const double rr = dot(r, r), alpha = rr / dot(p, q);
    for (std::size_t i = 0; i < b.size(); ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
    const double beta = dot(r, r) / rr;
    for (std::size_t i = 0; i < b.size(); ++i) p[i] = r[i] + beta * p[i];
  }
  const auto [least, most] = std::ranges::minmax(x);
  return each_is(
      x.size(), [x](std::size_t i) { return static_cast<float>(x[i]); },
      static_cast<float>(1e-4 * std::max(-least, most)));
}

Contest small_cg(Data& /*data*/, const Peers& peers) {
  static constexpr Poisson problem = programs::small_poisson;
  const auto data = std::make_shared<Data>(problem.cells());
  const auto ours = [data] {
    const auto b = std::make_shared<const Matrix<float>>(
        filled(Matrix<float>(problem.side, problem.side, ossicle::unfilled), *data));
    // Otherwise every run would upload its copies of it.
    b->upload();
    const auto x = std::make_shared<Matrix<float>>();
    return Trial{[=] {
                   *x = plain().solve(*b, problem.iterations);
                   finish();
                 },
                 [=] { return std::as_bytes(x->read()); }};
  };
  // The peers of `conjugate_gradient` launch kernels for each iteration, as Ossicle does.
  return entered({.elements = problem.cells(), .check = is_solution(data->x().host(), problem)},
                 ours, [data, device = peers.opencl] { return programs::small_cg(device, *data); })
      .against(peers, &Peer::conjugate_gradient, *data, problem);
}

const Family family{
    205,
    {
        {"programs/statistics", Row::bandwidth, "sum(x), sum(square(x)), low(x) and high(x)",
         statistics},
        {"programs/filtered_sum", Row::bandwidth, "sum(square(below(x))), with half kept",
         filtered_sum},
        {"programs/drawdown", Row::bandwidth, "high(minus(peak.inclusive(x), x))", drawdown},
        {"programs/option_prices", Row::throughput,
         "The sum of Black-Scholes prices, each with one log and two erfc", option_prices},
        {"programs/jacobi", Row::bandwidth, "A 5-point step that is kept, and its largest change",
         jacobi},
        {"programs/small_cg", Row::latency,
         "200 iterations of conjugate gradient on 128 x 128 cells, as a whole", small_cg},
    }};

}  // namespace
}  // namespace bench
