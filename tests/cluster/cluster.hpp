#pragma once

#include <ossicle/mpi.hpp>

#include "support/support.hpp"

namespace ossicle::test {

/// For tests that need `OSSICLE_TEST_RANKS`. Their suites' names begin with `Cluster`.
class OnCluster : public OnFirstSetup {
 protected:
  OnCluster();

  /// Each rank holds only its block of it.
  template <class T>
  static Vector<T> spread(const std::vector<T>& elements) {
    return mpi::scatter(Vector<T>(elements));
  }
  static Matrix<int> spread(std::size_t rows, std::size_t columns,
                            const std::vector<int>& elements) {
    return mpi::scatter(Matrix<int>(rows, columns, elements));
  }

  /// Fewer elements than ranks, blocks of unequal size, and blocks of several tiles.
  static constexpr std::size_t sizes[] = {1, 2, 3, 7, 1001, 70'001};

  int rank = 0;
  int ranks = 1;
};

}  // namespace ossicle::test
