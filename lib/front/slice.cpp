// A slice names a place in another Array. Since that one's Value may be replaced at any time, the
// slice gets a Value of its own only when a call needs it.

#include <optional>

#include <ossicle/error.hpp>

#include "runtime/process.hpp"
#include "support/text.hpp"
#include "value/array_access.hpp"

namespace ossicle::detail {
namespace {

using graph::Value;

void check_range(const Shape& whole, std::size_t first, std::size_t count) {
  if (first <= whole.slabs() && count <= whole.slabs() - first) return;
  const char* slab = whole.rank == 1 ? "element" : whole.rank == 2 ? "row" : "plane";
  throw ArgumentError(text("a slice of ", count_of(count, slab), " from ", slab, ' ', first,
                           " does not fit a container of ", to_string(whole), " elements"));
}

}  // namespace

/// It outlives the container if slices do. It changes only under the Lock.
struct Array::Address {
  /// Valid unless `forward` is set.
  Array* array = nullptr;
  /// That of the container which the elements were moved to, and the way back.
  std::shared_ptr<Address> forward;
  std::weak_ptr<Address> back;
  /// What the container held when it was destroyed.
  std::optional<Array> remains;
};

Array& Array::whole() const {
  const Address* last = origin_.whole.get();
  while (last->forward) last = last->forward.get();
  return *last->array;
}

const std::shared_ptr<Array::Address>& Array::address() const {
  const runtime::Lock lock;
  if (!address_) {
    address_ = std::make_shared<Address>();
    address_->array = const_cast<Array*>(this);
  }
  return address_;
}

// `std::swap` is three moves, after which each slice must be with its own container again. So the
// slices are only forwarded, and not handed over.
void Array::forward_slices(Array& to) noexcept {
  const runtime::Lock lock;
  if (address_.use_count() == 1) return address_.reset();
  if (address_->forward) return;
  address_->forward = to.address();
  address_->forward->back = address_;
}

void Array::recall_slices() noexcept {
  const runtime::Lock lock;
  address_->forward.reset();
}

void Array::leave_address() noexcept {
  const runtime::Lock lock;
  const std::shared_ptr<Address> own = std::move(address_);
  if (!own->forward) {
    own->array = &own->remains.emplace(*type_, Shape::empty(shape_.rank));
    return own->array->exchange(*this);
  }
  // The way stays short, however often the elements move on.
  if (const auto before = own->back.lock(); before && before->forward == own) {
    before->forward = own->forward;
    own->forward->back = before;
  }
}

Array Array::slice(std::size_t first, std::size_t count, bool read_only) const {
  Shape shape = this->shape();
  check_range(shape, first, count);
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
  part.origin_ = {is_slice() ? origin_.whole : address(), origin_.first + first,
                  read_only || origin_.read_only};
  return part;
}

std::size_t Array::first_in_whole(bool writing) const {
  const Array& container = whole();
  const Shape& all = container.shape();
  if (writing && origin_.read_only) {
    throw ArgumentError("a slice of a const container cannot be written");
  }
  // In a container of another rank, which has taken the elements over, it keeps its flat place.
  const bool is_alike = all.rank == shape_.rank;
  if (is_alike ? all.slab_size() != shape_.slab_size() || (all.rank == 3 && all.rows != shape_.rows)
               : (origin_.first + shape_.slabs()) * shape_.slab_size() > all.size()) {
    throw ArgumentError(text("the container of a slice of ", to_string(shape_),
                             " elements has become ", to_string(all)));
  }
  if (is_alike) check_range(all, origin_.first, shape_.slabs());
  const Value* value = ArrayAccess::value(container);
  if (value != nullptr && value->loan && !value->is_shared() && shape_.size() > 0) {
    throw ArgumentError("the container of a slice has begun to borrow memory; slice it again");
  }
  return origin_.first * shape_.slab_size();
}

}  // namespace ossicle::detail
