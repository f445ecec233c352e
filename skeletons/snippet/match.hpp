#pragma once

#include "snippet/pass.hpp"
#include "support/small_vector.hpp"

namespace ossicle::skeletons {

/// All that a kernel's text knows of what fills a slot.
struct Use {
  enum class Role : std::uint8_t { position, nothing, value, element, whole };

  Role role = Role::nothing;
  /// For `element` and `whole`.
  const Type* stored = nullptr;
  /// A value or default stands in for elements.
  bool stands_in = false;
  bool saturates = false;

  bool operator==(const Use&) const = default;
};

/// What fills a slot in one call.
struct Match {
  Use use;
  /// For `value`.
  const Type* type = nullptr;
  SmallVector<std::byte, 32> value;

  Contents* contents = nullptr;
  const Array* elements = nullptr;
  /// A view's members; see snippet_view.cl.
  std::array<std::int64_t, 4> sizes = {};
  const Array* details = nullptr;
  std::int64_t detail = 0;
};

using Matches = SmallVector<Match, 8>;

/// Finds in a table what the passes of one call ask for. Throws ArgumentError, and changes nothing
/// that the user can see.
class Matcher {
 public:
  /// Refuses all missing names at once.
  Matcher(const Bindings& bindings, std::span<const Pass> passes, const std::string& over,
          Precision precision);

  /// What the snippet runs over.
  const detail::Shape& shape() const { return shape_; }
  const detail::Placement& placement() const { return placement_; }

  Matches match(const Pass& pass);

 private:
  class Filler;

  Entry* find(const std::string& name) const;
  void refuse_missing(std::span<const Pass> passes, const std::string& over) const;

  const Bindings& bindings_;
  Precision precision_;
  detail::Shape shape_;
  /// A copy, since the first pass may drop the form of the elements that it came from.
  detail::Placement placement_;
  /// A binding has one form throughout a call, so that each pass sees what the other writes.
  SmallVector<std::pair<const Contents*, const Array*>, 8> chosen_;
};

}  // namespace ossicle::skeletons
