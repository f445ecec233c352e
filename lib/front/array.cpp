#include <ossicle/detail/array.hpp>

#include <cstring>
#include <utility>

#include <ossicle/detail/combiner.hpp>
#include <ossicle/detail/rank_access.hpp>
#include <ossicle/error.hpp>

#include "ranks/together.hpp"
#include "schedule/compute.hpp"
#include "schedule/submit.hpp"
#include "support/repeat.hpp"
#include "support/text.hpp"
#include "value/spans.hpp"

namespace ossicle::detail {
namespace {

using graph::Value;
using runtime::Lock;
using storage::Access;

Value* value_of(const Array& array) { return ArrayAccess::value(array); }

bool is_borrowed(const Array& array) { return value_of(array) != nullptr && value_of(array)->loan; }

bool is_shared(const Array& array) { return is_borrowed(array) && value_of(array)->is_shared(); }

void require_writable(const Array& array) {
  if (is_borrowed(array) && value_of(array)->loan->read_only) {
    throw ArgumentError(text("this container ", value_of(array)->loan->why_read_only()));
  }
}

void require_own_memory(const Array& array) {
  if (is_borrowed(array))
    throw ArgumentError("a container that borrows or shares memory cannot change its size");
}

bool is_spread(const Array& array) { return value_of(array) != nullptr && value_of(array)->share; }

/// Whether new elements must go where the old ones are, because a mutable span shows those.
bool stays_open(const Array& array) {
  const Lock lock;
  const Value* value = value_of(array);
  return value != nullptr && graph::is_open(*value) && !value->failure;
}

void require_whole(const Array& array) {
  if (!is_spread(array)) return;
  throw ArgumentError(
      "this container is spread over several ranks, so it cannot be resized or accessed as a "
      "whole. Use mpi::local_part or mpi::gather");
}

void require_held(const Array& array, Range wanted) {
  if (!is_spread(array)) return;
  const Range own = value_of(array)->share->own;
  if (own.contains(wanted)) return;
  throw ArgumentError(
      text("element ", own.contains({wanted.begin, wanted.begin + 1}) ? own.end : wanted.begin,
           " belongs to another rank; this one holds ",
           own.empty() ? "none" : text("those from ", own.begin, " to ", own.end - 1),
           ". Use mpi::local_part or mpi::gather"));
}

/// Where element 0 would be, were the rank's elements part of a whole.
std::byte* origin_of_held(const Array& array, std::size_t only, Access access) {
  if (only == Array::everything) require_whole(array);
  const std::size_t row = array.shape().rank == 1 ? 1 : array.shape().columns;
  require_held(array, {only - only % row, only - only % row + row});
  const Lock lock;
  Value& value = *value_of(array);
  graph::compute(value);
  if (access != Access::read) graph::compute_readers(value);
  const Range own = value.share->own;
  return value.on_host(own, access) - own.begin * array.type().size;
}

}  // namespace

Array::Array(const Type& type, Shape shape) : type_(&type), shape_(shape) {
  if (shape == Shape::empty(shape.rank)) return;
  const Lock lock;
  ArrayAccess::replace(*this, Value::make(type, checked(shape).size()), shape);
}

Array Array::spread(const Type& type, Shape shape) {
  Array array(type, shape);
  if (!array.contents_) return array;
  const Lock lock;
  if (const runtime::Ranks* ranks = graph::current_ranks()) {
    ArrayAccess::replace(array, Value::make(type, shape.size(), graph::Share::of(*ranks, shape)),
                         shape);
  }
  return array;
}

Array::Array(const Type& type, Shape shape, ForeignMemory memory) : Array(type, shape) {
  if (memory.pitch != 0 && memory.pitch < shape.columns) {
    throw ArgumentError(
        text("the pitch, ", memory.pitch, ", is less than the ", shape.columns, " columns"));
  }
  if (shape.size() == 0) return;
  if (memory.data == nullptr ||
      reinterpret_cast<std::uintptr_t>(memory.data) % type.alignment != 0) {
    throw ArgumentError(text("borrowed memory must not be null, and must be aligned to ",
                             type.alignment, " bytes for ", type.name));
  }
  const Lock lock;
  Value& value = *value_of(*this);
  pitch_ = memory.pitch == shape.columns ? 0 : memory.pitch;
  if (!memory.owner) {
    value.loan = {memory.data, shape.planes * shape.rows, shape.columns * type.size,
                  pitch_ * type.size, memory.read_only};
  }
  if (pitch_ == 0) {
    value.storage = {
        type.size, capacity_,
        runtime::Memory::foreign(memory.data, capacity_ * type.size, std::move(memory.owner))};
    if (!value.loan) value.readable = memory.data;
  }
}

Array::Array(Array&& other, Shape shape)
    : Array(other.is_slice() ? Array(other) : std::move(other)) {
  try {
    resize(shape);
  } catch (...) {
    if (!other.is_slice()) swap(other);
    throw;
  }
}

Array::Array(const Array& other) : Array(*other.type_, other.shape()) {
  if (!other.is_slice()) placement_ = other.placement_;
  if (shape_.size() == 0) return;
  const Lock lock;
  if (other.is_slice()) graph::attach(other, 1, false);
  Value& source = *value_of(other);
  graph::compute(source);
  if (source.loan) source.take_loan();
  if (source.is_spread()) {
    if (other.is_slice()) {
      throw ArgumentError(
          "a slice of a container that is spread over several ranks cannot be copied without "
          "communicating. Use a Map or mpi::gather");
    }
    ArrayAccess::replace(*this, Value::make(*type_, shape_.size(), source.share), shape_);
  }
  Value& value = *value_of(*this);
  value.storage.copy(source.storage, source.held(shape_.size()));
  if (source.readable != nullptr) value.readable = value.on_host({0, shape_.size()}, Access::read);
}

void Array::find_size() const {
  const Lock lock;
  Value& value = *value_of(*this);
  if (value.is_unsized) graph::compute(value);
  if (!is_unsized()) return;  // another thread was first
  shape_ = {.columns = value.size};
  capacity_ = value.size > 0 ? value.storage.capacity() : 0;
  is_unsized_.store(false, std::memory_order_release);
}

bool Array::is_on_host() const {
  if (is_slice()) return whole().is_on_host();
  if (is_unsized()) return false;
  if (shape_.size() == 0 || contents_->readable != nullptr) return true;
  const Lock lock;
  const Value& value = *value_of(*this);
  return !value.producer && value.storage.filling({0, shape_.size()}) != nullptr;
}

void Array::distribute(Distribution distribution) {
  const Combiner* combiner = combiner_of(distribution);
  if (combiner != nullptr && mismatch(combiner->type(), *type_)) {
    throw ArgumentError(text("Distribution::copy: the identity is ", combiner->type().name,
                             ", but the elements are ", type_->name));
  }
  placement_ = {std::move(distribution), true};
}

const std::byte* Array::fetch_for_reading(std::size_t only) const {
  if (is_slice()) {
    const std::size_t first = first_in_whole(false);
    return whole().read(only == everything ? only : first + only) + first * type_->size;
  }
  if (!contents_) return nullptr;
  if (is_spread(*this)) return origin_of_held(*this, only, Access::read);
  const Lock lock;
  Value& value = *value_of(*this);
  graph::compute_for_host(value);
  if (pitch_ != 0 || value.is_shared()) value.take_loan();
  const std::byte* data =
      value.on_host({0, std::max<std::size_t>(shape().size(), 1)}, Access::read);
  if (pitch_ == 0 && !value.is_shared()) value.readable = data;
  return data;
}

std::byte* Array::fetch_for_writing(std::size_t only) {
  if (is_slice()) {
    const std::size_t first = first_in_whole(true);
    return whole().write(only == everything ? only : first + only) + first * type_->size;
  }
  if (!contents_) return nullptr;
  if (is_spread(*this)) return origin_of_held(*this, only, Access::update);
  require_writable(*this);
  if (pitch_ != 0) {
    throw ArgumentError(
        "borrowed memory with a pitch is not contiguous: write it by element or by "
        "row, and read it with read()");
  }
  if (is_shared(*this)) {
    throw ArgumentError(
        "this container shares OpenCL memory, so the host gets no mutable pointer: read it with "
        "read() or get(), and write it with set(), fill() or a skeleton");
  }
  const Lock lock;
  Value& value = *value_of(*this);
  graph::compute_for_host(value);
  graph::compute_readers(value);
  value.on_host({0, shape().size()}, Access::read);
  std::byte* data = value.on_host({0, capacity()}, Access::overwrite);
  value.readable = value.writable = value.exposed = data;
  return data;
}

std::byte* Array::pitched_row(std::size_t row, bool writing) const {
  if (writing) require_writable(*this);
  return value_of(*this)->loan->data + row * pitch_ * type_->size;
}

void Array::get(std::size_t index, void* element) const {
  check_index("index", index, shape().size());
  if (is_slice()) return whole().get(first_in_whole(false) + index, element);
  require_held(*this, {index, index + 1});
  const std::size_t size = type_->size;
  if (contents_->readable != nullptr || (is_borrowed(*this) && !is_shared(*this))) {
    std::memcpy(element, read_row(index / shape().columns) + index % shape().columns * size, size);
    return;
  }
  const Lock lock;
  Value& value = *value_of(*this);
  graph::compute(value);
  if (value.loan) value.take_loan();
  value.get(index, element);
}

void Array::set(std::size_t index, const void* element) {
  check_index("index", index, shape().size());
  if (is_slice()) return whole().set(first_in_whole(true) + index, element);
  require_held(*this, {index, index + 1});
  const std::size_t size = type_->size;
  if (contents_->writable != nullptr || (is_borrowed(*this) && !is_shared(*this))) {
    std::memmove(write_row(index / shape().columns) + index % shape().columns * size, element,
                 size);
    return;
  }
  require_writable(*this);
  const Lock lock;
  Value& value = *value_of(*this);
  graph::compute(value);
  graph::compute_readers(value);
  if (value.loan) value.take_loan();
  runtime::wait_unlocked(value.storage.waits_for(nullptr, {index, index + 1}, Access::overwrite));
  value.storage.set(index, element);
}

bool Array::fill_lazily(const void* element) {
  const Lock lock;
  const Value* old = value_of(*this);
  // The program may look through a pointer that it has, or a span.
  if (is_slice() || shape_.size() == 1 || old->loan || old->writable != nullptr ||
      graph::is_open(*old) || old->storage.image()) {
    return false;
  }
  const std::vector pattern(static_cast<const std::byte*>(element),
                            static_cast<const std::byte*>(element) + type_->size);
  if (old->share) {
    ArrayAccess::replace(*this, Value::make(*type_, shape_.size(), old->share), shape_);
  } else {
    reset(shape_);
  }
  Value& value = *value_of(*this);
  const Range own = value.held(shape_.size());
  // If the host has no room for them, this is the time to say so.
  value.storage.prepare(nullptr, own, Access::overwrite);
  value.storage.fill(own, pattern.data());
  value.close_host_access();
  if (value.exposed != nullptr) value.on_host(own, Access::read);
  return true;
}

void Array::fill(std::size_t first, const void* element) {
  const std::size_t size = shape().size();
  if (first >= size || (first == 0 && fill_lazily(element))) return;
  const std::span bytes(static_cast<const std::byte*>(element), type_->size);
  if (is_slice() ? is_spread(whole()) : is_spread(*this)) {
    const Lock lock;
    if (!is_slice() && !stays_open(*this))
      ArrayAccess::replace(*this, Value::make(*type_, size, value_of(*this)->share), shape_);
    const Held held = held_elements(*this, true);
    return repeat(held.elements, held.count, bytes);
  }
  if (const Array& all = ArrayAccess::whole(*this); is_shared(all)) {
    const std::size_t offset = is_slice() ? first_in_whole(true) : 0;
    require_writable(all);
    const Lock lock;
    Value& value = *value_of(all);
    value.take_loan();
    std::byte* data = value.on_host({offset + first, offset + size}, Access::overwrite);
    repeat(data, size - first, bytes);
    return value.return_loan(true);
  }
  if (is_slice()) return repeat(write() + first * type_->size, size - first, bytes);
  require_writable(*this);
  if (pitch_ != 0) {
    for (std::size_t row = 0; row < size / shape().columns; ++row) {
      repeat(write_row(row), shape().columns, bytes);
    }
    return;
  }
  std::byte* data = nullptr;
  {
    const Lock lock;
    if (first == 0) reset(shape_);
    Value& value = *value_of(*this);
    graph::compute(value);
    graph::compute_readers(value);
    data = value.on_host({first, size}, Access::overwrite);
    if (first == 0) value.readable = data;
  }
  repeat(data, size - first, bytes);
}

void Array::reserve(std::size_t capacity) {
  if (capacity <= this->capacity()) return;
  require_whole(*this);
  require_own_memory(*this);
  const Lock lock;
  std::shared_ptr<Value> larger = Value::make(*type_, capacity);
  // Growing is for elements that the host will write, so find out now if there is no room for them.
  larger->storage.prepare(nullptr, {0, capacity}, Access::overwrite);
  if (Value* value = value_of(*this)) {
    graph::compute(*value);
    larger->storage.copy(value->storage, {0, shape().size()});
  }
  ArrayAccess::replace(*this, std::move(larger), shape_);
}

void Array::resize(Shape shape) {
  if (is_unsized() && checked(shape).size() == 0) return reset(shape);
  if (shape == this->shape()) return;
  require_own_memory(*this);
  if (checked(shape).size() == 0) return reset(shape);
  if (shape.size() != shape_.size()) require_whole(*this);
  // Growing step by step must not copy the elements at each.
  if (shape.size() > capacity_) reserve(std::max(shape.size(), shape_.size() + shape_.size() / 2));
  if (contents_->writable == nullptr) {
    const Lock lock;
    graph::compute(*value_of(*this));  // a deferred result has the shape of its call
  }
  shape_ = shape;
}

void Array::resize_grid(Shape shape, const void* element) {
  if (shape == this->shape()) return;
  require_own_memory(*this);
  require_whole(*this);
  Array grid(*type_, shape);
  grid.fill(0, element);
  const std::size_t row_bytes = std::min(shape.columns, shape_.columns) * type_->size;
  for (std::size_t plane = 0; row_bytes > 0 && plane < std::min(shape.planes, shape_.planes);
       ++plane) {
    for (std::size_t row = 0; row < std::min(shape.rows, shape_.rows); ++row) {
      std::memcpy(grid.write_row(plane * shape.rows + row), read_row(plane * shape_.rows + row),
                  row_bytes);
    }
  }
  grid.placement_ = placement_;
  swap(grid);
}

void Array::assign(Shape shape, const void* element) {
  if (shape == shape_ && stays_open(*this)) return fill(0, element);
  if (graph::current_ranks() == nullptr || is_borrowed(*this)) {
    reset(shape);
    return fill(0, element);
  }
  Array filled = spread(*type_, shape);
  filled.fill(0, element);
  filled.placement_ = placement_;
  swap(filled);
}

void Array::reset(Shape shape) {
  if (shape != shape_) require_own_memory(*this);
  if (is_borrowed(*this)) return;
  const Lock lock;
  const std::size_t size = checked(shape).size();
  const Value* old = value_of(*this);
  if (size <= capacity_ && !is_spread(*this) && !is_unsized() &&
      (old == nullptr || (old->can_overwrite() && !graph::is_on_show(*old)))) {
    if (contents_ && size > shape_.size()) value_of(*this)->close_host_access();
    shape_ = shape;
    return;
  }
  std::shared_ptr<Value> fresh = Value::make(*type_, size);
  if (fresh) fresh->storage.prepare(nullptr, {0, size}, Access::overwrite);
  ArrayAccess::replace(*this, std::move(fresh), shape);
}

}  // namespace ossicle::detail
