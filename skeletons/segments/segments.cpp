// Checks offsets and makes the tables of Segments, all by ordinary calls.

#include <ossicle/segments.hpp>

#include <ossicle/detail/rank_access.hpp>
#include <ossicle/filter.hpp>
#include <ossicle/rearrange.hpp>
#include <ossicle/scan.hpp>

#include "common/own_calls.hpp"
#include "common/segment_map.hpp"
#include "ranks/together.hpp"
#include "schedule/compute.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

using skeletons::Intermediates;
using skeletons::own_map;

constexpr const char* name = "Segments";
constexpr const char* segment_of = R"(
  Index segment_of(Index i, global const uint* heads, global const Index* before) {
    return before[i >> 5] + popcount(heads[i >> 5] << (31 - (i & 31))) - 1;
  })";

Vector<Index> as_vector(Array array) {
  Vector<Index> vector;
  array_of(vector) = std::move(array);
  return vector;
}

Array index_map(const std::string& text, std::size_t count,
                std::initializer_list<Argument> extras) {
  Intermediates made;
  return own_map(name, type_of<Index>(), text, {made.indices({.columns = count})}, extras);
}

/// Stored, and on every rank.
Array whole(Array array) {
  if (graph::current_ranks() != nullptr) array = gather_array(array, std::nullopt);
  if (graph::Value* value = ArrayAccess::value(array)) graph::compute(*value);
  return array;
}

Array offsets_from(const Argument& list, Segmentation::From from) {
  const bool of_sizes = from == Segmentation::From::sizes;
  if (!of_sizes && list.shape->size() == 0) {
    throw ArgumentError("Segments: there are no offsets, but n segments need n + 1, from 0 on");
  }
  Array wide = own_map(name, type_of<Index>(),
                       text("Index wide(", list.type->name, " v) { return v; }"), {list});
  if (!of_sizes) return whole(std::move(wide));
  static const auto* const add =
      new Scan<Index(Index)>("Index offset(Index a, Index b) { return a + b; }");
  Vector<Index> offsets = add->inclusive(as_vector(index_map(
      "Index size_before(Index i, global const Index* sizes) { return i > 0 ? sizes[i - 1] : 0; }",
      list.shape->size() + 1, {reading(wide)})));
  return whole(std::move(array_of(offsets)));
}

/// Each member is the largest over all offsets. Places count down from the end, and 0 is none.
struct Survey {
  Index first_bad;
  Index first_empty;
  Index longest;
  Index last;
};

Survey survey(const Array& offsets) {
  Intermediates made;
  const std::size_t count = offsets.shape().size();
  const Argument each =
      made.last_use(own_map(name, type_of<Lanes<Index, 4>>(), R"(
    long4 survey(Index i, global const Index* offsets, Index count) {
      const Index own = offsets[i], size = own - (i > 0 ? offsets[i - 1] : 0);
      const bool is_bad = i > 0 ? own < offsets[i - 1] : own != 0;
      return (long4)(is_bad ? count - i : 0, i > 0 && size == 0 ? count - i : 0, size, own);
    })",
                            {made.indices(offsets.shape())}, {reading(offsets), argument(count)}));
  Survey found{};
  skeletons::own_total("long4 survey(long4 a, long4 b) { return max(a, b); }", each, &found);
  return found;
}

[[noreturn]] void refuse(const Array& offsets, std::size_t place, Segmentation::From from,
                         bool is_unsigned) {
  std::uint64_t own = 0, earlier = 0;
  offsets.get(place, &own);
  if (place > 0) offsets.get(place - 1, &earlier);
  const auto size = static_cast<Index>(own - earlier);
  const bool of_sizes = from == Segmentation::From::sizes;
  if (const std::uint64_t given = of_sizes ? own - earlier : own;
      is_unsigned && given > INT64_MAX) {
    throw ArgumentError(text("Segments: the ", of_sizes ? "size" : "offset", " at position ",
                             place - (of_sizes ? 1 : 0), " is ", given, ", which is too large"));
  }
  if (of_sizes) {
    throw ArgumentError(text("Segments: the size at position ", place - 1, " is ", size,
                             ", which is ", size < 0 ? "negative" : "too large"));
  }
  if (place == 0)
    throw ArgumentError(text("Segments: the first offset is ", size, ", but must be 0"));
  throw ArgumentError(text("Segments: offset ", static_cast<Index>(own), ", at position ", place,
                           ", is less than the ", earlier, " before it"));
}

