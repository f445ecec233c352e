// The members of Array with which a program says where the elements are, or asks.

#include <ossicle/context.hpp>
#include <ossicle/error.hpp>

#include "runtime/process.hpp"
#include "runtime/trace.hpp"
#include "schedule/chunks.hpp"
#include "schedule/compute.hpp"
#include "support/text.hpp"
#include "value/spans.hpp"

namespace ossicle::detail {
namespace {

using graph::Value;
using runtime::Lock;
using storage::Access;

void refuse_slice(const Array& array) {
  if (array.is_slice()) throw ArgumentError("a slice's container decides where its elements are");
}

/// Null if there are no elements, or each call reads them anew.
Value* resident(const Array& array) {
  refuse_slice(array);
  Value* value = ArrayAccess::value(array);
  const Lock lock;
  return array.shape().size() == 0 || value->loan || graph::is_open(*value) ? nullptr : value;
}

/// What each of the current context's devices should have.
storage::Partition wanted_parts(const Array& array) {
  const runtime::DeviceSet& devices = *devices_of(Context::current());
  const auto& [distribution, chosen] = array.placement();
  const Range held = ArrayAccess::value(array)->held(array.shape().size());
  if (distribution.kind() != Distribution::Kind::copy) {
    const bool usable = chosen || distribution.fits(devices.size());
    storage::Partition parts =
        storage::partition(devices, usable ? distribution : Distribution(), array.shape());
    for (storage::Part& part : parts) part.range = intersection(part.range, held);
    return parts;
  }
  storage::Partition copies;
  for (std::size_t d = 0; d < devices.size(); ++d) {
    copies.push_back({&devices[d], held});
  }
  return copies;
}

/// Those that fit one buffer. Calls take the others in chunks.
storage::Partition parts_that_fit(const Array& array) {
  storage::Partition parts;
  std::ranges::copy_if(
      wanted_parts(array), std::back_inserter(parts), [&](const storage::Part& part) {
        return part.range.size() * array.type().size <= part.device->info().max_allocation;
      });
  return parts;
}

void expose(Value& value, std::byte* data) {
  const Lock lock;
  value.exposed = data;
  value.storage.expose();
}

void require_movable(const Array& array) {
  refuse_slice(array);
  const Value* value = ArrayAccess::value(array);
  if (value != nullptr && (value->loan || value->share)) {
    throw ArgumentError(
        "a container that borrows memory or is spread over ranks cannot move to a HostVector");
  }
}

/// What one part of a deferred call reads of a container.
Range range_read(const graph::Call& call, const storage::Part& part, const Array& array) {
  const auto is_it = [&](const auto& read) {
    return read.value.get() == ArrayAccess::value(array);
  };
  const bool keeps_to_part = call.function->signature().reads == Signature::Reads::elements &&
                             !call.second && call.result_shape.rank <= call.shape.rank;
  return keeps_to_part && std::ranges::any_of(call.inputs, is_it) &&
                 std::ranges::none_of(call.extras, is_it)
             ? part.range
             : Range{0, array.shape().size()};
}

/// Whether a deferred call would read the host's copy of a container, not a device's own.
bool sees_host(const graph::Node& reader, const Array& array) {
  if (reader.pattern.role == graph::Role::update) return false;
  const storage::Storage& storage = ArrayAccess::value(array)->storage;
  return std::ranges::any_of(reader.call.partition, [&](const storage::Part& part) {
    return storage.works_on_host(*part.device) ||
           !storage.is_current(*part.device, range_read(reader.call, part, array));
  });
}

}  // namespace

void Array::upload() const {
  Value* value = resident(*this);
  if (value == nullptr) return;
  runtime::Fences fences;
  {
    const Lock lock;
    graph::compute(*value);
    value->writable = nullptr;
    const runtime::trace::Cause cause("requested");
    for (const storage::Part& part : parts_that_fit(*this)) {
      value->storage.prepare(part.device, part.range, Access::read);
    }
    value->storage.tidy();
    fences = value->storage.host_conflicts({0, shape().size()}, Access::read);
  }
  runtime::wait_for(fences);
}

bool Array::is_on_devices() const {
  const Lock lock;
  const Value* value = resident(*this);
  if (value == nullptr) return shape().size() == 0;
  if (value->producer || !value->readers.empty()) return true;
  return value->writable == nullptr &&
         std::ranges::all_of(wanted_parts(*this), [&](const storage::Part& part) {
           return value->storage.is_current(*part.device, part.range);
         });
}

void Array::host_changed() {
  Value* value = resident(*this);
  if (value == nullptr) return;
  if (value->exposed != nullptr && value->writable == nullptr) {
    const Lock lock;
    if (std::ranges::any_of(value->readers,
                            [&](auto& reading) { return sees_host(*reading.node, *this); })) {
      throw ArgumentError(
          "the container was changed through a pointer that was kept across a call, and that call "
          "has not read it yet. Access the container again before the first write, as with "
          "begin()");
    }
    graph::compute_readers(*value);
    while (value->producer && value->producer->runner != std::thread::id())
      graph::await_other_thread();
    value->drop_producer();
    value->on_host({0, shape().size()}, Access::overwrite);
  }
  write();
}

void Array::devices_changed() {
  Value* value = resident(*this);
  if (value == nullptr) return;
  const Lock lock;
  if (value->producer && value->producer->pattern.role != graph::Role::update) return;
  graph::compute(*value);
  value->close_host_access();
  for (const storage::Part& part : parts_that_fit(*this)) {
    value->storage.wrote(value->storage.prepare(part.device, part.range, Access::read), part.range);
    if (part.range.size() == shape().size()) break;
  }
  value->storage.tidy();
}

void Array::spare_host_copy() const {
  if (!contents_ || contents_->exposed == nullptr || shape().size() == 0) return;
  runtime::Fences fences;
  {
    const Lock lock;
    Value& value = *ArrayAccess::value(*this);
    if (value.producer) graph::compute(value);
    const auto can_wait = [&](const graph::Reading& reading) {
      return reading.node->pattern.role == graph::Role::each &&
             !graph::is_too_large_for_table(reading.node->call, 4 * value.storage.bytes());
    };
    if (!std::ranges::all_of(value.readers, can_wait)) graph::compute_readers(value);
    if (!value.readers.empty()) {
      value.storage.keep_apart();
      const graph::Call& call = value.readers.back().node->call;
      for (const storage::Part& part : call.partition) {
        value.storage.prepare(part.device, range_read(call, part, *this), Access::read);
      }
      value.storage.tidy();
    }
    const runtime::Region host =
        value.storage.prepare(nullptr, {0, shape().size()}, Access::overwrite);
    fences = host.memory->conflicts(host.bytes, runtime::Use::write);
  }
  runtime::wait_for(fences);
}

void Array::forget_pointers() {
  if (!contents_) return;
  contents_->writable = contents_->exposed = nullptr;
}

void Array::adopt(std::size_t size, ForeignMemory memory) {
  require_movable(*this);
  Shape shape = this->shape();
  if (size != shape.size()) {
    const std::size_t slab = shape.slab_size();
    if (slab == 0 || size % slab != 0) {
      throw ArgumentError(text("the std::vector behind a container of ", to_string(shape),
                               " elements now has ", size, ", which are not whole ",
                               shape.rank == 2 ? "rows" : "planes"));
    }
    (shape.rank == 1 ? shape.columns : shape.rank == 2 ? shape.rows : shape.planes) = size / slab;
  }
  std::byte* const data = memory.data;
  Array adopted(*type_, shape, std::move(memory));
  if (Value* value = ArrayAccess::value(adopted)) expose(*value, data);
  adopted.placement_ = placement_;
  swap(adopted);
}

void Array::keep_in(ForeignMemory memory) {
  require_movable(*this);
  const Lock lock;
  const Range all{0, shape().size()};
  if (all.empty()) return ArrayAccess::replace(*this, nullptr, this->shape());
  Value* value = ArrayAccess::value(*this);
  if (std::byte* const data = memory.data; value->exposed != data) {
    graph::compute(*value);
    Array moved(*type_, shape_, std::move(memory));
    Value& fresh = *ArrayAccess::value(moved);
    expose(fresh, data);
    fresh.storage.copy(value->storage, all);
    if (value->readable == nullptr) fresh.close_host_access();
    moved.placement_ = placement_;
    swap(moved);
    value = &fresh;
  }
  graph::compute_readers(*value);
  if (value->producer) graph::compute(*value);
  runtime::wait_unlocked(value->storage.host_conflicts(all, Access::update));
}

}  // namespace ossicle::detail
