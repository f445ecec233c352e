#pragma once

#include "value/value.hpp"

namespace ossicle::detail {

/// The library's view of a container.
class ArrayAccess {
 public:
  /// Null while the capacity is 0.
  static graph::Value* value(const Array& array) {
    return static_cast<graph::Value*>(array.contents_.get());
  }
  static std::shared_ptr<graph::Value> share(const Array& array) {
    return std::static_pointer_cast<graph::Value>(array.contents_);
  }

  /// Itself, unless it is a slice.
  static const Array& whole(const Array& array) {
    return *(array.is_slice() ? &array.whole() : &array);
  }

  /// The index of a slice's first element. Throws ArgumentError if the slice no longer fits its
  /// container, or cannot be written.
  static std::size_t first_in_whole(const Array& slice, bool writing) {
    return slice.first_in_whole(writing);
  }

  /// Gives a slice a Value and a distribution, from those that its container has now.
  static void attach(const Array& slice, std::size_t first, std::size_t devices);

  /// Gives the container other contents. If their size is not known, it has no use for `shape`.
  static void replace(Array& array, std::shared_ptr<graph::Value> contents, const Shape& shape);

  /// Whether the container is known to have this shape, without a wait.
  static bool has_shape(const Array& array, const Shape& shape) {
    return !array.is_unsized() && array.shape_ == shape;
  }

  /// Takes on a call's distribution, unless the user chose one.
  static void inherit(Array& array, const Distribution& distribution) {
    if (!array.placement_.chosen) array.placement_.distribution = distribution;
  }
};

}  // namespace ossicle::detail
