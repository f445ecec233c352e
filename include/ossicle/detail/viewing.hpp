#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include <ossicle/detail/argument.hpp>
#include <ossicle/detail/index_map.hpp>

namespace ossicle::detail {

/// The untyped view: an index map, and the container that it looks into. What makes a further view
/// throws ArgumentError if that does not fit.
class OSSICLE_API Viewing {
 public:
  /// Of all elements. It follows the container as a slice does, or else takes it over.
  Viewing(const Array& container, bool read_only);
  explicit Viewing(Array&& container);

  /// Any map of the container's elements. Axes before the last three count as planes.
  Viewing mapped(IndexMap map) const;
  /// The same elements in the same order, as a container of this shape. No further view can be
  /// made of it.
  Viewing shaped(const Shape& shape) const;
  /// Of one with a single axis. Without a count, a call takes it from its other inputs.
  Viewing per_row(std::optional<std::size_t> columns) const;
  Viewing per_column(std::optional<std::size_t> rows) const;
  /// Reverses the axes.
  Viewing transposed() const;
  /// Keeps `count` places along an axis.
  Viewing strided(std::size_t axis, std::size_t first, std::size_t count,
                  std::ptrdiff_t step) const;

  /// Throws ArgumentError while an extent is left to a call.
  Shape shape() const;
  /// A container with what the view shows now. It takes no memory until it has to be stored.
  Array elements() const;

  Argument as_input() const;
  /// For some rows and columns of a Matrix.
  Argument as_output() const;
  /// Writes an input with as many elements to its places, of which no two may be the same. One
  /// device does all of it.
  void put(const Argument& input) const;

 private:
  class Given;

  /// Writes a container of its shape to its elements.
  void assign(const Array& elements) const;

  Viewing repeated(const char* name, std::size_t axis, std::optional<std::size_t> count) const;

  std::shared_ptr<Array> source_;
  IndexMap map_;
  /// The function that made it, for messages.
  const char* name_ = "view";
  std::optional<std::size_t> open_axis_;
  std::optional<Shape> shape_;
};

}  // namespace ossicle::detail
