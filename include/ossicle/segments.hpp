#pragma once

// Not part of <ossicle/ossicle.hpp>: many programs have `Segments` of their own.

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <utility>

#include <ossicle/detail/into.hpp>

namespace ossicle {
namespace detail {

struct SegmentTables;

/// The untyped side of Segments.
class OSSICLE_API Segmentation {
 public:
  enum class From : std::uint8_t { offsets, sizes };

  /// Of a list of integers. Throws ArgumentError.
  Segmentation(const Argument& list, From from);
  // Moving copies, so that none is ever without its tables.
  Segmentation(const Segmentation&) = default;
  Segmentation& operator=(const Segmentation&) = default;
  ~Segmentation() = default;

  /// The number of segments.
  std::size_t size() const;
  /// The number of elements in all of them.
  std::size_t elements() const;

  /// For each segment its first element, and then the number of elements.
  Vector<Index> offsets() const;
  Vector<Index> sizes() const;
  /// For each element, its segment and its place within that. They take no memory while they only
  /// feed other calls.
  Vector<Index> owners() const;
  Vector<Index> places() const;

  friend const SegmentTables& tables_of(const Segmentation& segments) { return *segments.tables_; }

 private:
  std::shared_ptr<const SegmentTables> tables_;
};

}  // namespace detail

/// Cuts a Vector into consecutive stretches of any lengths, 0 included. It is checked once, is
/// immutable and cheap to copy, and serves any number of calls.
class Segments : public detail::Segmentation {
 public:
  /// From n + 1 integers that begin with 0 and never descend: segment k has the elements from
  /// `offsets[k]` up to `offsets[k + 1]`. Others are an ArgumentError.
  template <detail::IndexList List>
  explicit Segments(List&& offsets) : Segments(std::forward<List>(offsets), From::offsets) {}
  Segments(std::initializer_list<Index> offsets) : Segments(Vector<Index>(offsets)) {}

  template <detail::IndexList List>
  static Segments of_sizes(List&& sizes) {
    return Segments(std::forward<List>(sizes), From::sizes);
  }
  static Segments of_sizes(std::initializer_list<Index> sizes) {
    return of_sizes(Vector<Index>(sizes));
  }

 private:
  template <detail::IndexList List>
  Segments(List&& list, From from)
      : Segmentation(detail::argument(std::forward<List>(list)), from) {
    static_assert(detail::input_rank<List> == 1, "Offsets and sizes must be a Vector");
  }
};

}  // namespace ossicle
