#pragma once

#include <array>
#include <memory>

namespace ossicle::graph {

/// Keeps a few freed blocks for the next call. Values and nodes are too large for malloc's own fast
/// path. It needs the Lock, as making and destroying those does.
template <class T>
class Recycler {
 public:
  using value_type = T;

  Recycler() = default;
  template <class U>
  explicit Recycler(const Recycler<U>& /*other*/) {}

  T* allocate(std::size_t /*one*/) {
    return count_ > 0 ? spare_[--count_] : std::allocator<T>().allocate(1);
  }
  void deallocate(T* block, std::size_t /*one*/) {
    if (count_ == most) return std::allocator<T>().deallocate(block, 1);
    spare_[count_++] = block;
  }

  bool operator==(const Recycler&) const = default;

 private:
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t most = 0;
#else
  static constexpr std::size_t most = 256;
#endif

  static inline std::array<T*, most + 1> spare_;
  static inline std::size_t count_ = 0;
};

template <class T, class... Arguments>
std::shared_ptr<T> make_recycled(Arguments&&... arguments) {
  return std::allocate_shared<T>(Recycler<T>(), std::forward<Arguments>(arguments)...);
}

}  // namespace ossicle::graph
