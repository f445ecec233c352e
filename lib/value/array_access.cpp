#include "value/array_access.hpp"

#include "value/spans.hpp"

namespace ossicle::detail {
namespace {

using graph::Value;

/// Slices of the same elements share a Value, so that a call can see that it works in place.
std::shared_ptr<Value> view_of(const std::shared_ptr<Value>& whole, Range range) {
  const std::pair place{range.begin, range.end};
  if (const auto known = whole->views.find(place); known != whole->views.end()) {
    return known->second->shared_from_this();
  }
  auto view = std::make_shared<Value>(storage::Storage(whole->storage, range));
  whole->views.emplace(place, view.get());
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

void ArrayAccess::attach(const Array& slice, std::size_t first, std::size_t devices) {
  const Array& whole = slice.whole();
  slice.contents_ = view_of(share(whole), {first, first + slice.shape_.size()});
  value(slice)->loan = value(whole)->loan;
  const Range slabs{slice.origin_.first, slice.origin_.first + slice.shape_.slabs()};
  const Distribution& distribution = whole.placement_.distribution;
  slice.placement_ = {whole.shape_.rank == slice.shape_.rank
                          ? narrowed(distribution, whole.shape_.slabs(), slabs, devices)
                          : distribution,
                      whole.placement_.chosen};
}

void ArrayAccess::replace(Array& array, std::shared_ptr<Value> contents, const Shape& shape) {
  if (Value* old = value(array); old != nullptr && old != contents.get()) {
    old->set_owned(false);
    graph::bequeath_to_spans(array.contents_);
  }
  if (array.address_) array.recall_slices();
  const bool is_unsized = contents && contents->is_unsized;
  if (contents) {
    contents->set_owned(true);
    contents->holder.store(&array, std::memory_order_relaxed);
  }
  array.capacity_ = contents && !is_unsized ? contents->storage.capacity() : 0;
  array.contents_ = std::move(contents);
  array.shape_ = is_unsized ? Shape::empty(1) : shape;
  array.is_unsized_.store(is_unsized, std::memory_order_relaxed);
  array.pitch_ = 0;
  array.is_blank_ = false;
}

}  // namespace ossicle::detail
