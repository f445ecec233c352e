#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <span>

#include "data.hpp"
#include "trial.hpp"

namespace bench {

/// Throws if a Trial's result is wrong.
using Check = std::function<void(Bytes result)>;

void require_size(Bytes result, std::size_t bytes);
[[noreturn]] void wrong_element(std::size_t index, float found, float expected);

Check equals(float expected);
Check equals(Affine expected);

/// Compares each of `size` floats with `expected(index)`. It may be off by `tolerance`, and by a
/// `share` of what is expected.
template <class Expected>
Check each_is(std::size_t size, const Expected& expected, float tolerance = 0, float share = 0) {
  return [=](Bytes result) {
    require_size(result, size * sizeof(float));
    const auto* found = reinterpret_cast<const float*>(result.data());
    std::size_t first_wrong = size;
#pragma omp parallel for reduction(min : first_wrong)
    for (std::size_t i = 0; i < size; ++i) {
      const float wanted = expected(i);
      const bool is_near = std::abs(found[i] - wanted) <= tolerance + share * std::abs(wanted);
      if (!is_near && i < first_wrong) first_wrong = i;
    }
    if (first_wrong < size) wrong_element(first_wrong, found[first_wrong], expected(first_wrong));
  };
}

template <class Formula>
auto elements_of(Data& data) {
  const float* x = data.x().data();
  const float* y = Formula::inputs == 2 ? data.y().data() : x;
  return [x, y](std::size_t i) { return Formula{}(x[i], y[i]); };
}

template <class Formula>
Check is_each(Data& data) {
  return each_is(data.size(), elements_of<Formula>(data));
}

template <class Formula>
Check is_sum_of(Data& data) {
  const auto element = elements_of<Formula>(data);
  const std::size_t size = data.size();
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (std::size_t i = 0; i < size; ++i) total += element(i);
  return equals(static_cast<float>(total));
}

}  // namespace bench
