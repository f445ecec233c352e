#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include <ossicle/detail/shape.hpp>
#include <ossicle/detail/type.hpp>
#include <ossicle/distribution.hpp>

namespace ossicle::detail {

/// Counts the HostSpans of one kind that show a container's contents: each has a copy of `hold`.
struct SpanCount {
  struct Hold;

  bool any() const { return hold.use_count() > 1; }

  std::shared_ptr<Hold> hold;
  /// `hold` is set, and can be copied without the library's lock.
  std::atomic<bool> begun{false};
};

class Array;

/// The part of a container's contents that inline code sees. Each pointer is set only while the
/// host may use it at once, so element access costs one load and one test.
struct HostAccess {
  std::atomic<const std::byte*> readable{nullptr};
  std::atomic<std::byte*> writable{nullptr};
  /// The host's copy, once the user may hold a mutable pointer to it.
  std::byte* exposed = nullptr;
  /// The container that has these contents, or had them last.
  std::atomic<const Array*> holder{nullptr};
  SpanCount reading_spans;
  SpanCount writing_spans;
};

/// Memory that the caller provides for a container.
struct ForeignMemory {
  std::byte* data = nullptr;
  /// Keeps the memory alive if the container takes it over; null if it is only borrowed.
  std::shared_ptr<void> owner = nullptr;
  /// Elements from one row to the next; 0 for contiguous rows.
  std::size_t pitch = 0;
  bool read_only = false;
};

/// Where a call's work goes.
struct Placement {
  Distribution distribution;
  /// True if the user set the distribution, false if it is the default or inherited.
  bool chosen = false;
};

/// The untyped container behind Vector, Matrix, Volume and Scalar.
class OSSICLE_API Array {
 public:
  static constexpr std::size_t everything = ~std::size_t{0};

  /// The elements are unspecified, and no memory is taken before they are used.
  Array(const Type& type, Shape shape);
  /// The same, but if the current context has several ranks, each holds only its block.
  static Array spread(const Type& type, Shape shape);
  Array(const Type& type, Shape shape, ForeignMemory memory);
  /// Takes the elements of `other`, which has as many.
  Array(Array&& other, Shape shape);
  Array(const Array& other);
  Array(Array&& other) noexcept;
  Array& operator=(const Array& other);
  Array& operator=(Array&& other);  // NOLINT(performance-noexcept-move-constructor)
  ~Array();

  /// Whether assigning `other` goes into borrowed or shared memory, and so may be refused.
  bool writes_assigned(const Array& other, bool moved) const;

  const Type& type() const { return *type_; }
  /// These two wait for a result whose size only the devices can tell, such as a Filter's.
  const Shape& shape() const {
    if (is_unsized()) find_size();
    return shape_;
  }
  std::size_t capacity() const {
    if (is_unsized()) find_size();
    return capacity_;
  }
  bool is_unsized() const { return is_unsized_.load(std::memory_order_acquire); }
  int rank() const { return shape_.rank; }
  const Placement& placement() const { return placement_; }
  void distribute(Distribution distribution);
  void reset_distribution() { placement_ = {}; }

  /// All elements, contiguous and up to date. If they are spread over ranks, it throws unless the
  /// caller will touch only the element `only`, or its row in a grid, and this rank holds that.
  const std::byte* read(std::size_t only = everything) const {
    const std::byte* data =
        !is_slice() && contents_ ? contents_->readable.load(std::memory_order_acquire) : nullptr;
    return data != nullptr ? data : fetch_for_reading(only);
  }
  std::byte* write(std::size_t only = everything) {
    std::byte* data =
        !is_slice() && contents_ ? contents_->writable.load(std::memory_order_acquire) : nullptr;
    return data != nullptr ? data : fetch_for_writing(only);
  }

  /// Keeps alive what `read` or `write` has just returned. While a hold for writing lasts, each
  /// call reads the host's copy anew and leaves its results there.
  std::shared_ptr<const void> hold(bool writing) const;

