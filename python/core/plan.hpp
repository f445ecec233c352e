#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <ossicle/detail/argument.hpp>

#include "tensor.hpp"

namespace ossicle::python {

/// How one of Python's arguments becomes the library's.
struct Operand {
  enum class Role : std::uint8_t {
    common,   ///< an input, which is broadcast against the others of this role
    own,      ///< an input or extra container with extents of its own
    target,   ///< an input that a result replaces
    out,      ///< an extra container that is written
    scalar,   ///< an array without axes
    value,    ///< anything that `pack` turns into bytes
    indices,  ///< a shape
    segments,
    local,  ///< a number of bytes
  };

  Role role;
  const Type* type;
  /// As for `shape_for`. 0 is for a call that takes any shape.
  int rank;
  std::size_t tail;
  nb::object pack;
};

struct Outcome {
  nb::object dtype;
  const Type* type;
  int rank;
  /// The operand whose extents it has.
  std::optional<std::size_t> like;
};

/// A call for one list of argument types. All that depends on those is decided in Python, once.
struct Plan {
  using Call = std::function<void(detail::Arguments outputs, detail::Arguments arguments)>;

  /// Gives None, an array or a tuple of them.
  nb::object operator()(const nb::args& arguments) const;

  Call call;
  std::vector<Operand> operands;
  std::vector<Outcome> outcomes;
  /// The call takes an input's shape from its Argument alone, so a reshaped one needs no view.
  bool reshapes;
};

}  // namespace ossicle::python
