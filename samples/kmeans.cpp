// k-means. The distances from n points to k centres are folded as they are made, so memory does not
// grow with n * k. A Histogram's sums are exact, so the centres repeat bit for bit.

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>

#include <ossicle/ossicle.hpp>
#include <ossicle/views.hpp>

#include "common/command_line.hpp"
#include "common/points.hpp"

using namespace ossicle;

struct Candidate {
  float cost;
  int index;
};
OSSICLE_STRUCT(Candidate, cost, index)

const Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }", 0.0f};
const Zip<float(float, float)> squared_gap{
    "float func(float a, float b) { return (a - b) * (a - b); }"};
const AllPairs<float(float, float)> distances{sum, squared_gap};
const Zip<Candidate(float, IndexPoint)> candidate{
    "Candidate func(float distance, IndexPoint p) { return (Candidate){distance, p.x}; }"};
const Reduce<Candidate(Candidate)> best{
    "Candidate func(Candidate a, Candidate b) { return b.cost < a.cost ? b : a; }"};
const Map<Index(Candidate)> index_of{"long func(Candidate c) { return c.index; }"};
const Map<float(Candidate)> cost_of{"float func(Candidate c) { return c.cost; }"};

const Histogram<Index> tally{"long func(long bin) { return bin; }"};
const Zip<Index(Index, IndexPoint)> place_in_centres{
    "long func(long label, IndexPoint p, long axes) { return label * axes + p.x; }"};
// A centre that has lost all its points stays where it is.
const Zip<float(float, std::uint64_t, float)> mean{
    "float func(float total, ulong size, float old) { return size > 0 ? total / size : old; }"};

// Of waiting times that are exponential, each is the least with a chance in proportion to its rate.
const Zip<Candidate(float, Index)> waiting_time{R"(
  Candidate func(float rate, Index i, ulong seed, ulong draw) {
    const float uniform = (random_bits(seed, draw << 32 | i).x + 0.5f) * 0x1.fffffp-33f;
    return (Candidate){-log1p(-uniform) / rate, i};
  })"};
const Zip<float(float, float)> lower{"float func(float a, float b) { return fmin(a, b); }"};

Vector<Candidate> nearest(const Matrix<float>& points, const Matrix<float>& centres) {
  return best.rows(
      candidate(distances(points, transposed(centres)), indices(points.rows(), centres.rows())));
}

Matrix<float> moved(const Matrix<float>& centres, const Matrix<float>& points) {
  const std::size_t n = points.rows(), k = centres.rows(), d = centres.columns();
  const Vector<Index> labels = index_of(nearest(points, centres));
  const Matrix<float> totals(
      k, d, tally.weighted(place_in_centres(per_row(labels), indices(n, d), d), points, k * d));
  return mean(totals, per_row(tally(labels, k)), centres);
}

/// k-means++: a point's chance is in proportion to its squared distance from the centres so far.
Matrix<float> first_centres(const Matrix<float>& points, std::size_t k, std::size_t seed) {
  std::vector<float> centres;
  Vector<float> rates(points.rows(), 1.0f);
  for (std::size_t draw = 0; draw < k; ++draw) {
    const Candidate drawn = best(waiting_time(rates, indices(rates.size()), seed, draw));
    if (std::isinf(drawn.cost)) {
      throw std::runtime_error("too few of the points differ; --clusters can be at most " +
                               std::to_string(draw));
    }
    const auto point = points.row(drawn.index);
    const Vector<float> centre(point.begin(), point.end());
    centres.insert(centres.end(), point.begin(), point.end());
    Vector<float> gaps = sum.rows(squared_gap(points, per_column(centre)));
    rates = draw == 0 ? std::move(gaps) : lower(rates, gaps);
  }
  return {k, points.columns(), std::move(centres)};
}

void sample(int argc, char** argv) {
  std::string path, labels_path, centres_path;
  std::size_t k = 8, most = 300, seed = 1;
  samples::parse(argc, argv,
                 "Sorts points into clusters, each around its centre. The inertia is the sum of\n"
                 "the squared distances from the points to their centres.",
                 {{"FILE", path, "a .npy file with one point a row, or with one axis"},
                  {"--clusters", k, "how many"},
                  {"--iterations", most, "at most, if the centres keep moving", 0},
                  {"--seed", seed, "for the choice of the first centres", 0},
                  {"--labels FILE", labels_path, "a .npy file for each point's cluster"},
                  {"--centres FILE", centres_path, "a .npy file for the centres, one a row"}});
  const samples::Points points = samples::read_points(path);
  const std::size_t n = points.rows.rows(), d = points.rows.columns();
  samples::require(k <= n, "--clusters is " + std::to_string(k) + ", but can be at most " +
                               std::to_string(n) + ", the number of points");
  samples::plan_npy(labels_path);
  samples::plan_npy(centres_path);

  Matrix<float> centres = first_centres(points.rows, k, seed);
  std::size_t iterations = 0;
  bool settled = false;
  for (; iterations < most && !settled; ++iterations) {
    Matrix<float> next = moved(centres, points.rows);
    settled = std::ranges::equal(next.read(), centres.read());
    centres = std::move(next);
  }
  const Vector<Candidate> choices = nearest(points.rows, centres);
  const Vector<Index> labels = index_of(choices);
  const Vector<std::uint64_t> sizes = tally(labels, k);
  const double inertia = sum(cost_of(choices)).value() * points.unit * points.unit;

  const Matrix<double> places = points.restored(centres);
  std::printf("points: %zu x %zu\niterations: %zu, %s\ninertia: %.6g\n", n, d, iterations,
              settled ? "settled" : "not settled", inertia);
  std::printf("cluster       size  centre\n");
  for (std::size_t c = 0; c < k; ++c) {
    std::printf("%7zu %10" PRIu64 " ", c, sizes[c]);
    for (std::size_t axis = 0; axis < d; ++axis) {
      std::printf(" %.*g", points.digits(axis), places(c, axis));
    }
    std::printf("\n");
  }
  samples::save_npy(labels_path, labels);
  samples::save_npy(centres_path, places);
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
