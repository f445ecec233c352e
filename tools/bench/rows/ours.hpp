#pragma once

#include <memory>
#include <span>

#include <ossicle/ossicle.hpp>

#include "data.hpp"
#include "formulas.hpp"
#include "trial.hpp"

// What Ossicle's sides of the rows have in common.
namespace bench {

template <class Element, class T>
ossicle::Vector<Element> new_vector(std::span<const T> elements) {
  static_assert(sizeof(Element) == sizeof(T));
  ossicle::Vector<Element> vector(elements.size(), ossicle::unfilled);
  parallel_copy(std::as_bytes(elements), vector.data());
  return vector;
}

template <class Element = float, class T>
const ossicle::Vector<Element>& vector_of(Input<T>& input) {
  return input.template shared_copy<ossicle::Vector<Element>>(new_vector<Element, T>);
}

inline void finish() { ossicle::Context::current().finish(); }

/// Times `compute(result)` and the wait for it. The result stays alive from run to run.
template <class T = float, class Compute>
Trial vector_trial(const Compute& compute) {
  const auto result = std::make_shared<ossicle::Vector<T>>();
  return {[=] {
            compute(*result);
            finish();
          },
          [=] { return std::as_bytes(result->read()); }};
}

/// Times `compute()`, which returns a new container, and the wait for it.
template <class Compute>
Trial container_trial(const Compute& compute) {
  const auto result = std::make_shared<decltype(compute())>();
  return {[=] {
            *result = compute();
            finish();
          },
          [=] { return std::as_bytes(result->read()); }};
}

/// Times `compute()`, which returns a Scalar, and the reading of its value.
template <class Compute>
Trial scalar_trial(const Compute& compute) {
  const auto result = std::make_shared<decltype(compute().value())>();
  return {[=] { *result = compute().value(); }, [=] { return bytes_of(*result); }};
}

/// The plain one-line skeletons that the rows are written with.
struct Skeletons {
  using Map = ossicle::Map<float(float)>;
  using Zip = ossicle::Zip<float(float, float)>;

  Map identity{"float func(float v) { return v; }"};
  Map square_plus_one{"float func(float v) { return v * v + 1.0f; }"};
  Map magnitude{"float func(float v) { return fabs(v); }"};
  Map limited{"float func(float v, float limit) { return clamp(v, -limit, limit); }"};
  Zip saxpy{"float func(float x, float y, float a) { return a * x + y; }"};
  Zip mul{"float func(float a, float b) { return a * b; }"};
  ossicle::Reduce<float(float)> sum{"float func(float a, float b) { return a + b; }", 0.0f};

  ossicle::Scalar<float> chain(const ossicle::Vector<float>& x,
                               const ossicle::Vector<float>& y) const {
    return sum(limited(mul(magnitude(saxpy(x, y, formula::gain)), y), formula::limit));
  }
};

inline const Skeletons& skeletons() {
  static const Skeletons all;
  return all;
}

}  // namespace bench