  /// The start of a row, also in borrowed memory with a pitch.
  const std::byte* read_row(std::size_t row) const {
    const std::size_t first = row * shape().columns;
    return pitch_ == 0 ? read(first) + first * type_->size : pitched_row(row, false);
  }
  std::byte* write_row(std::size_t row) {
    const std::size_t first = row * shape().columns;
    return pitch_ == 0 ? write(first) + first * type_->size : pitched_row(row, true);
  }

  /// Move one element and leave the others where they are.
  void get(std::size_t index, void* element) const;
  void set(std::size_t index, const void* element);

  /// Sets the elements from `first` on.
  void fill(std::size_t first, const void* element);
  void reserve(std::size_t capacity);
  /// Keeps as many elements as fit, in flat order; further ones are unspecified.
  void resize(Shape shape);
  /// Keeps each element at its plane, row and column, and sets the others to `element`.
  void resize_grid(Shape shape, const void* element);
  /// Like `resize`, but keeps no element.
  void reset(Shape shape);
  /// Like `reset` and `fill`, but spreads the elements like a new container's.
  void assign(Shape shape, const void* element);
  void swap(Array& other) noexcept;

  /// Refers to `count` slabs of this one. A copy of it has elements of its own.
  Array slice(std::size_t first, std::size_t count, bool read_only) const;
  /// Unless it works in borrowed memory, like its container.
  bool is_slice() const { return origin_.whole != nullptr; }

  // See Container.
  void upload() const;
  bool is_on_host() const;
  bool is_on_devices() const;
  void host_changed();
  void devices_changed();

  /// For code whose mutable pointers outlast calls. After `spare_host_copy`, no call so far will
  /// read what they point to. `forget_pointers` declares that there are none, which makes that
  /// free.
  void spare_host_copy() const;
  void forget_pointers();

  /// Makes the `size` elements in `memory` the contents, in whole slabs.
  void adopt(std::size_t size, ForeignMemory memory);
  /// Makes `memory` the host's copy, without a download, and completes all that uses it.
  void keep_in(ForeignMemory memory);

 private:
  friend class ArrayAccess;

  /// Where slices find their container.
  struct Address;

  struct Origin {
    std::shared_ptr<Address> whole;
    std::size_t first = 0;  // in slabs
    bool read_only = false;
  };

  /// Swaps all but the slices.
  void exchange(Array& other) noexcept;
  /// Moves `other` into this one, which is empty.
  void take(Array& other) noexcept;

  /// The container of a slice.
  Array& whole() const;
  const std::shared_ptr<Address>& address() const;
  /// Slices follow the elements that are moved away, until this one gets others.
  void forward_slices(Array& to) noexcept;
  void recall_slices() noexcept;
  /// Slices take over the elements of a container that is destroyed.
  void leave_address() noexcept;

  void find_size() const;
  /// Sets all elements with no transfer, unless a pointer may show them. Returns whether it has.
  bool fill_lazily(const void* element);
  /// The index of a slice's first element. Throws ArgumentError if it cannot be used this way.
  std::size_t first_in_whole(bool writing) const;
  const std::byte* fetch_for_reading(std::size_t only) const;
  std::byte* fetch_for_writing(std::size_t only);
  std::byte* pitched_row(std::size_t row, bool writing) const;

  const Type* type_;
  // While the size is not known, these two stand for no elements.
  mutable Shape shape_;
  mutable std::size_t capacity_ = 0;
  mutable std::atomic<bool> is_unsized_{false};
  std::size_t pitch_ = 0;
  // A slice gets these two anew at each call, under the library's lock.
  mutable Placement placement_;
  mutable std::shared_ptr<HostAccess> contents_;  // null while the capacity is 0
  Origin origin_;
  /// Tells a result that happens to be empty from `{}`.
  bool is_blank_ = true;
  mutable std::shared_ptr<Address> address_;  // null until it is sliced
};

}  // namespace ossicle::detail
