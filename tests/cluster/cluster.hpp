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

/// One folder for all ranks, which the first makes and removes.
class SharedFolder {
 public:
  SharedFolder() : path_(own_.path()) {
    path_.resize(4096);
    MPI_Bcast(path_.data(), static_cast<int>(path_.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
    path_.resize(path_.find('\0'));
  }
  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;
  ~SharedFolder() { MPI_Barrier(MPI_COMM_WORLD); }

  std::string path(const std::string& name = "") const { return path_ + '/' + name; }

 private:
  TemporaryFolder own_;
  std::string path_;
};

}  // namespace ossicle::test
