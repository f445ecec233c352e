#include "launch/conveyor.hpp"

#include <ossicle/detail/streaming.hpp>
#include <ossicle/error.hpp>

#include "runtime/process.hpp"
#include "runtime/trace.hpp"

namespace ossicle::graph {
namespace {

// A result that is smaller than this share of the memory is left on its device.
constexpr std::size_t kept_share = 8;

thread_local Conveyor* innermost = nullptr;

detail::ChunkWatcher& watcher() {
  static auto* const function = new detail::ChunkWatcher;
  return *function;
}

}  // namespace

Chunking chunking() { return innermost != nullptr ? innermost->how_ : Chunking::none; }

Conveyor::Conveyor(Chunking how, const Call& call, std::function<Needs(const storage::Part&)> reads)
    : outer_(std::exchange(innermost, this)), how_(how), call_(call), reads_(std::move(reads)) {}

Conveyor::~Conveyor() { innermost = outer_; }

Conveyor* Conveyor::current() { return chunking() != Chunking::none ? innermost : nullptr; }

void Conveyor::in_turn(std::size_t count, const std::function<Needs(std::size_t)>& needs,
                       const std::function<void(std::size_t)>& work) {
  is_in_turn_ = true;
  for (std::size_t k = 0; k < count; ++k) {
    show(k, count, call_.first_device());
    expected_ = k + 1 < count ? needs(k + 1) : Needs();
    work(k);
    has_launched_in_turn_ = false;
    if (how_ != Chunking::streamed) continue;
    const storage::Pin pin;
    exchange(std::exchange(expected_, {}), std::exchange(outgoing_, std::exchange(held_, {})));
  }
  is_in_turn_ = false;
}

void Conveyor::send(Value& value, Range range) {
  (is_in_turn_ ? held_ : outgoing_).push_back({value.weak_from_this(), range});
}

void Conveyor::report(std::size_t k, std::size_t count, runtime::Device& device) {
  if (!is_in_turn_ && count >= call_.partition.size()) show(k, count, device);
}

// Otherwise the host could be far ahead of the device.
void Conveyor::show(std::size_t k, std::size_t count, runtime::Device& device) {
  if (how_ != Chunking::streamed || !watcher()) return;
  runtime::wait_unlocked(std::exchange(shown_, device.pending_work()));
  if (watcher()) watcher()(call_.function->description(), k + 1, count);
}

void Conveyor::before_kernel(runtime::Device& device) const {
  if (how_ == Chunking::streamed && !has_launched_in_turn_ && !device.shares_host_memory())
    runtime::branch_off_both(device);
}

void Conveyor::reserve() {
  try {
    for (const auto& [value, device, range, extent] : expected_) {
      if (!value->storage.works_on_host(*device))
        value->storage.prepare(device, range, Access::overwrite, extent);
    }
  } catch (const OutOfMemory&) {
    return;  // the rest comes when this kernel's buffers can go
  }
}

void Conveyor::exchange(const Needs& needs, const std::vector<Parcel>& parcels) {
  const runtime::trace::Cause cause("streaming");
  std::vector<storage::Storage::Delivery> deliveries;
  SmallVector<std::shared_ptr<Value>> leaving;
  for (const auto& [value, range] : parcels) {
    if (const std::shared_ptr<Value> alive = value.lock()) {
      leaving.emplace_back(alive)->storage.order(nullptr, range, {}, deliveries);
    }
  }
  for (const Need& need : needs) need.value->storage.touch(*need.device, need.range);
  try {
    for (const auto& [value, device, range, extent] : needs) {
      value->storage.order(device, range, extent, deliveries);
    }
  } catch (const OutOfMemory&) {
    expected_.clear();  // as in `reserve`
  }
  storage::Storage::deliver(std::move(deliveries));
  for (const auto& [value, range] : parcels) {
    if (const std::shared_ptr<Value> alive = value.lock())
      alive->storage.retire(call_.first_device(), range);
  }
}

void Conveyor::after_kernel(const Needs& next, const Needs& written) {
  if (how_ != Chunking::streamed) return;
  exchange(next, is_in_turn_ ? std::vector<Parcel>() : std::exchange(outgoing_, {}));
  if (is_in_turn_ && !std::exchange(has_launched_in_turn_, true)) reserve();
  for (const Need& result : written) {
    const storage::Storage& storage = result.value->storage;
    if (!storage.works_on_host(*result.device) &&
        storage.bytes() > result.device->info().memory / kept_share) {
      send(*result.value, result.range);
    }
  }
}

void in_turn(const storage::Partition& parts,
             const std::function<void(const storage::Partition&)>& work) {
  if (!is_streaming() || parts.empty()) return work(parts);
  Conveyor& conveyor = *innermost;
  const bool knows_reads = conveyor.reads_ && parts == conveyor.call_.partition;
  conveyor.in_turn(
      parts.size(),
      [&](std::size_t k) { return knows_reads ? conveyor.reads_(parts[k]) : Needs(); },
      [&](std::size_t k) { work({parts[k]}); });
}

}  // namespace ossicle::graph

namespace ossicle::detail {

void watch_chunks(ChunkWatcher watcher) {
  const runtime::Lock lock;
  graph::watcher() = std::move(watcher);
}

}  // namespace ossicle::detail
