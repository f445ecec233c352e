#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <ossicle/source.hpp>

namespace ossicle {

namespace graph {
class Function;
}

namespace detail {
/// Fails a `static_assert` only when its template is used.
template <class>
inline constexpr bool never = false;
}  // namespace detail

/// What Ossicle has proved about a function. Where it is unsure, it assumes the worse.
struct Facts {
  /// The function's name in the source.
  std::string name;
  /// It has no effect but its result, and uses no work-item function. Such calls are fused.
  bool pure = false;
  /// It uses work-item functions, barriers or local memory.
  bool uses_work_items = false;
  /// Swapping its first two arguments never changes the result.
  bool commutative = false;
  /// The parameters through which it may write.
  std::vector<std::string> written;
};

/// What all skeletons have in common. They are immutable and cheap to copy, and any number of
/// threads may call one.
class OSSICLE_API Skeleton {
 public:
  // Moving copies, so that no skeleton is ever without its function.
  Skeleton(const Skeleton&) = default;
  Skeleton& operator=(const Skeleton&) = default;
  ~Skeleton() = default;

  const Source& source() const;
  Facts facts() const;

 protected:
  explicit Skeleton(std::shared_ptr<const graph::Function> function)
      : function_(std::move(function)) {}

  const std::shared_ptr<const graph::Function>& function() const { return function_; }

 private:
  std::shared_ptr<const graph::Function> function_;
};

}  // namespace ossicle
