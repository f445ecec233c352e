// A Zip and a Reduce, which fuse: the products are never stored.

#include <cinttypes>
#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"

using namespace ossicle;

void sample(int argc, char** argv) {
  std::size_t size = 1'000'000;
  samples::parse(argc, argv,
                 "Computes the dot product of 1, 2, 3, 1, 2, 3, ... and 1, 2, 1, 2, ...",
                 {{"--size", size, "number of elements", 0}});

  const Zip<float(float, float)> mul{"float func(float a, float b) { return a * b; }"};
  const Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }", 0.0f};

  Vector<float> x(size), y(size);
  float *xs = x.data(), *ys = y.data();
  for (std::size_t i = 0; i < size; ++i) {
    xs[i] = static_cast<float>(1 + i % 3);
    ys[i] = static_cast<float>(1 + i % 2);
  }

  const float dot = sum(mul(x, y));

  std::printf("dot product: %.9g\nkernel launches: %" PRIu64 "\n", dot,
              Context::current().stats().launches);
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
