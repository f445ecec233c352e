// A user's program, with the OpenCL header before or after Ossicle's.

#define CL_TARGET_OPENCL_VERSION 120

#ifdef OPENCL_FIRST
#include <CL/cl.h>
#endif

#include <ossicle/ossicle.hpp>

#ifndef OPENCL_FIRST
#ifdef CL_SUCCESS
#error "ossicle.hpp must not include OpenCL"
#endif
#include <CL/cl.h>
#endif

#include <cmath>
#include <cstdio>

using namespace ossicle;

struct Body {
  float3 position;
  uint mass;
};
OSSICLE_STRUCT(Body, position, mass)

static_assert(sizeof(float3) == sizeof(cl_float3));

int main() {
  const Map<float(Body)> root{
      "float func(Body b) { return clamp(sqrt(b.position.z), 0.0f, (float)b.mass); }"};
  const Zip<float(float, float)> mul{"float func(float a, float b) { return a * b; }"};
  const Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }"};

  const Vector<float> roots = root(Vector<Body>{{{0, 0, 9}, 5}, {{0, 0, 100}, 5}});
  const float dot = sum(mul(roots, Vector<float>{100, 10}));
  std::printf("%ld %ld %ld\n", std::lround(roots[0]), std::lround(roots[1]), std::lround(dot));
}
