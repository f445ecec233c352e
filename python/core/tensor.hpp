#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <ossicle/detail/array.hpp>
#include <ossicle/detail/index_map.hpp>

namespace ossicle::python {

namespace nb = nanobind;

using detail::Array;
using detail::IndexMap;
using detail::Shape;
using detail::Type;
using Extents = std::vector<std::size_t>;

/// Copies, exported arrays and running calls share one, and only a sole owner writes to it.
using Contents = std::shared_ptr<Array>;

Contents share(Array array);

/// The container of these extents whose columns are the last `tail` axes. A Volume has three axes.
Shape shape_for(const Extents& extents, int rank, std::size_t tail = 1);
/// A Vector, or a Matrix whose rows are the last axis.
Shape usual_shape(const Extents& extents);

/// The base of `ossicle.Array`: an index map into contents. It needs the GIL.
class Tensor {
 public:
  /// Shows all elements, in order.
  Tensor(Contents contents, nb::object dtype, const Extents& extents);
  /// With the container's own axes. The size of a Vector may be unknown so far.
  Tensor(Contents contents, nb::object dtype, int rank);

  /// An instance of the Python class.
  static nb::object wrap(Tensor tensor);
  static const Tensor* in(nb::handle object);

  const nb::object& dtype() const { return dtype_; }
  Contents contents() const;
  /// Grows with each write.
  std::size_t version() const;
  std::size_t ndim() const { return map_.axes.size(); }
  bool is_unsized() const { return is_unsized_; }
  /// It shows all elements of its contents, in order.
  bool is_whole() const { return is_whole_; }
  bool is_writable() const { return is_writable_; }
  /// It stands for one of NumPy's scalars, and so is never changed in place.
  bool is_scalar() const { return is_scalar_; }
  Tensor as_scalar(bool is_one) &&;
  bool shares_with(const Tensor& other) const { return slot_ == other.slot_; }

  /// These wait for a size that is not known yet.
  const IndexMap& map() const;
  Extents extents() const;

  Tensor view(IndexMap other, bool writable) const;

  /// A view of a part of each element, such as a field. No index map can say that, so
  /// `get(whole)` makes the parts anew after a write, and `put(whole, parts)` passes writes on.
  static Tensor parts_of(nb::object whole, nb::object get, nb::object put);

  /// These need a `writers_turn`, and the last must follow the others. All views see the write.
  Contents contents_to_write() const;
  void replace(Contents contents) const { slot_->contents = std::move(contents); }
  void end_write() const;

 private:
  struct Origin {
    nb::object whole, get, put;
    Extents extents;
    /// The version of the whole that the contents show.
    std::optional<std::size_t> shown;
  };

  struct Slot {
    Contents contents;
    std::size_t writes = 0;
    std::unique_ptr<Origin> origin = nullptr;
  };

  std::shared_ptr<Slot> slot_;
  nb::object dtype_;
  mutable IndexMap map_;
  mutable bool is_unsized_ = false;
  bool is_whole_ = true;
  bool is_writable_ = true;
  bool is_scalar_ = false;
};

/// Threads that write parts of one array would otherwise each write a copy of their own.
std::unique_lock<std::recursive_mutex> writers_turn();

/// The planner runs a call at once if it alone keeps large inputs alive, as it would the copies of
/// NumPy's arrays. So the last few live on until this is called, at a total or a wait.
void forget_passing_copies();

}  // namespace ossicle::python
