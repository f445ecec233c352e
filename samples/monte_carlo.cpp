// Estimates pi from random points. Each is a function of the seed and its index, so none is stored
// and the count is the same on any devices.

#include <cinttypes>
#include <cmath>
#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"

using namespace ossicle;

// The test is in integers, because devices may round x * x + y * y differently.
const Map<std::int64_t(Index)> in_circle{R"(
  long func(Index i, ulong seed) {
    const long2 point = convert_long2(random_uniform(seed, i).xy * 0x1p24f);
    return point.x * point.x + point.y * point.y < (1L << 48);
  })"};
const Reduce<std::int64_t(std::int64_t)> sum{"long func(long a, long b) { return a + b; }", 0};

void sample(int argc, char** argv) {
  std::size_t points = 50'000'000, seed = 1;
  samples::parse(
      argc, argv, "Estimates pi from the share of random points in a quarter circle.",
      {{"--points", points, "how many to draw"}, {"--seed", seed, "of the generator", 0}});

  const std::int64_t hits = sum(in_circle(indices(points), seed));

  const double share = static_cast<double>(hits) / static_cast<double>(points);
  const double standard_error = std::sqrt(share * (1 - share) / static_cast<double>(points));
  std::printf("%" PRId64 " of %zu points are in the circle\npi = %.6f +- %.6f\n", hits, points,
              4 * share, 4 * standard_error);
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
