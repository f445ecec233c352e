#pragma once

#include <list>

#include "snippet/formats.hpp"

namespace ossicle::skeletons {

using detail::Array;

/// A binding's elements: a container of the user's, or values that the table keeps in each type
/// that a snippet has asked for.
class Contents {
 public:
  explicit Contents(Elements elements);
  /// Keeps numbers that are grouped into vectors of this many lanes.
  Contents(const Constant& numbers, std::size_t lanes);

  /// The elements as they were given, or last written.
  const Array& current() const { return referred_ != nullptr ? *referred_ : kept_.front(); }
  /// Whether the table may choose their type.
  bool is_convertible() const;
  bool is_writable() const { return writable_; }

  /// Kept values in another type. Null if one of them does not fit, which is then the `misfit`.
  const Array* stored_as(const Type& type, std::string& misfit);

  /// Makes `stored` the only form of the elements, since it is about to be written.
  void will_write(const Array& stored);

  /// Whether both are kept and hold the values that they were given, and those are the same.
  bool same_as(const Contents& other) const;

 private:
  const Array* referred_;
  std::list<Array> kept_;
  bool writable_;
  bool convertible_ = false;
  bool written_ = false;
};

/// Replaces the contents, unless the old ones are the same, which may be on the devices already.
void renew(std::optional<Contents>& contents, std::optional<Contents> next);

}  // namespace ossicle::skeletons
