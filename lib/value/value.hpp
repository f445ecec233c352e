#pragma once

#include <boost/intrusive/list.hpp>
#include <exception>
#include <map>
#include <memory>
#include <optional>

#include <ossicle/detail/array.hpp>

#include "storage/storage.hpp"
#include "support/types.hpp"
#include "value/loan.hpp"
#include "value/recycled.hpp"

namespace ossicle::graph {

using detail::Shape;
using storage::Access;

class Node;
struct Value;

using ListHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <class T>
using List = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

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

/// One use of a value by a call that has yet to run.
struct Reading : ListHook {
  Node* node = nullptr;
};

/// What putting off one thread's calls costs in memory.
class Ledger : public ListHook, public std::enable_shared_from_this<Ledger> {
 public:
  struct Orphan : ListHook {
    Value* value = nullptr;
  };

  /// Those whose excess is above 0.
  static List<Ledger>& in_excess();

  /// The bytes of the orphans, less those of the containers that wait for their elements.
  std::ptrdiff_t excess() const { return excess_; }
  void add(std::ptrdiff_t bytes);

  /// The stored values that only calls keep alive, from old to new.
  List<Orphan> orphans;

 private:
  std::ptrdiff_t excess_ = 0;
};

/// A further copy of one total, side by side with those of its siblings, so that one download
/// brings them all.
struct Bundle {
  static constexpr std::size_t stride = 128;

  std::shared_ptr<Value> totals;
  std::size_t place = 0;
  /// Those of the total's own storage when the copy was made.
  std::uint64_t writes = 0;
};

/// The contents of a container: stored, pending, borrowed or failed. Pending calls share it with
/// the container, so it outlives one that is destroyed or overwritten. All access needs the Lock.
struct Value : detail::HostAccess, ListHook, std::enable_shared_from_this<Value> {
  explicit Value(storage::Storage elements);
  Value(std::size_t element_size, std::size_t capacity, Range home,
        const runtime::Layout& image = nullptr);
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;
  ~Value();

  static std::shared_ptr<Value> make(const Type& type, std::size_t capacity);
  /// For a process that works only on `home`.
  static std::shared_ptr<Value> make(const Type& type, std::size_t capacity, Range home);
  static std::shared_ptr<Value> make(const Type& type, std::size_t capacity,
                                     const std::optional<Share>& share,
                                     const runtime::Layout& image = nullptr);
  /// For a result whose size is found by computing it.
  static std::shared_ptr<Value> unsized(const Type& type);
  static List<Value>& all();

  /// Waits for the devices, and returns the host's copy of `range` for this kind of access. This
  /// and `get` let go of the Lock meanwhile.
  std::byte* on_host(Range range, Access access);
  /// Fetches one element, and leaves the others where they are.
  void get(std::size_t index, void* element);

  /// For one that is unsized: gives it new storage, or that of a value in which its `count`
  /// elements were made, which may be null for none.
  void make_room(std::size_t capacity, Range home);
  void receive(const std::shared_ptr<Value>& made, std::size_t count);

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

  /// Whether all of it can be replaced in place without anything being lost.
  bool can_overwrite() const {
    return !whole().producer && whole().readers.empty() && !whole().failure;
  }

  /// Makes it the pending result of a node, which points back to it from `seat`.
  void set_producer(std::shared_ptr<Node> node, Value*& seat);
  void drop_producer();

  bool is_owned() const { return is_owned_; }
  void set_owned(bool owned);
  /// From now on its memory counts in this ledger, or in none.
  void enter_in(std::shared_ptr<Ledger> ledger);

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
  /// For a slice: the value that it is part of, which lists it among its views by their places.
  std::shared_ptr<Value> base;
  std::map<std::pair<std::size_t, std::size_t>, Value*> views;

  Bundle bundle;

  /// Set while it is pending.
  std::shared_ptr<Node> producer;
  /// From old to new.
  List<Reading> readers;
  /// Why the contents were lost.
  std::exception_ptr failure;

  /// Its size is not known yet. Once it is, that is `size`.
  bool is_unsized = false;
  std::size_t size = 0;
  /// It was never passed as a temporary.
  bool named = true;
  /// It is pending, but has been computed for another thread's `finish`.
  bool is_computed = false;

 private:
  void update_ledger();

  Value** seat_ = nullptr;
  /// A container holds it.
  bool is_owned_ = false;
  std::shared_ptr<Ledger> ledger_;
  std::ptrdiff_t entered_ = 0;
  Ledger::Orphan orphan_;
};

}  // namespace ossicle::graph
