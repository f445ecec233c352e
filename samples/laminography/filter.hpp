#pragma once

#include <cstddef>
#include <cstdint>

#include <ossicle/matrix.hpp>

namespace laminography {

struct Filter {
  enum class Kind : std::uint8_t { ram_lak, hamming, butterworth, none };

  Kind kind = Kind::ram_lak;
  /// Butterworth's: the frequency that is halved, as a share of Nyquist's, and the steepness.
  double cutoff = 0.5;
  std::size_t order = 4;

  bool operator==(const Filter&) const = default;
};

/// A row times this matrix is the row, extended without end by its edge values, convolved with the
/// filter. It is empty for `none`.
ossicle::Matrix<float> filter_matrix(const Filter& filter, std::size_t columns);

}  // namespace laminography
