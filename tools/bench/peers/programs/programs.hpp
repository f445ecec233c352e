#pragma once

#include <cstddef>

#include "peers/fused.hpp"

// Whole programs in OpenCL, fused by hand. Each result is floats.
namespace bench::programs {

/// The sum, the sum of squares, the lowest and the highest.
Trial statistics(const SharedDevice& device, Input<float>& x);
/// The sum of the squares of the elements below a half.
Trial filtered_sum(const SharedDevice& device, Input<float>& x);
/// The most that an element lies below an earlier one.
Trial drawdown(const SharedDevice& device, Input<float>& x);
/// The sum of the Black-Scholes prices of calls that are struck at 100 and run for a year, with a
/// rate of 5% and a volatility of 20%.
Trial option_prices(const SharedDevice& device, Input<float>& spots);

/// The mean of each cell's four neighbours, followed by the largest change of a cell. The cells are
/// the first of `Data::x`, with zeros around them.
Trial jacobi(const SharedDevice& device, Data& data, Plate plate);

/// The kernels of `small_cg` are laid out for this side.
inline constexpr Poisson small_poisson{.side = 128, .iterations = 200};

/// The solution of `small_poisson`, in one launch.
Trial small_cg(const SharedDevice& device, Data& data);

}  // namespace bench::programs
