#include "snippet/contents.hpp"

#include <cstring>

#include "support/text.hpp"
#include "value/array_access.hpp"

namespace ossicle {

Elements::Elements(std::span<const double> numbers, std::size_t lanes,
                   const std::vector<std::size_t>& extents) {
  if (!skeletons::is_vector_width(lanes)) {
    throw ArgumentError(text("an element has 1, 2, 3, 4, 8 or 16 lanes, not ", lanes));
  }
  const std::size_t rank = std::max<std::size_t>(extents.size(), 1);
  if (rank > 3) throw ArgumentError(text("a grid has at most 3 extents, not ", rank));
  const detail::Shape shape = detail::checked(
      {static_cast<int>(rank), rank > 2 ? extents[0] : 1, rank > 1 ? extents[rank - 2] : 1,
       extents.empty() ? numbers.size() / lanes : extents.back()});
  if (numbers.size() % lanes != 0 || numbers.size() / lanes != shape.size()) {
    throw ArgumentError(text(count_of(numbers.size(), "number"), " do not make ",
                             extents.empty() ? "whole" : to_string(shape), " elements of ",
                             count_of(lanes, "lane")));
  }
  const Type& type = skeletons::built_in(Number::f64, lanes);
  skeletons::convert_lanes(skeletons::built_in(Number::f64), std::as_bytes(numbers).data(), type,
                           kept_.emplace(type, shape).write(), numbers.size());
}

namespace skeletons {

Contents::Contents(Elements elements)
    : referred_(elements.referred_), writable_(referred_ == nullptr || elements.writable_) {
  if (!elements.kept_) return;
  const Array& kept = kept_.emplace_back(std::move(*elements.kept_));
  const graph::Value* value = detail::ArrayAccess::value(kept);
  const bool refers = kept.is_slice() || (value != nullptr && value->loan);
  if (refers) referred_ = &kept;
  convertible_ = !refers && skeletons::is_convertible(kept.type());
}

Contents::Contents(const Constant& numbers, std::size_t lanes)
    : referred_(nullptr), writable_(false), convertible_(true) {
  const Type& type = built_in(numbers.type().number, lanes);
  Array& kept = kept_.emplace_back(type, detail::Shape{1, 1, 1, numbers.count() / lanes});
  convert_lanes(numbers.type(), numbers.data(), type, kept.write(), numbers.count());
}

bool Contents::is_convertible() const {
  const graph::Value* value = convertible_ ? detail::ArrayAccess::value(current()) : nullptr;
  return convertible_ && (value == nullptr || !value->is_spread());
}

const Array* Contents::stored_as(const Type& type, std::string& misfit) {
  for (const Array& kept : kept_) {
    if (kept.type().number == type.number && kept.type().count == type.count) return &kept;
  }
  const Array& from = current();
  Array converted(type, from.shape());
  const detail::Placement& placement = from.placement();
  if (placement.chosen && combiner_of(placement.distribution) == nullptr) {
    converted.distribute(placement.distribution);
  }
  const auto failure = convert_lanes(from.type(), from.read(), type, converted.write(),
                                     from.shape().size() * type.count);
  if (!failure) return &kept_.emplace_back(std::move(converted));
  misfit = *failure;
  return nullptr;
}

void Contents::will_write(const Array& stored) {
  kept_.remove_if([&](const Array& kept) { return &kept != &stored; });
  written_ = true;
}

bool Contents::same_as(const Contents& other) const {
  if (referred_ != nullptr || other.referred_ != nullptr || written_ || other.written_)
    return false;
  const Array& a = current();
  const Array& b = other.current();
  const Type& type = a.type();
  if (a.shape() != b.shape() || type.name != b.type().name || mismatch(type, b.type()))
    return false;
  if (!a.is_on_host() || !b.is_on_host()) return false;
  const bool padded = type.kind == Type::Kind::vector && type.count == 3;
  const std::size_t used = padded ? type.size / 4 * 3 : type.size;
  for (std::size_t place = 0; place < a.shape().size() * type.size; place += type.size) {
    if (std::memcmp(a.read() + place, b.read() + place, used) != 0) return false;
  }
  return true;
}

void renew(std::optional<Contents>& contents, std::optional<Contents> next) {
  if (!contents || !next || !contents->same_as(*next)) contents = std::move(next);
}

}  // namespace skeletons
}  // namespace ossicle
