#pragma once

#include "snippet/contents.hpp"

namespace ossicle::skeletons {

/// What a binding holds, and what a parameter can ask for.
enum class Kind : std::uint8_t { nothing, value, array, ramp, attribute, lists, field, layer, vdb };

/// As in `real3_field`.
inline constexpr std::array<std::string_view, 9> kind_names{
    "nothing", "value", "array", "ramp", "attribute", "lists", "field", "layer", "vdb"};

inline std::string_view name_of(Kind kind) { return kind_names[static_cast<std::size_t>(kind)]; }

/// The inside of a Binding.
struct Entry {
  std::string name;

  Kind kind = Kind::nothing;
  std::optional<Constant> value = {};
  std::optional<Contents> elements = {};
  /// A ramp's positions, the offsets of lists, a field's transforms or a layer's fill.
  std::optional<Contents> details = {};
  Border border = Border::clamp;
  /// A VDB's values, since its elements are just memory.
  const Type* voxel = nullptr;

  bool optional = false;
  std::optional<Constant> default_value = {};
  std::optional<Precision> precision = {};
  TimeScale time_scale = TimeScale::none;
  bool saturates = false;

  /// The value or default as elements, for parameters that take those, by their lanes.
  std::map<std::size_t, std::optional<Contents>> stand_ins = {};
};

}  // namespace ossicle::skeletons
