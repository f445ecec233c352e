// A slice names a place in another Array. Since that one's Value may be replaced at any time, the
// slice gets a Value of its own only when a call needs it.

#include <ossicle/error.hpp>

#include "graph/deferral.hpp"
#include "runtime/process.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

using graph::Value;

void check_range(const Shape& whole, std::size_t first, std::size_t count) {
  if (first <= whole.slabs() && count <= whole.slabs() - first) return;
  const char* slab = whole.rank == 1 ? "element" : whole.rank == 2 ? "row" : "plane";
  throw ArgumentError(text("a slice of ", count_of(count, slab), " from ", slab, ' ', first,
                           " does not fit a container of ", to_string(whole), " elements"));
}

/// Slices of the same elements share a Value, so that a call can see that it works in place.
std::shared_ptr<Value> view_of(const std::shared_ptr<Value>& whole, Range range) {
  for (Value* view : whole->views) {
    if (view->storage.place() == range) return view->shared_from_this();
  }
  auto view = std::make_shared<Value>(storage::Storage(whole->storage, range));
  whole->views.push_back(view.get());
  view->base = whole;
  return view;
}

/// Keeps each of the slabs with the device that has it.
Distribution narrowed(const Distribution& whole, std::size_t slabs, Range range,
                      std::size_t devices) {
  if (devices == 1 || whole.kind() != Distribution::Kind::block || !whole.fits(devices)) {
    return whole;
  }
  std::vector<double> sizes;
  Range part;
  for (const std::size_t size : whole.part_sizes(slabs, devices)) {
    part = {part.end, part.end + size};
    sizes.push_back(static_cast<double>(intersection(part, range).size()));
  }
  return Distribution::block(std::move(sizes));
}

}  // namespace

Array Array::slice(std::size_t first, std::size_t count, bool read_only) const {
  check_range(shape_, first, count);
  Shape shape = shape_;
  (shape.rank == 1 ? shape.columns : shape.rank == 2 ? shape.rows : shape.planes) = count;
  const Value* value = is_slice() ? nullptr : ArrayAccess::value(*this);
  if (value != nullptr && value->loan && !value->is_shared() && shape.size() > 0) {
    const std::size_t rows = shape.rank == 3 ? shape.rows : 1;
    const std::size_t stride = pitch_ == 0 ? shape.slab_size() : pitch_ * rows;
    std::byte* data = value->loan->data + first * stride * type_->size;
    Array borrowed(*type_, shape, {data, nullptr, pitch_, read_only || value->loan->read_only});
    borrowed.placement_ = placement_;
    return borrowed;
  }
  Array part(*type_, Shape::empty(shape.rank));
  part.shape_ = shape;
  part.origin_ = {origin_.whole != nullptr ? origin_.whole : const_cast<Array*>(this),
                  origin_.first + first, read_only || origin_.read_only};
  return part;
}

std::size_t Array::first_in_whole(bool writing) const {
  const Shape& whole = origin_.whole->shape_;
  if (writing && origin_.read_only) {
    throw ArgumentError("a slice of a const container cannot be written");
  }
  if (whole.slab_size() != shape_.slab_size() || (whole.rank == 3 && whole.rows != shape_.rows)) {
    throw ArgumentError(text("the container of a slice of ", to_string(shape_),
                             " elements has become ", to_string(whole)));
  }
  check_range(whole, origin_.first, shape_.slabs());
  const Value* value = ArrayAccess::value(*origin_.whole);
  if (value != nullptr && value->loan && !value->is_shared() && shape_.size() > 0) {
    throw ArgumentError("the container of a slice has begun to borrow memory; slice it again");
  }
  return origin_.first * shape_.slab_size();
}

void ArrayAccess::attach(const Array& slice, std::size_t devices, bool writing) {
  const std::size_t first = slice.first_in_whole(writing);
  if (slice.shape_.size() == 0) return;
  const Array& whole = *slice.origin_.whole;
  if (!value(whole)->backlog) graph::compute(*value(whole));  // the call may add to it
  slice.contents_ = view_of(share(whole), {first, first + slice.shape_.size()});
  value(slice)->loan = value(whole)->loan;
  const Range slabs{slice.origin_.first, slice.origin_.first + slice.shape_.slabs()};
  slice.placement_ = {narrowed(whole.placement_.distribution, whole.shape_.slabs(), slabs, devices),
                      whole.placement_.chosen};
}

}  // namespace ossicle::detail
