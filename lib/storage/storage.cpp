#include "storage/storage.hpp"

#include <limits>

#include <ossicle/error.hpp>

#include "runtime/trace.hpp"
#include "storage/rewritten.hpp"
#include "support/text.hpp"

namespace ossicle::storage {

using runtime::Device;
using runtime::Memory;
using runtime::Region;
using runtime::trace::Cause;

constexpr int buffers_kept = 3;
constexpr std::size_t most_scattered_buffers = 16;
// Past this many gaps, elements that are set one by one take all those between them along.
constexpr std::size_t most_gaps = 32;

Storage::Storage(std::size_t element_size, std::size_t capacity, Range home, runtime::Layout image)
    : element_size_(element_size), capacity_(capacity), image_(std::move(image)), copies_(1) {
  constexpr std::size_t most = std::numeric_limits<std::ptrdiff_t>::max();
  if (capacity > most / element_size) {
    throw OutOfMemory(text(capacity, " elements of ", element_size, " bytes are more than the ",
                           most, " bytes that can be addressed"),
                      std::numeric_limits<std::size_t>::max(), most);
  }
  copies_[0].extent = home;
}

Storage::Storage(std::size_t element_size, std::size_t capacity, std::shared_ptr<Memory> host)
    : Storage(element_size, capacity) {
  is_foreign_ = true;
  copies_[0].memory = std::move(host);
  copies_[0].current.add({0, capacity});
}

Storage::Storage(Storage& whole, Range place)
    : element_size_(whole.element_size_),
      capacity_(place.size()),
      image_(whole.image_),
      whole_(&whole),
      offset_(place.begin) {}

Region Storage::region(const Copy& copy, Range range) const {
  const std::size_t begin = copy.first_byte + (range.begin - copy.extent.begin) * element_size_;
  return {copy.memory.get(), copy.device, {begin, begin + range.size() * element_size_}};
}

Storage::Copy& Storage::host_copy(Device* sharer, Range range) {
  const auto fits = [&](const Copy& known) {
    return known.device == nullptr && known.extent.contains(range);
  };
  const auto newest = std::find_if(copies().rbegin(), copies().rend(), fits);
  Copy& host = fits(copies()[0]) ? copies()[0]
               : newest != copies().rend()
                   ? *newest
                   : copies().emplace_back(Copy{nullptr, {}, range, {}, {}});
  const std::size_t bytes = host.extent.size() * element_size_;
  // One charge a context, however many of its devices share the memory.
  const bool charge = sharer != nullptr && std::ranges::none_of(host.charges, [&](const auto& c) {
                        return c.device().stats() == sharer->stats();
                      });
  if (sharer != nullptr) sharer->require_room(range.size() * element_size_, sharer->info().memory);
  if (!host.memory) host.memory = runtime::allocate_on_host(bytes);
  host.used = ++last_use;
  if (charge) {
    host.charges.clear();  // so that a long-lived container does not collect old contexts
    // The memory is there anyway, so what does not fit goes uncounted.
    clear_room(*sharer, bytes);
    host.charges.emplace_back(*sharer, std::min(bytes, sharer->free_bytes()));
  }
  return host;
}

Storage::Copy& Storage::copy_for(Device* device, Range range) {
  for (Copy& known : copies()) {
    const bool is_own = device != nullptr && known.device == device;
    if (is_own && known.anchored && known.extent.contains(range)) return known;
  }
  if (device == nullptr || works_on_host(*device)) return host_copy(device, range);
  if (image_) range = copies()[0].extent;
  const auto newest = std::find_if(copies().rbegin(), copies().rend(), [&](const Copy& known) {
    return known.device == device && known.extent.contains(range);
  });
  if (newest != copies().rend()) {
    newest->used = ++last_use;
    return *newest;
  }
  const std::size_t bytes = range.size() * element_size_;
  Copy copy{device, allocate_on(*device, bytes), range, {}, {}};
  copy.charges.emplace_back(*device, bytes);
  copy.used = ++last_use;
  return copies().emplace_back(std::move(copy));
}

// Nearest first: the same device, the same hardware, the host, then any other device.
void Storage::for_each_source(const Device* to, RangeSet wanted,
                              const std::function<void(const Region&, Range)>& visit) const {
  const auto distance = [&](const Copy& from) {
    if (from.device == to) return 0;
    if (from.device == nullptr || to == nullptr) return 2;
    return &from.device->hardware() == &to->hardware() ? 1 : 3;
  };
  for (int nearest = 0; nearest <= 3; ++nearest) {
    for (const Copy& from : copies()) {
      if (distance(from) != nearest) continue;
      for (const Range& range : RangeSet(wanted)) {
        for (const Range& piece : from.current.within(range)) {
          visit(region(from, piece), piece);
          wanted.remove(piece);
        }
      }
    }
  }
}

void Storage::fetch(Copy& to, Range range, runtime::Route route) {
  if (to.current.contains(range)) return;
  RangeSet missing(range);
  missing.remove(to.current);
  for (const Range& gap : RangeSet(missing)) {
    for (const Range& piece : whole().filled_.within(gap)) {
      runtime::fill(region(to, piece), {whole().pattern_.data(), element_size_});
      to.current.add(piece);
      missing.remove(piece);
    }
  }
  for_each_source(to.device, missing, [&](const Region& from, Range piece) {
    const bool again = runtime::trace::on() && from.device == nullptr && to.device != nullptr &&
                       is_rewritten(copies()[0].memory);
    // A device that works in the host's copy writes it too.
    const Cause cause(!again                        ? nullptr
                      : copies()[0].charges.empty() ? "host write"
                                                    : "redistribution");
    runtime::transfer(from, region(to, piece), route);
    to.current.add(piece);
  });
}

// Asking before a download that blocks brings the answers in the same trip.
runtime::Fences Storage::ask(Range range) const {
  return doubted().empty() ? runtime::Fences() : doubted().within(range).ask();
}

void Storage::verify(Range range) {
  if (!doubted().empty()) doubted().verify(in_whole(range));
}

void Storage::fill(Range range, const void* element) {
  const auto* bytes = static_cast<const std::byte*>(element);
  std::vector pattern(bytes, bytes + element_size_);
  pattern.resize(round_up(element_size_, 4));
  pattern_ = std::move(pattern);
  filled_ = RangeSet(range);
  for (Copy& copy : copies_) copy.current = {};
  trust({0, capacity_});
  ++writes_;
}

const std::byte* Storage::filling(Range range) const {
  const Storage& all = whole();
  return !all.filled_.empty() && all.filled_.contains(in_whole(range)) ? all.pattern_.data()
                                                                       : nullptr;
}

void Storage::take_doubts(const Storage& source, Range range, std::size_t first) {
  const runtime::Doubts theirs = source.doubts(range);
  trust(range.moved(range.begin, first));
  doubt(range.moved(range.begin, first), theirs);
}

void Storage::receive(Device& device, Range extent, std::size_t first, Storage& source, Range range,
                      runtime::Route route) {
  if (range.empty()) return;
  const Copy& copy = copy_for(&device, in_whole(extent));
  take_doubts(source, range, first);
  range = source.in_whole(range);
  RangeSet wanted(range);
  for (const Range& piece : source.whole().filled_.within(range)) {
    if (image_) {
      source.whole().prepare(nullptr, piece, Access::read);
      continue;
    }
    const Range place = piece.moved(range.begin, first);
    runtime::fill(region(copy, in_whole(place)), {source.whole().pattern_.data(), element_size_});
    wrote(region(copy, in_whole(place)), place);
    wanted.remove(piece);
  }
  source.for_each_source(copy.device, wanted, [&](const Region& from, Range piece) {
    const Range place = piece.moved(range.begin, first);
    const Region to = region(copy, in_whole(place));
    runtime::transfer(from, to, route);
    wrote(to, place);
  });
}

Region Storage::prepare(Device* device, Range range, Access access, Range extent) {
  if (range.empty()) return {};
  range = in_whole(range);
  Copy& copy = copy_for(device, extent.empty() ? range : in_whole(extent));
  if (access == Access::overwrite) {
    if (const Storage& all = whole();
        all.unfinished_job_ != 0 && all.unfinished_job_ == Job::current()) {
      for (const Range& begun : all.unfinished_.within(range)) fetch(copy, begun);
    }
    return region(copy, range);
  }
  if (device == nullptr) ask(range);
  fetch(copy, range);
  if (device == nullptr) whole().verify(range);
  return region(copy, range);
}

void Storage::prefetch(Device& device, Range range, Range extent) {
  if (range.empty()) return;
  fetch(copy_for(&device, in_whole(extent)), in_whole(range), runtime::Route::aside);
}

bool Storage::is_current(const Device& device, Range range) const {
  const Device* owner = works_on_host(device) ? nullptr : &device;
  return std::ranges::any_of(copies(), [&](const Copy& copy) {
    return copy.device == owner && !copy.charges.empty() && copy.current.contains(in_whole(range));
  });
}

std::unique_ptr<runtime::Peek> Storage::peek(Range range) {
  range = in_whole(range);
  if (image_ || !copies()[0].current.within(range).empty()) return nullptr;
  if (!whole().filled_.within(range).empty()) return nullptr;
  ask(range);
  for (const Copy& copy : copies()) {
    if (copy.device != nullptr && copy.current.contains(range))
      return std::make_unique<runtime::Peek>(copy.memory, region(copy, range));
  }
  return nullptr;
}

void Storage::accept(Range range, const std::byte* elements) {
  range = in_whole(range);
  Copy& host = host_copy(nullptr, range);
  if (host.current.contains(range)) return;  // another thread was first
  const Region to = region(host, range);
  runtime::wait_for(to.memory->conflicts(to.bytes, runtime::Use::write));
  std::copy_n(elements, to.bytes.size(), to.memory->host() + to.bytes.begin);
  host.current.add(range);
}

runtime::Fences Storage::host_conflicts(Range range, Access access) {
  range = in_whole(range);
  runtime::Fences fences = ask(range);
  for (const Copy& copy : copies()) {
    const Range held = intersection(copy.extent, range);
    if (!copy.memory || held.empty()) continue;
    const runtime::Use use = copy.device == nullptr ? use_for(access) : runtime::Use::read;
    const runtime::Fences more = copy.memory->conflicts(region(copy, held).bytes, use);
    fences.insert(fences.end(), more.begin(), more.end());
  }
  return fences;
}

runtime::Fences Storage::waits_for(const Device* device, Range range, Access access) {
  range = in_whole(range);
  const bool on_host = device == nullptr || works_on_host(*device);
  const auto is_own = [&](const Copy& copy) { return copy.device == (on_host ? nullptr : device); };
  const bool lacks = access != Access::overwrite && std::ranges::none_of(copies(), [&](auto& copy) {
                       return is_own(copy) && copy.current.contains(range);
                     });
  runtime::Fences fences;
  if (device == nullptr && access != Access::overwrite) fences = ask(range);
  if (device != nullptr && !lacks) return fences;
  for (const Copy& copy : copies()) {
    const Range held = intersection(copy.extent, range);
    if (!copy.memory || held.empty()) continue;
    const bool is_far =
        copy.device != nullptr && (on_host || &copy.device->hardware() != &device->hardware());
    if (is_own(copy) ? device != nullptr : !(lacks && is_far && !copy.current.empty())) continue;
    const runtime::Use use = is_own(copy) ? use_for(access) : runtime::Use::read;
    const runtime::Fences more = copy.memory->conflicts(region(copy, held).bytes, use);
    fences.insert(fences.end(), more.begin(), more.end());
  }
  return fences;
}

Region Storage::anchor(Device& device, Range range) {
  Copy& copy = copy_for(&device, range);
  fetch(copy, range);
  copy.anchored = true;
  return region(copy, range);
}

void Storage::anchor(Device& device, std::shared_ptr<Memory> memory, std::size_t offset) {
  const Range all{0, capacity_};
  Copy copy{&device, std::move(memory), all, RangeSet(all), {}, true, offset};
  copy.charges.emplace_back(device, 0);
  copies().push_back(std::move(copy));
}

void Storage::weigh_anchor() {
  for (Copy& copy : copies()) copy.anchored = false;
}

void Storage::gather_on_host() {
  const auto has_some = [](const Copy& copy) { return !copy.current.empty(); };
  if (std::any_of(copies().begin() + 1, copies().end(), has_some) &&
      filling(copies()[0].extent) == nullptr) {
    prepare(nullptr, copies()[0].extent, Access::read);
  }
}

void Storage::wrote(const Region& region, Range range) {
  if (range.empty()) return;
  range = in_whole(range);
  ++whole().writes_;
  if (!whole().filled_.empty()) whole().filled_.remove(range);
  if (runtime::trace::on()) {
    const auto outdates = [&](const Copy& copy) {
      return copy.device != nullptr && !copy.current.within(range).empty();
    };
    if (region.device != nullptr || std::ranges::any_of(copies(), outdates))
      set_rewritten(copies()[0].memory, region.device == nullptr);
  }
  for (Copy& copy : copies()) {
    if (copy.memory.get() == region.memory) {
      copy.current.add(range);
      copy.job = Job::current();
    } else {
      copy.current.remove(range);
    }
  }
}

// Work on slice after slice leaves a buffer for each. One buffer takes them all in, with room for
// as much again on each side, so that this happens ever more rarely.
void Storage::merge_buffers(Device& device) {
  RangeSet held;
  Range all = copies().back().extent;
  std::size_t count = 0;
  for (const Copy& copy : copies()) {
    if (copy.device != &device) continue;
    ++count;
    all = hull(all, copy.extent);
    for (const Range& range : copy.current) held.add(range);
  }
  if (count <= most_scattered_buffers) return;
  const Range room =
      intersection({all.begin - std::min(all.begin, all.size()), all.end + all.size()},
                   hull(all, copies()[0].extent));
  if (room.size() * element_size_ > std::min(device.free_bytes(), device.info().max_allocation))
    return;
  try {
    Copy& merged = copy_for(&device, room);
    for (const Range& range : held) fetch(merged, range);
    if (&merged != &copies().back()) std::swap(merged, copies().back());
  } catch (const OutOfMemory&) {
    return;  // the buffers work as they are, if slowly
  }
}

// A buffer goes if its device's newer ones have all that it holds. Once a device has several, it is
// enough that the elements are current anywhere else.
void Storage::tidy() {
  if (copies().size() > most_scattered_buffers && copies().back().device != nullptr) {
    merge_buffers(*copies().back().device);
  }
  for (auto copy = copies().begin() + 1; copy != copies().end();) {
    const auto same_device = [&](const Copy& other) { return other.device == copy->device; };
    const auto newer = std::count_if(copy + 1, copies().end(), same_device);
    // Small buffers, such as those for halos, do not push out a large one. Nor do the other pieces
    // of what is too large for one buffer.
    const bool is_piece =
        copy->device != nullptr && bytes() > copy->device->info().max_allocation / 2;
    const auto rivals = std::count_if(copy + 1, copies().end(), [&](const Copy& other) {
      return same_device(other) &&
             (is_piece ? intersection(other.extent, copy->extent) : other.extent).size() >=
                 copy->extent.size() / 4;
    });
    bool needed = !copy->current.empty();
    if (needed && newer > 0) {
      RangeSet only_here = copy->current;
      for (const Copy& other : copies()) {
        const bool counts =
            rivals >= buffers_kept ? &other != &*copy : &other > &*copy && same_device(other);
        if (counts) only_here.remove(other.current);
      }
      needed = !only_here.empty();
    }
    copy = needed || copy->anchored ? copy + 1 : copies().erase(copy);
  }
}

void Storage::copy(Storage& source, Range range, std::size_t first) {
  if (const std::byte* element = source.filling(range);
      element != nullptr && range.size() == capacity_ && whole_ == nullptr && !image_ &&
      !is_foreign_ && !copies_[0].memory && copies_.size() == 1) {
    return fill({0, capacity_}, element);
  }
  take_doubts(source, range, first);
  range = source.in_whole(range);
  for (const Range& piece : source.whole().filled_.within(range)) {
    source.whole().prepare(nullptr, piece, Access::read);
  }
  const Cause cause("container copy");
  const auto own = [&](Range theirs) { return theirs.moved(range.begin, first); };
  const Pin pin;
  for (Copy& from : source.copies()) {
    if (from.extent.overlaps(range)) from.used = ++last_use;
  }
  const auto copy_near = [&](Device* device, Range extent) -> Copy& {
    try {
      return copy_for(device, extent);
    } catch (const OutOfMemory&) {
      return copy_for(nullptr, extent);
    }
  };
  RangeSet missing(range);
  for (const Copy& from : source.copies()) {
    // One buffer for the whole of each of the source's keeps the parts as they are.
    const Range extent = intersection(from.extent, range);
    for (const Range& wanted : RangeSet(missing)) {
      for (const Range& piece : from.current.within(wanted)) {
        const Region to =
            region(copy_near(from.device, in_whole(own(extent))), in_whole(own(piece)));
        runtime::transfer(source.region(from, piece), to);
        wrote(to, own(piece));
        missing.remove(piece);
      }
    }
  }
}

void Storage::get(std::size_t index, void* element) {
  if (const std::byte* filled = filling({index, index + 1})) {
    std::copy_n(filled, element_size_, static_cast<std::byte*>(element));
    return;
  }
  const Range one = in_whole({index, index + 1});
  const auto holds = [&](const Copy& copy) { return copy.current.contains(one); };
  const auto from = std::ranges::find_if(copies(), holds);
  const Cause cause("host read");
  const auto to = Memory::foreign(static_cast<std::byte*>(element), element_size_, nullptr);
  const Range bytes{0, element_size_};
  ask(one);
  if (from == copies().end()) {
    std::fill_n(to->host(), element_size_, std::byte{});
  } else {
    runtime::transfer(region(*from, one), {to.get(), nullptr, bytes});
    runtime::wait_for(to->conflicts(bytes, runtime::Use::read));
  }
  whole().verify(one);
}

/// Leaves an element current in some copy, and no longer part of a fill.
void Storage::make_room_for(Range one) {
  const auto holds = [&](const Copy& copy) { return copy.current.contains(one); };
  if (std::ranges::none_of(copies_, holds)) {
    Copy& host = host_copy(nullptr, one);
    RangeSet along(host.current.size() < most_gaps ? one : host.extent);
    for (const Copy& copy : copies_) along.remove(copy.current);
    for (const Range& range : along) {
      fetch(host, range);
      host.current.add(range);
    }
  }
  if (filled_.size() >= most_gaps) {
    for (const Range& range : filled_) fetch(host_copy(nullptr, range), range);
    filled_ = {};
  }
  filled_.remove(one);
}

void Storage::set(std::size_t index, const void* element) {
  const Range one = in_whole({index, index + 1});
  const auto holds = [&](const Copy& copy) { return copy.current.contains(one); };
  whole().make_room_for(one);

  const Range bytes{0, element_size_};
  const std::shared_ptr<Memory> from = runtime::allocate_on_host(element_size_);
  runtime::wait_for(from->conflicts(bytes, runtime::Use::write));
  std::copy_n(static_cast<const std::byte*>(element), element_size_, from->host());
  const Cause cause("host write");
  bool is_written = false;
  for (Copy& copy : copies()) {
    if (!holds(copy)) continue;
    try {
      runtime::transfer({from.get(), nullptr, bytes}, region(copy, one));
      is_written = true;
    } catch (const Error&) {
      if (!is_written) throw;
      copy.current.remove(one);
    }
  }
}

}  // namespace ossicle::storage
