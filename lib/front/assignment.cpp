// How an Array's contents pass to another: moves, swaps, and assignments, which write borrowed
// memory, and what a mutable span shows, instead of replacing it.

#include <utility>

#include <ossicle/error.hpp>

#include "runtime/process.hpp"
#include "schedule/compute.hpp"
#include "schedule/showing.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

using graph::Value;

const graph::Loan* loan_of(const Array& array) {
  const Value* value = array.is_slice() ? nullptr : ArrayAccess::value(array);
  return value != nullptr && value->loan ? &*value->loan : nullptr;
}

/// `elements` is no slice, and has memory of its own.
void write_loan(Array& array, const Array& elements) {
  if (elements.shape() != array.shape()) {
    throw ArgumentError(text("cannot assign ", to_string(elements.shape()),
                             " elements to a container that borrows or shares ",
                             to_string(array.shape()),
                             ". Assign {} first if it is to let go of that memory"));
  }
  Value& target = *ArrayAccess::value(array);
  Value& source = *ArrayAccess::value(elements);
  if (target.loan->read_only) {
    throw ArgumentError(text("this container ", target.loan->why_read_only()));
  }
  if (source.is_spread()) {
    throw ArgumentError(
        "a container that is spread over several ranks cannot be assigned to one that borrows or "
        "shares memory. Pass that as out(...), or assign the result of mpi::all_gather");
  }
  if (!target.is_shared()) elements.read();  // waits without the Lock
  const runtime::Lock lock;
  graph::compute(source);
  graph::compute_readers(target);
  target.take_loan();
  target.storage.copy(source.storage, {0, array.shape().size()});
  target.return_loan(true);
}

/// Does the assignment if a mutable span shows elements of the same shape.
bool write_shown(Array& array, const Array& elements) {
  Value* target = ArrayAccess::value(array);
  if (target == nullptr || array.is_slice() || !graph::is_open(*target) ||
      array.shape() != elements.shape() || loan_of(elements) != nullptr) {
    return false;
  }
  const Array own = elements;  // NOLINT(performance-*): it may be a slice of the target
  const runtime::Lock lock;
  Value& source = *ArrayAccess::value(own);
  if (target->failure || target->share != source.share) return false;
  graph::compute(source);
  graph::compute_readers(*target);
  target->storage.copy(source.storage, target->held(array.shape().size()));
  target->close_host_access();
  graph::return_to_spans(*target);
  return true;
}

}  // namespace

bool Array::writes_assigned(const Array& other, bool moved) const {
  const graph::Loan* loan = loan_of(*this);
  if (loan == nullptr || (other.is_blank_ && other.shape().size() == 0)) return false;
  // Nobody expects a result in const memory, or in what was exported for reading.
  if (loan->read_only && (!loan->shared || loan->shared->frozen)) return false;
  return !moved || loan_of(other) == nullptr;
}

Array::Array(Array&& other) noexcept : type_(other.type_), shape_(Shape::empty(other.shape_.rank)) {
  take(other);
}

Array& Array::operator=(const Array& other) {
  if (this == &other) return *this;
  if (write_shown(*this, other)) {
    placement_ = other.placement_;
  } else if (!writes_assigned(other, false)) {
    Array(other).swap(*this);
  } else if (other.is_slice() || loan_of(other) != nullptr) {
    write_loan(*this, Array(other));  // the two may overlap
  } else {
    write_loan(*this, other);
  }
  return *this;
}

Array& Array::operator=(Array&& other) {  // NOLINT(performance-noexcept-move-constructor)
  if (this == &other) return *this;
  if (writes_assigned(other, true)) return *this = std::as_const(other);
  if (write_shown(*this, other)) {
    placement_ = other.placement_;
    return *this;
  }
  Array old(other.type(), Shape::empty(other.shape_.rank));
  swap(old);
  take(other);
  return *this;
}

Array::~Array() {
  if (address_) leave_address();
  if (!contents_) return;
  const runtime::Lock lock;
  ArrayAccess::replace(*this, nullptr, shape_);
}

void Array::swap(Array& other) noexcept {
  exchange(other);
  if (address_) recall_slices();
  if (other.address_) other.recall_slices();
}

void Array::take(Array& other) noexcept {
  exchange(other);
  if (other.address_) other.forward_slices(*this);
}

void Array::exchange(Array& other) noexcept {
  std::swap(type_, other.type_);
  std::swap(shape_, other.shape_);
  std::swap(capacity_, other.capacity_);
  std::swap(pitch_, other.pitch_);
  std::swap(placement_, other.placement_);
  std::swap(contents_, other.contents_);
  std::swap(origin_, other.origin_);
  std::swap(is_blank_, other.is_blank_);
  constexpr auto relaxed = std::memory_order_relaxed;
  const bool was_unsized = is_unsized_.load(relaxed);
  is_unsized_.store(other.is_unsized_.load(relaxed), relaxed);
  other.is_unsized_.store(was_unsized, relaxed);
  for (const Array* holder : {this, &other}) {
    if (holder->contents_) holder->contents_->holder.store(holder, relaxed);
  }
}

}  // namespace ossicle::detail
