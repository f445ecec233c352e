#pragma once

#include <boost/intrusive/list.hpp>
#include <exception>
#include <memory>
#include <optional>

#include <ossicle/detail/array.hpp>

#include "storage/storage.hpp"
#include "support/types.hpp"

namespace ossicle::graph {

using detail::Shape;
using storage::Access;

class Backlog;
struct Recipe;

using ListHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <class T>
using List = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

/// OpenCL memory that the caller can use through a device's queue: adopted, or exported.
struct SharedMemory {
  std::shared_ptr<runtime::Device> device;
  Range elements;
  /// The OpenCL object and the place in it, to tell what overlaps.
  const void* object = nullptr;
  std::size_t first_byte = 0;
  bool write_only = false;
  /// It is exported for reading, so other copies stay current.
  bool frozen = false;
  /// Each export counts, and an adoption does for good.
  std::size_t holders = 1;
};

/// The caller's memory under a borrowed container. Between calls it alone is current.
struct Loan {
  std::byte* data = nullptr;
  std::size_t rows = 0;
  std::size_t row_bytes = 0;
  /// 0 if there are no gaps, and the storage works in this memory itself.
  std::size_t pitch_bytes = 0;
  bool read_only = false;
  /// If set, this is the memory, and the storage is anchored in it.
  std::optional<SharedMemory> shared = std::nullopt;

  /// Completes "the container ...".
  const char* why_read_only() const;
};

/// What one rank holds of a value that is spread over several.
struct Share {
  /// See `Ranks::id`.
  std::uint64_t ranks;
  /// What was cut into blocks. With these, two shares are equal on every rank or on none.
  std::size_t slabs;
  std::size_t slab_size;
  Range own;

  /// An even block of the slabs, or with `first_only` all of them for the first rank.
  static Share of(const runtime::Ranks& ranks, const Shape& shape, bool first_only = false);

  bool operator==(const Share&) const = default;
};

/// The contents of a container: stored, or still to be computed. Deferred calls share it with the
/// container, so it outlives one that is destroyed or overwritten. All access needs the Lock.
struct Value : detail::HostAccess, ListHook, std::enable_shared_from_this<Value> {
  explicit Value(storage::Storage elements);
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;
  ~Value();

  static std::shared_ptr<Value> make(const Type& type, std::size_t capacity);
  /// For a process that works only on `home`.
  static std::shared_ptr<Value> make(const Type& type, std::size_t capacity, Range home);
  static std::shared_ptr<Value> make(const Type& type, std::size_t capacity,
                                     const std::optional<Share>& share,
                                     const runtime::Layout& image = nullptr);
  static List<Value>& all();

  /// Waits for the devices, and returns the host's copy of `range` for this kind of access.
  std::byte* on_host(Range range, Access access);
  /// Inline access must ask again.
  void close_host_access() { whole().readable = whole().writable = nullptr; }

  /// Itself, unless it is a slice's. Readers, failure and host access are recorded there.
  Value& whole() { return base ? *base : *this; }
  const Value& whole() const { return base ? *base : *this; }
  /// Whether two values have elements in common, through slices or borrowed memory.
  bool overlaps(const Value& other) const;

  /// Its elements must stay where they are, so a result cannot just replace it.
  bool is_fixed() const { return loan || base; }
  bool is_shared() const { return loan && loan->shared; }
  bool is_spread() const { return whole().share.has_value(); }
  /// What this rank holds of the first `size` elements.
  Range held(std::size_t size) const;

  /// Throws why the contents were lost, if they were.
  void check() const {
    if (whole().failure) std::rethrow_exception(whole().failure);
  }

  /// Ends the deferral.
  void drop_recipe();
  /// Marks the contents as lost to the exception that is being handled.
  void lose(const runtime::DeviceSet& devices);
  /// The first such failure of a container on these devices (null for any) since the last call.
  static std::exception_ptr take_unreported(const runtime::DeviceSet* devices);

  /// Reads borrowed memory anew.
  void take_loan();
  /// Leaves borrowed memory current and free of pending commands.
  void return_loan(bool written);

  storage::Storage storage;
  std::optional<Loan> loan;
  /// Without one, each process has all of it. Other ranks' elements are never relied on later.
  std::optional<Share> share;
  /// For a slice: the stored value that it is part of, which lists it among its views.
  std::shared_ptr<Value> base;
  std::vector<Value*> views;

  /// Set while the value is deferred, as the result with this number.
  std::shared_ptr<Recipe> recipe;
  std::size_t output = 0;
  /// The deferred calls that read it, once for each use.
  std::vector<Recipe*> readers;
  /// The calls that have yet to change it in place, and the backlogs whose calls read it.
  std::shared_ptr<Backlog> backlog;
  std::vector<Backlog*> waiting_readers;
  /// Why the contents were lost.
  std::exception_ptr failure;

  /// A container holds it, and that container was never passed as a temporary.
  bool owned = false;
  bool named = true;
};

}  // namespace ossicle::graph

namespace ossicle::detail {

/// The library's view of a container.
class ArrayAccess {
 public:
  /// Null while the capacity is 0.
  static graph::Value* value(const Array& array) {
    return static_cast<graph::Value*>(array.contents_.get());
  }
  static std::shared_ptr<graph::Value> share(const Array& array) {
    return std::static_pointer_cast<graph::Value>(array.contents_);
  }

  /// Itself, unless it is a slice.
  static const Array& whole(const Array& array) {
    return *(array.is_slice() ? &array.whole() : &array);
  }

  /// Gives a slice a Value and a distribution, from those that its container has now. Throws
  /// ArgumentError if it no longer fits, or cannot be written.
  static void attach(const Array& slice, std::size_t devices, bool writing);

  /// Gives the container other contents.
  static void replace(Array& array, std::shared_ptr<graph::Value> contents, const Shape& shape);

  /// Takes on a call's distribution, unless the user chose one.
  static void inherit(Array& array, const Distribution& distribution) {
    if (!array.placement_.chosen) array.placement_.distribution = distribution;
  }
};

}  // namespace ossicle::detail
