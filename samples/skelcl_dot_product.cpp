// The dot product as a program for SkelCL has it. The Zip and the Reduce fuse all the same.

#include <iostream>

#include <SkelCL/Reduce.h>
#include <SkelCL/SkelCL.h>
#include <SkelCL/Vector.h>
#include <SkelCL/Zip.h>

#include "common/command_line.hpp"

using namespace skelcl;

void sample(int argc, char** argv) {
  std::size_t size = 1000000;
  std::size_t deviceCount = 1;
  samples::parse(argc, argv,
                 "Computes the dot product of 1, 2, 3, 1, 2, 3, ... and 1, 2, 1, 2, ...",
                 {{"--size", size, "number of elements", 0},
                  {"--devices", deviceCount, "most devices to use"}});

  skelcl::init(nDevices(deviceCount).deviceType(device_type::DEFAULT));

  Zip<float(float, float)> mult("float func(float x, float y) { return x * y; }");
  Reduce<float(float)> sum("float func(float x, float y) { return x + y; }", "0");

  Vector<float> a(size);
  Vector<float> b(size);
  for (std::size_t i = 0; i < size; ++i) {
    a[i] = static_cast<float>(1 + i % 3);
    b[i] = static_cast<float>(1 + i % 2);
  }

  Vector<float> c = sum(mult(a, b));

  std::cout.precision(9);
  std::cout << "dot product: " << c.front() << '\n';
  // Ossicle's own interface sees the same devices.
  std::cout << "kernel launches: " << ossicle::Context::current().stats().launches << '\n';

  skelcl::terminate();
}

int main(int argc, char** argv) { return samples::run(sample, argc, argv); }
