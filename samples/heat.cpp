// Heat spreads from a hot square through an insulated plate: a Stencil that is iterated in place.
// It also runs under mpirun.

#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"
#include "common/image.hpp"
#include "common/ranks.hpp"

using namespace ossicle;

// With the default border, a cell outside equals the edge cell, so no heat leaves.
const Stencil<float(float)> conduct{R"(
  float func(float_window w, float rate) {
    const float own = at(w, 0, 0);
    return own + rate * (at(w, -1, 0) + at(w, 1, 0) + at(w, 0, -1) + at(w, 0, 1) - 4 * own);
  })"};

const Map<float(IndexPoint)> hot_square{R"(
  float func(IndexPoint p, long first, long last) {
    return min(p.x, p.y) >= first && max(p.x, p.y) <= last ? 100 : 0;
  })"};

const Map<uchar3(float)> glow{R"(
  uchar3 func(float degrees, float hottest) {
    return convert_uchar3_sat_rte(255 * (3 * degrees / hottest - (float3)(0, 1, 2)));
  })"};

const Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }"};
const Reduce<float(float)> greatest{"float func(float a, float b) { return fmax(a, b); }"};

void sample(int argc, char** argv) {
  std::string output = "heat.png";
  std::size_t side = 600, steps = 5000;
  float rate = 0.2f;
  samples::parse(argc, argv,
                 "Draws a plate at 0 degrees some time after its middle ninth was at 100.",
                 {{"--output", output, "the PNG file to write"},
                  {"--side", side, "cells along each side"},
                  {"--steps", steps, "time steps", 0},
                  {"--rate", rate, "diffusivity, in cells squared a step"}});
  samples::require(rate >= 0 && rate <= 0.25f, "--rate must be from 0 to 0.25 to be stable");
  if (samples::is_first_rank()) samples::plan_png(output);

  Matrix<float> plate = hot_square(indices(side, side), side / 3, side - 1 - side / 3);
  const auto report = [&](const char* when) {
    std::printf("%s: mean %.3f, hottest %.3f\n", when,
                sum(plate).value() / static_cast<double>(plate.size()), greatest(plate).value());
  };
  report("before");
  conduct.iterate(plate, static_cast<std::int64_t>(steps), rate);
  report("after");

  if (const auto picture = samples::on_first_rank(glow(plate, greatest(plate)))) {
    samples::write_png(output, *picture);
  }
  std::printf("wrote %s, %zu x %zu\n", output.c_str(), side, side);
}

int main(int argc, char** argv) { return samples::run_on_ranks(sample, argc, argv); }
