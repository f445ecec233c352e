// The members of Storage that take copies off a device, and that move them ahead of time.

#include "runtime/trace.hpp"
#include "storage/storage.hpp"
#include "support/log.hpp"

namespace ossicle::storage {
namespace {

using runtime::Device;

// With this many copies to search through, it frees a share of the memory more than it needs.
constexpr std::size_t many_copies = 256;
constexpr std::size_t spare_share = 16;

}  // namespace

Listed::List& Listed::all() {
  static auto* const list = new List;
  return *list;
}

RangeSet Storage::only_in(const Copy& copy) const {
  RangeSet only = copy.current;
  for (const Copy& other : copies_) {
    if (&other != &copy) only.remove(other.current);
  }
  only.remove(filled_);
  return only;
}

// Evicting adds no copy and erases none, so that it leaves references to them valid.
bool Storage::can_evict(const Copy& copy) const {
  if (copy.device == nullptr) return !copy.anchored;  // it only stops counting
  if (copy.anchored || apart_ || Pin::holds(copy.used)) return false;
  const bool is_in_use = copy.job != 0 && copy.job == Job::current();
  const Range home = is_exposed_ && !is_in_use ? Range() : copies_[0].extent;
  const auto is_at_home = [&](Range range) { return home.contains(range); };
  return is_at_home(copy.extent) || std::ranges::all_of(only_in(copy), is_at_home);
}

void Storage::evict(Copy& copy) {
  if (copy.device == nullptr) return copy.charges.clear();
  const runtime::trace::Cause cause("eviction");
  for (const Range& range : only_in(copy)) {
    Copy& host = host_copy(nullptr, range);
    runtime::transfer(region(copy, range), region(host, range));
    host.current.add(range);
  }
  if (copy.job != 0 && copy.job == Job::current()) {
    if (std::exchange(unfinished_job_, copy.job) != copy.job) unfinished_ = {};
    for (const Range& range : copy.current) unfinished_.add(range);
  }
  copy = {};
}

std::vector<Storage::Victim> Storage::victims_on(const Device& device) {
  std::vector<Victim> victims;
  for (Listed& listed : Listed::all()) {
    auto& storage = static_cast<Storage&>(listed);
    for (Copy& copy : storage.copies_) {
      if (!copy.charges.empty() && &copy.charges[0].device() == &device &&
          storage.can_evict(copy)) {
        victims.push_back({&storage, &copy});
      }
    }
  }
  std::ranges::sort(victims, {}, [](const Victim& victim) { return victim.copy->used; });
  return victims;
}

void Storage::clear_room(Device& device, std::size_t bytes) {
  if (bytes <= device.free_bytes()) return;
  const std::vector<Victim> victims = victims_on(device);
  std::size_t most = device.free_bytes();
  for (const Victim& victim : victims) most += victim.copy->charges[0].bytes();
  if (bytes > most) return;
  if (victims.size() > many_copies) bytes += device.info().memory / spare_share;
  for (const auto& [storage, copy] : victims) {
    if (bytes <= device.free_bytes()) return;
    storage->evict(*copy);
  }
}

std::shared_ptr<runtime::Memory> Storage::allocate_on(Device& device, std::size_t bytes) const {
  if (bytes <= device.info().max_allocation) clear_room(device, bytes);
  device.require_room(bytes, device.free_bytes());
  for (;;) {
    try {
      return device.allocate(bytes, image_);
    } catch (const OutOfMemory&) {
      // The driver and other programs hold memory too.
      const std::vector<Victim> victims = victims_on(device);
      if (victims.empty()) throw;
      for (const auto& [storage, copy] : std::span(victims).first(divide_up(victims.size(), 4))) {
        storage->evict(*copy);
      }
    }
  }
}

bool Storage::vacate(Device& device) {
  const std::vector<Victim> victims = victims_on(device);
  if (victims.empty()) return false;
  log("moving all that ", device.info().name, " holds to the host");
  for (const auto& [storage, copy] : victims) storage->evict(*copy);
  return true;
}

void Storage::move_to_host() {
  for (Copy& copy : copies()) {
    if (copy.device != nullptr && whole().can_evict(copy)) whole().evict(copy);
  }
  tidy();
}

void Storage::touch(const Device& device, Range range) {
  range = in_whole(range);
  for (Copy& copy : copies()) {
    if ((copy.device == &device || copy.device == nullptr) && copy.extent.contains(range)) {
      copy.used = ++last_use;
    }
  }
}

void Storage::retire(const Device& device, Range range) {
  range = in_whole(range);
  for (Copy& copy : copies()) {
    if (copy.device != &device || !range.contains(copy.extent) || !whole().only_in(copy).empty())
      continue;
    copy.used = 0;
    if (whole().can_evict(copy)) copy = {};
  }
  tidy();
}

void Storage::order(Device* to, Range range, Range extent, std::vector<Delivery>& deliveries) {
  range = in_whole(range);
  if (range.empty() || (to != nullptr ? works_on_host(*to) : !copies()[0].extent.contains(range))) {
    return;
  }
  const Copy& copy = copy_for(to, extent.empty() ? range : in_whole(extent));
  RangeSet missing(range);
  missing.remove(copy.current);
  missing.remove(whole().filled_);
  for (const Delivery& earlier : deliveries) {
    if (earlier.move.to.memory == copy.memory.get()) missing.remove(earlier.range);
  }
  for_each_source(to, missing, [&](const runtime::Region& from, Range piece) {
    if ((from.device == nullptr) == (to == nullptr)) return;
    if (from.device != nullptr) whole().touch(*from.device, piece);
    deliveries.push_back({&whole(), piece, {from, region(copy, piece)}});
  });
}

void Storage::deliver(std::vector<Delivery> deliveries) {
  const auto device_of = [](const Delivery& delivery) {
    return delivery.move.to.device != nullptr ? delivery.move.to.device : delivery.move.from.device;
  };
  while (!deliveries.empty()) {
    Device* const device = device_of(deliveries[0]);
    const auto is_due = [&](const Delivery& delivery) { return device_of(delivery) == device; };
    std::vector<runtime::Move> moves;
    for (const Delivery& delivery : deliveries) {
      if (is_due(delivery)) moves.push_back(delivery.move);
    }
    runtime::exchange(*device, moves);
    for (const Delivery& delivery : deliveries) {
      for (Copy& copy : delivery.storage->copies_) {
        if (is_due(delivery) && copy.memory.get() == delivery.move.to.memory)
          copy.current.add(delivery.range);
      }
    }
    std::erase_if(deliveries, is_due);
  }
}

}  // namespace ossicle::storage
