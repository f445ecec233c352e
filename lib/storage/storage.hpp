#pragma once

#include <functional>
#include <memory>

#include "runtime/device.hpp"
#include "runtime/memory.hpp"
#include "storage/doubted.hpp"
#include "storage/range_set.hpp"
#include "storage/recency.hpp"

namespace ossicle::storage {

/// `overwrite` replaces a whole range, so its old contents are not fetched.
enum class Access : std::uint8_t { read, overwrite, update };

inline runtime::Use use_for(Access access) {
  return access == Access::read ? runtime::Use::read : runtime::Use::write;
}

/// Untyped elements with copies on the host and on any devices. Each copy covers one range and
/// knows which of its elements are current, so any request moves only what is missing. An element
/// that was never written is current nowhere and is never moved. Nor is one from `fill`, which each
/// copy makes for itself when it needs it.
///
/// Elements that a checked function has computed carry `Doubts` with them, also into copies. The
/// host cannot read them until the checks have passed, and gets the failure instead if one has not.
///
/// A full device evicts the copies that it has not used for longest, of any Storage. What only they
/// have goes to the host.
///
/// Distributions are not its concern: they only decide which ranges a call asks for.
class Storage : private Listed {
 public:
  /// Takes no memory until it is used. With `image`, each device's copy is one whole OpenCL image.
  Storage(std::size_t element_size, std::size_t capacity, runtime::Layout image = nullptr)
      : Storage(element_size, capacity, Range{0, capacity}, std::move(image)) {}
  /// The host's main copy covers only `home`. Anything else gets a small copy, as on a device.
  Storage(std::size_t element_size, std::size_t capacity, Range home,
          runtime::Layout image = nullptr);
  /// With `host` as the host's copy, which is current.
  Storage(std::size_t element_size, std::size_t capacity, std::shared_ptr<runtime::Memory> host);

  /// Stands for a range of `whole`, which must outlive it.
  Storage(Storage& whole, Range place);

  /// Where its elements are in the storage that holds them.
  Range place() const { return {offset_, offset_ + capacity_}; }
  std::size_t element_size() const { return element_size_; }
  std::size_t capacity() const { return capacity_; }
  const runtime::Layout& image() const { return image_; }
  /// Those of all that this process holds.
  std::size_t bytes() const { return copies()[0].extent.size() * element_size_; }

  /// Makes `range` available to `device`, or to the host if that is null. The region is valid
  /// until `tidy`, or without a Pin until the next allocation. Follow a write with `wrote`. An
  /// `extent` asks for a buffer with room for that.
  runtime::Region prepare(runtime::Device* device, Range range, Access access, Range extent = {});

  /// Like `prepare` for reading, but overlaps with the kernels that do not write the range.
  void prefetch(runtime::Device& device, Range range, Range extent);

  /// Counts as a use of the copies in which `device` would find `range`.
  void touch(const runtime::Device& device, Range range);
  /// Frees the buffers within the range whose elements are also elsewhere.
  void retire(const runtime::Device& device, Range range);

  /// A transfer that brings elements before they are needed.
  struct Delivery {
    Storage* storage;
    Range range;
    runtime::Move move;
  };
  /// Adds those between a device and the host that `prepare` would make for reading. A Pin must
  /// last until they are delivered, which is done in both directions at once and beside kernels.
  void order(runtime::Device* to, Range range, Range extent, std::vector<Delivery>& deliveries);
  static void deliver(std::vector<Delivery> deliveries);

  /// Evicts all that can be evicted: its own copies, or all on a device. That may be none.
  void move_to_host();
  static bool vacate(runtime::Device& device);

  /// Makes the copy behind `region` the only current one of `range`.
  void wrote(const runtime::Region& region, Range range);

  runtime::Doubts doubts(Range range) const {
    return doubted().empty() ? runtime::Doubts() : doubted().within(in_whole(range));
  }
  void doubt(Range range, const runtime::Doubts& doubts) { doubted().add(in_whole(range), doubts); }
  /// For elements that have been replaced.
  void trust(Range range) {
    if (!doubted().empty()) doubted().remove(in_whole(range));
  }

  /// Sets `range` to one element, without touching memory, and leaves the rest unspecified. It is
  /// not for a slice's storage or an image's.
  void fill(Range range, const void* element);
  /// The element that `fill` has left in all of `range`, padded to whole words; or null.
  const std::byte* filling(Range range) const;

  /// Throws if a check has failed for any of the range. It waits for the answers.
  void verify(Range range);

  bool has_memory() const { return copies().size() > 1 || copies()[0].memory; }

  /// The host's copy, if that is memory which the caller gave.
  std::shared_ptr<runtime::Memory> foreign_memory() const {
    return is_foreign_ ? copies_[0].memory : nullptr;
  }

  /// Grows with each `wrote`.
  std::uint64_t writes() const { return whole().writes_; }

  /// Whether `device` has worked on `range`, and could read it with no transfer.
  bool is_current(const runtime::Device& device, Range range) const;

  /// Says that the program may free the host's copy between calls, so that no eviction writes it
  /// then.
  void expose() { is_exposed_ = true; }

