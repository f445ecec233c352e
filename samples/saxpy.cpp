// y = a x + y: a Zip with an extra argument, written into one of its inputs.

#include <cstdio>

#include <ossicle/ossicle.hpp>

#include "common/command_line.hpp"

using namespace ossicle;

void sample(int argc, char** argv) {
  std::size_t size = 1'000'000;
  float a = 2.5f;
  samples::parse(argc, argv, "Computes y = a x + y for x = 0, 1, 2, ... and y = 1.",
                 {{"--size", size, "number of elements"}, {"--a", a, "the factor"}});

  const Zip<float(float, float)> saxpy{
      "float func(float x, float y, float a) { return a * x + y; }"};

  Vector<float> x(size), y(size, 1.0f);
  std::size_t count = 0;
  for (float& element : x) element = static_cast<float>(count++);

  saxpy(out(y), x, y, a);

  // get() fetches one element and leaves the rest on the devices.
  for (const std::size_t i : {std::size_t{0}, size / 2, size - 1}) {
    std::printf("y[%zu] = %.9g\n", i, y.get(i));
  }
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
