#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <ossicle/detail/export.hpp>

namespace ossicle {

namespace detail {
class Combiner;
}

template <class Combine, class Identity>
class CombinedCopies;

/// How a container, and the work on it, is spread over a context's devices. A Matrix is split
/// between rows, a Volume between planes.
class OSSICLE_API Distribution {
 public:
  enum class Kind : std::uint8_t { block, single, copy };

  /// Even blocks.
  Distribution() = default;

  /// One contiguous part a device: even, or in proportion to one weight a device. Whole numbers
  /// that add up to the number of elements, rows or planes are the parts' exact sizes.
  static Distribution block() { return {}; }
  static Distribution block(std::vector<double> weights);

  static Distribution single(std::size_t device = 0);

  /// Every device sees all of it. A call that several devices share can only read it.
  static Distribution copy();

  /// For a container that a function writes on every device: the first device starts from the
  /// contents, the others from `identity`, and the copies are then combined element by element.
  /// `combine` is OpenCL C source, a Reduce, or a C++ callable, which runs on the host.
  template <class Combine, class Identity>
  static CombinedCopies<Combine, Identity> copy(Combine combine, Identity identity) {
    return {std::move(combine), identity};
  }

  Kind kind() const { return kind_; }
  /// The device of `single`.
  std::size_t device() const { return device_; }
  /// Empty for even blocks.
  const std::vector<double>& weights() const { return weights_; }

  /// Whether it can be used with this many devices.
  bool fits(std::size_t devices) const;

  /// The elements, rows or planes that each of `devices` devices works on, out of `count`. Even
  /// blocks differ by at most one, with the larger first.
  std::vector<std::size_t> part_sizes(std::size_t count, std::size_t devices) const;

  bool operator==(const Distribution&) const = default;

 private:
  template <class, class>
  friend class CombinedCopies;
  friend const detail::Combiner* combiner_of(const Distribution& distribution) {
    return distribution.combiner_.get();
  }

  Kind kind_ = Kind::block;
  std::size_t device_ = 0;
  std::vector<double> weights_;
  std::shared_ptr<const detail::Combiner> combiner_;
};

}  // namespace ossicle
