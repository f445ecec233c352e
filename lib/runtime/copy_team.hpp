#pragma once

#include <barrier>
#include <cstddef>
#include <thread>
#include <vector>

namespace ossicle::runtime {

/// Threads that share each copy with the caller. One core alone cannot keep a GPU's bus busy.
class CopyTeam {
 public:
  /// Takes as many threads as pay for copies of this size.
  explicit CopyTeam(std::size_t bytes);
  CopyTeam(const CopyTeam&) = delete;
  CopyTeam& operator=(const CopyTeam&) = delete;
  ~CopyTeam();

  void copy(std::byte* to, const std::byte* from, std::size_t bytes);

 private:
  void copy_share(std::size_t member) const;

  std::size_t members_;
  std::barrier<> meeting_;
  std::byte* to_ = nullptr;  // null tells the helpers to leave
  const std::byte* from_ = nullptr;
  std::size_t bytes_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace ossicle::runtime
