// Two products from one skeleton: the usual one, and the min-plus product, whose powers give the
// shortest paths of a graph.

#include <chrono>
#include <cmath>
#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"

using namespace ossicle;

const Zip<float(float, float)> mul{"float func(float a, float b) { return a * b; }"};
const Zip<float(float, float)> add{"float func(float a, float b) { return a + b; }"};
const Reduce<float(float)> sum{add.source(), 0.0f};
const Reduce<float(float)> least{"float func(float a, float b) { return min(a, b); }", INFINITY};

const AllPairs<float(float, float)> product{sum, mul};
const AllPairs<float(float, float)> min_plus{least, add};

const Map<float(IndexPoint)> pattern{
    "float func(IndexPoint p, int period) { return (p.x + 2 * p.y) % period; }"};
// A ring, in which a step forward costs 1 and a step back 3.
const Map<float(IndexPoint)> ring{R"(
  float func(IndexPoint p, long size) {
    const long ahead = (p.x - p.y + size) % size;
    return ahead <= 1 ? ahead : ahead == size - 1 ? 3 : INFINITY;
  })"};

void sample(int argc, char** argv) {
  std::size_t n = 1000, d = 1000, m = 1000;
  samples::parse(argc, argv, "Multiplies two matrices, and finds a graph's shortest paths.",
                 {{"--rows", n, "of the first matrix, and nodes of the graph"},
                  {"--depth", d, "columns of the first matrix and rows of the second", 0},
                  {"--columns", m, "of the second matrix"}});

  const Matrix<float> a = pattern(indices(n, d), 5), b = pattern(indices(d, m), 7);
  Context::current().finish();
  Matrix<float> c = product(a, b);  // the first call builds the kernels
  std::printf("c(0, 0) = %.9g\nc(%zu, %zu) = %.9g\n", c.get(0, 0), n - 1, m - 1,
              c.get(n - 1, m - 1));

  const auto begin = std::chrono::steady_clock::now();
  product(out(c), a, b);
  Context::current().finish();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - begin;
  std::printf("%.1f GFLOP/s\n", 2e-9 * static_cast<double>(n * d * m) / time.count());

  Matrix<float> paths = ring(indices(n, n), n);
  for (std::size_t edges = 1; edges < n; edges *= 2) min_plus(out(paths), paths, paths);
  for (const std::size_t node : {n / 2, n - 1 - n / 10}) {
    std::printf("the shortest path from node 0 to node %zu costs %g\n", node, paths.get(0, node));
  }
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