  /// From now on, even a device that shares the host's memory works in a buffer of its own.
  void keep_apart() { apart_ = true; }
  bool is_apart() const { return whole_ != nullptr ? whole_->apart_ : apart_; }
  bool works_on_host(const runtime::Device& device) const {
    return device.shares_host_memory() && !image_ && !is_apart();
  }

  /// The commands that must end before the host can have this access.
  runtime::Fences host_conflicts(Range range, Access access);
  /// Those that `prepare` would have to wait for on the host: for the host's own access if `device`
  /// is null, and else to fetch from other hardware.
  runtime::Fences waits_for(const runtime::Device* device, Range range, Access access);

  /// Whether hardware other than the device's has a copy in memory of its own.
  bool is_on_other_hardware(const runtime::Device& device) const {
    return std::any_of(copies().begin() + 1, copies().end(), [&](const Copy& copy) {
      return copy.device != nullptr && &copy.device->hardware() != &device.hardware();
    });
  }

  /// A way to download `range`, if one device has all of it and the host has none.
  std::unique_ptr<runtime::Peek> peek(Range range);
  /// Takes what was downloaded that way as the host's copy.
  void accept(Range range, const std::byte* elements);

  /// Keeps one copy in place until `weigh_anchor`, and has `device` work in that: either the one
  /// that it would use for `range`, or the caller's memory from the byte `offset` on.
  runtime::Region anchor(runtime::Device& device, Range range);
  void anchor(runtime::Device& device, std::shared_ptr<runtime::Memory> memory, std::size_t offset);
  void weigh_anchor();

  /// Downloads whatever only a device has.
  void gather_on_host();

  /// Frees the devices' buffers that are no longer of use.
  void tidy();

  /// Copies `range` of `source` to the same place here, wherever it is current.
  void copy(Storage& source, Range range) { copy(source, range, range.begin); }
  /// The same to the elements from `first` on.
  void copy(Storage& source, Range range, std::size_t first);

  /// Copies `range` of another storage to the elements from `first` on, straight into the buffer
  /// that `device` has for `extent`.
  void receive(runtime::Device& device, Range extent, std::size_t first, Storage& source,
               Range range, runtime::Route route = runtime::Route::in_line);

  /// Move one element. `set` updates every copy of it, so that none becomes old.
  void get(std::size_t index, void* element);
  void set(std::size_t index, const void* element);

 private:
  struct Copy {
    runtime::Device* device = nullptr;  // null for the host; kept alive by its charge
    std::shared_ptr<runtime::Memory> memory;
    Range extent;
    RangeSet current;
    SmallVector<runtime::Charge, 1> charges;
    bool anchored = false;
    std::size_t first_byte = 0;  // of the extent in the memory
    std::uint64_t used = 0;
    std::uint64_t job = 0;  // that last wrote it
  };
  struct Victim {
    Storage* storage;
    Copy* copy;
  };

  // Copies count from the beginning of the whole.
  using Copies = SmallVector<Copy, 2>;
  Copies& copies() { return whole().copies_; }
  const Copies& copies() const { return whole().copies_; }
  Doubted& doubted() { return whole().doubted_; }
  const Doubted& doubted() const { return whole().doubted_; }
  Storage& whole() { return whole_ != nullptr ? *whole_ : *this; }
  const Storage& whole() const { return whole_ != nullptr ? *whole_ : *this; }
  Range in_whole(Range range) const { return {range.begin + offset_, range.end + offset_}; }

  Copy& copy_for(runtime::Device* device, Range range);
  void merge_buffers(runtime::Device& device);
  Copy& host_copy(runtime::Device* sharer, Range range);
  void for_each_source(const runtime::Device* to, RangeSet wanted,
                       const std::function<void(const runtime::Region&, Range)>& visit) const;
  void fetch(Copy& to, Range range, runtime::Route route = runtime::Route::in_line);
  runtime::Fences ask(Range range) const;
  void make_room_for(Range one);
  void take_doubts(const Storage& source, Range range, std::size_t first);
  runtime::Region region(const Copy& copy, Range range) const;

  std::shared_ptr<runtime::Memory> allocate_on(runtime::Device& device, std::size_t bytes) const;
  RangeSet only_in(const Copy& copy) const;
  bool can_evict(const Copy& copy) const;
  void evict(Copy& copy);
  /// From the one that has not been used for longest.
  static std::vector<Victim> victims_on(const runtime::Device& device);
  /// Evicts nothing, unless that frees this many bytes.
  static void clear_room(runtime::Device& device, std::size_t bytes);

  std::size_t element_size_;
  std::size_t capacity_;
  runtime::Layout image_;
  Storage* whole_ = nullptr;
  std::size_t offset_ = 0;
  std::uint64_t writes_ = 0;
  bool apart_ = false;
  bool is_foreign_ = false;
  bool is_exposed_ = false;
  /// The elements that equal `pattern_`, whether or not any copy has them.
  RangeSet filled_;
  std::vector<std::byte> pattern_;
  Doubted doubted_;
  /// What has been evicted of all that one Job wrote.
  RangeSet unfinished_;
  std::uint64_t unfinished_job_ = 0;
  Copies copies_;  // the host's main one, then the others from old to new
};

}  // namespace ossicle::storage
