#pragma once

#include <cmath>
#include <cstddef>

#ifdef __CUDACC__
#define BENCH_ANYWHERE __host__ __device__
#else
#define BENCH_ANYWHERE
#endif

/// What the peers and the checks compute for one element, in C++ and as an OpenCL C expression in
/// `x` and `y` that also holds for vectors. Formulas with one input ignore `y`.
namespace bench::formula {

inline constexpr float gain = 3.0f;
inline constexpr float limit = 2.0f;

struct Identity {
  static constexpr int inputs = 1;
  static constexpr const char* text = "x";
  BENCH_ANYWHERE float operator()(float x, float /*y*/ = 0) const { return x; }
};

struct SquarePlusOne {
  static constexpr int inputs = 1;
  static constexpr const char* text = "x * x + 1.0f";
  BENCH_ANYWHERE float operator()(float x, float /*y*/ = 0) const { return x * x + 1.0f; }
};

struct Saxpy {
  static constexpr int inputs = 2;
  static constexpr const char* text = "3.0f * x + y";
  BENCH_ANYWHERE float operator()(float x, float y) const { return gain * x + y; }
};

struct Product {
  static constexpr int inputs = 2;
  static constexpr const char* text = "x * y";
  BENCH_ANYWHERE float operator()(float x, float y) const { return x * y; }
};

struct Magnitude {
  BENCH_ANYWHERE float operator()(float x) const { return fabsf(x); }
};

struct Clamp {
  BENCH_ANYWHERE float operator()(float x) const {
    const float raised = x > -limit ? x : -limit;
    return raised < limit ? raised : limit;
  }
};

/// Saxpy, Magnitude, Product and Clamp, fused by hand.
struct Chain {
  static constexpr int inputs = 2;
  static constexpr const char* text = "clamp(fabs(3.0f * x + y) * y, -2.0f, 2.0f)";
  BENCH_ANYWHERE float operator()(float x, float y) const {
    return Clamp{}(Magnitude{}(Saxpy{}(x, y)) * y);
  }
};

/// The five-point Poisson operator on a square grid with zeros around it.
template <class Size>
BENCH_ANYWHERE float poisson(const float* u, Size side, Size row, Size column) {
  const Size i = row * side + column;
  return 4 * u[i] - (column > 0 ? u[i - 1] : 0) - (column + 1 < side ? u[i + 1] : 0) -
         (row > 0 ? u[i - side] : 0) - (row + 1 < side ? u[i + side] : 0);
}

}  // namespace bench::formula
