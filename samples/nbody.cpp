// A disc of stars under its own gravity. AllPairs adds up the pull of each batch of stars on each
// star, so that n^2 interactions take n * sqrt(n) elements of memory.

#include <cmath>
#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"

using namespace ossicle;

// A star is its position, with its mass in w. A field is an acceleration, with the potential in w.
const Zip<float4(float4, float4)> pull{R"(
  float4 func(float4 star, float4 other, float softening) {
    const float3 way = other.xyz - star.xyz;
    const float nearness = rsqrt(dot(way, way) + softening * softening);
    return other.w * nearness * (float4)(way * (nearness * nearness), -1);
  })"};
const Reduce<float4(float4)> add{"float4 func(float4 a, float4 b) { return a + b; }", float4{}};
const AllPairs<float4(float4, float4)> pull_of_batches{add, pull};

// Element (y, x) is star `y * down + x * across`, or has no mass if there is no such star.
const Map<float4(IndexPoint)> arrange{R"(
  float4 func(IndexPoint p, float4_vector_t stars, long down, long across) {
    const long i = p.y * down + p.x * across;
    return i < stars.size ? get(stars, i) : 0;
  })"};
const Zip<float4(float4, float4)> advance{
    "float4 func(float4 v, float4 rate, float time) { v.xyz += time * rate.xyz; return v; }"};
// The potential includes the star's own, and counts each pair twice.
const Zip<float(float4, float4, float4)> energy{R"(
  float func(float4 star, float4 velocity, float4 field, float softening) {
    return 0.5f * star.w * (dot(velocity, velocity) + field.w + star.w / softening);
  })"};
const Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }", 0.0f};

Vector<float4> field_of(const Vector<float4>& stars, float softening) {
  const std::size_t n = stars.size();
  const auto batches = static_cast<std::size_t>(std::sqrt(n));
  const std::size_t depth = (n + batches - 1) / batches;
  // Row i repeats star i, and column j holds batch j.
  return add.rows(pull_of_batches(arrange(indices(n, depth), stars, 1, 0),
                                  arrange(indices(depth, batches), stars, batches, 1), softening));
}

void sample(int argc, char** argv) {
  std::size_t n = 4096, steps = 50;
  float step = 0.01f, softening = 0.05f;
  samples::parse(argc, argv, "Moves a turning disc of stars, and checks that its energy is kept.",
                 {{"--stars", n, "how many"},
                  {"--steps", steps, "how many", 0},
                  {"--step", step, "the time that each takes"},
                  {"--softening", softening, "the distance below which the pull fades"}});
  if (!(softening > 0)) throw std::runtime_error("--softening must be above 0");

  // A sunflower's spiral, of radius 1 and mass 1.
  Vector<float4> stars(n), velocities(n);
  const float mass = 1 / static_cast<float>(n);
  for (std::size_t i = 0; i < n; ++i) {
    const auto place = static_cast<double>(i);
    const double radius = std::sqrt((place + 0.5) * mass), angle = 2.399963 * place;
    const auto x = static_cast<float>(radius * std::cos(angle));
    const auto y = static_cast<float>(radius * std::sin(angle));
    stars[i] = {x, y, 0, mass};
    velocities[i] = {-y, x, 0, 0};
  }

  Vector<float4> field = field_of(stars, softening);
  const float before = sum(energy(stars, velocities, field, softening));
  for (std::size_t s = 0; s < steps; ++s) {  // leapfrog
    advance(out(velocities), velocities, field, step / 2);
    advance(out(stars), stars, velocities, step);
    field = field_of(stars, softening);
    advance(out(velocities), velocities, field, step / 2);
  }
  const float after = sum(energy(stars, velocities, field, softening));

  const float4 last = stars.get(n - 1);
  std::printf("energy: %.5f before, %.5f after\nthe outermost star is now at %.4f, %.4f\n", before,
              after, last.x, last.y);
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
