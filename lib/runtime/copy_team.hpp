#pragma once

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace ossicle::runtime {

/// Threads that share copies on the host with the caller. One core alone cannot keep a GPU's bus
/// busy. They start at the first large copy, and stay for as long as the outermost team of this
/// thread lives, since starting or waking them takes as long as copying many megabytes.
class CopyTeam {
 public:
  CopyTeam();
  CopyTeam(const CopyTeam&) = delete;
  CopyTeam& operator=(const CopyTeam&) = delete;
  ~CopyTeam();

  static void copy(std::byte* to, const std::byte* from, std::size_t bytes);

 private:
  void hire(std::size_t bytes);
  void share(std::byte* to, const std::byte* from, std::size_t bytes);
  bool take_slice();
  void help();

  static constexpr int dismissed = -1;

  std::byte* to_ = nullptr;
  const std::byte* from_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t slice_ = 0;
  /// The slices that nobody has taken, and those that are not yet copied.
  std::atomic<int> open_ = 0;
  std::atomic<int> unfinished_ = 0;
  std::size_t bytes_so_far_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace ossicle::runtime
