#pragma once

#include <cstddef>

#include "data.hpp"

namespace bench::lines {

/// The sums of the rows or columns of a matrix that holds the first elements of `Data::x`.
struct Work {
  std::size_t rows;
  std::size_t columns;
  bool of_rows;

  std::size_t sums() const { return of_rows ? rows : columns; }
};

Trial openmp(Data& data, Work work);
/// A product with a vector of ones. Offers nothing if cuBLAS is not installed.
Trial cublas(Data& data, Work work);

}  // namespace bench::lines