/// Finds the segments that have elements. Each number list ends with the place of the last offset.
SegmentTables::Gaps find_gaps(Array offsets, std::size_t first) {
  static const auto* const is_filled = new Filter<Index>(Source(R"(
    bool has_elements(Index k, global const Index* offsets, Index count) {
      return k == count || offsets[k] < offsets[k + 1];
    })")
                                                             .unchecked());
  const std::size_t count = offsets.shape().size() - 1;
  Vector<Index> all = as_vector(std::move(offsets));
  Vector<Index> numbers = (*is_filled)(indices(count + 1), all, count);
  return {first, std::move(array_of(all)), whole(std::move(array_of(numbers))),
          Array(type_of<Index>(), {})};
}

SegmentTables tables_for(Array offsets, const Survey& found) {
  Intermediates made;
  std::optional<SegmentTables::Gaps> gaps;
  Array starts(type_of<Index>(), {});
  if (found.first_empty > 0) {
    const std::size_t first = offsets.shape().size() - found.first_empty - 1;
    gaps = find_gaps(std::move(offsets), first);
    gather(writing(starts, true), reading(gaps->offsets), reading(gaps->numbers));
    starts = whole(std::move(starts));
  } else {
    starts = std::move(offsets);
  }

  const std::size_t count = starts.shape().size(), words = found.last / 32 + 2;
  Array before = whole(index_map(R"(
    Index heads_before(Index word, global const Index* starts, Index count) {
      Index low = 0, high = count;
      while (low < high) {
        const Index probe = (low + high) >> 1;
        if (starts[probe] >> 5 < word) low = probe + 1; else high = probe;
      }
      return low;
    })",
                                 words, {reading(starts), argument(count)}));
  Array heads = whole(own_map(name, type_of<std::uint32_t>(), R"(
    uint heads(Index word, Index k, global const Index* starts, Index count) {
      uint bits = 0;
      for (; k < count && starts[k] >> 5 == word; ++k) bits |= 1u << (starts[k] & 31);
      return bits;
    })",
                              {made.indices(before.shape()), reading(before)},
                              {reading(starts), argument(count)}));
  if (gaps) {
    gaps->slots = whole(
        index_map(text(segment_of, R"(
      Index func(Index k, global const Index* offsets, global const uint* heads, global const Index* before, Index none) {
        return offsets[k] == offsets[k + 1] ? none : segment_of(offsets[k], heads, before);
      })"),
                  gaps->offsets.shape().size() - 1,
                  {reading(gaps->offsets), reading(heads), reading(before), argument(count - 1)}));
  }
  skeletons::SegmentMap map{ArrayAccess::share(heads),
                            ArrayAccess::share(before),
                            ArrayAccess::share(starts),
                            count - 1,
                            static_cast<std::size_t>(found.last),
                            static_cast<std::size_t>(found.longest)};
  return {std::move(heads), std::move(before), std::move(starts), std::move(gaps), std::move(map)};
}

/// A Map over the elements' positions. Its result is an expression of `i`, `segment` and `table`.
Vector<Index> for_each_element(const SegmentTables& tables, const char* result,
                               const Array& table) {
  const runtime::Lock lock;
  return as_vector(index_map(
      text(segment_of,
           "Index func(Index i, global const uint* heads, global const Index* before, "
           "global const Index* table) { const Index segment = segment_of(i, heads, before); "
           "return ",
           result, "; }"),
      tables.map.elements, {reading(tables.heads), reading(tables.before), reading(table)}));
}

}  // namespace

Segmentation::Segmentation(const Argument& list, From from) {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    Array offsets = offsets_from(list, from);
    const Survey found = survey(offsets);
    if (found.first_bad > 0)
      refuse(offsets, offsets.shape().size() - found.first_bad, from, list.type->name == "ulong");
    tables_ = std::make_shared<SegmentTables>(tables_for(std::move(offsets), found));
  });
}

std::size_t Segmentation::size() const { return tables_->offsets().shape().size() - 1; }

std::size_t Segmentation::elements() const { return tables_->map.elements; }

Vector<Index> Segmentation::offsets() const { return as_vector(tables_->offsets()); }

Vector<Index> Segmentation::sizes() const {
  const runtime::Lock lock;
  return as_vector(index_map(
      "Index size(Index k, global const Index* offsets) { return offsets[k + 1] - offsets[k]; }",
      size(), {reading(tables_->offsets())}));
}

Vector<Index> Segmentation::owners() const {
  return tables_->gaps ? for_each_element(*tables_, "table[segment]", tables_->gaps->numbers)
                       : for_each_element(*tables_, "segment", tables_->starts);
}

Vector<Index> Segmentation::places() const {
  return for_each_element(*tables_, "i - table[segment]", tables_->starts);
}

}  // namespace ossicle::detail
