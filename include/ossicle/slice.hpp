#pragma once

#include <cstddef>
#include <span>

#include <ossicle/arguments.hpp>
#include <ossicle/container.hpp>

namespace ossicle {

/// Some elements of a Vector, rows of a Matrix or planes of a Volume. A skeleton reads and writes
/// them where they are, as a container of their own that cannot be resized.
///
/// It sees what its container holds at each use, which must still include those elements. It
/// follows the elements when the container is moved from, and keeps them when that is destroyed.
template <class T, int Rank>
class Slice : public Container<T, Rank> {
  using Base = Container<T, Rank>;

 public:
  Slice(Base& whole, std::size_t first, std::size_t count)
      : Base(array_of(whole).slice(first, count, false)) {}
  /// It cannot be written.
  Slice(const Base& whole, std::size_t first, std::size_t count)
      : Base(array_of(whole).slice(first, count, true)) {}

  /// Refers to the same elements.
  Slice(const Slice& other) : Base(other.array().slice(0, other.array().shape().slabs(), false)) {}
  Slice& operator=(const Slice&) = delete;
  ~Slice() = default;

  std::size_t planes() const { return this->array().shape().planes; }
  std::size_t rows() const { return this->array().shape().rows; }
  std::size_t columns() const { return this->array().shape().columns; }

  const T& operator[](std::size_t index) const { return this->indexed(index); }
  T& operator[](std::size_t index) { return this->indexed(index); }

 private:
  // These are for the container to decide.
  using Base::capacity;
  using Base::devices_changed;
  using Base::distribute;
  using Base::distribution;
  using Base::host_changed;
  using Base::is_on_devices;
  using Base::is_on_host;
  using Base::reset_distribution;
  using Base::upload;
};

/// For `out(x.slice(first, count))`. It lasts until the end of the statement.
template <class T, int Rank>
Out<Slice<T, Rank>> out(Slice<T, Rank>&& slice) {
  return Out<Slice<T, Rank>>(slice);
}

}  // namespace ossicle
