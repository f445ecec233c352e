#pragma once

#include <string>

#include <ossicle/detail/ready.hpp>
#include <ossicle/source.hpp>

#include "support/types.hpp"

namespace ossicle::skeletons {

using detail::ready::Numeric;
using detail::ready::Slot;

/// What arithmetic on it is done in: a half becomes a float.
Numeric widened(Numeric type);

/// An expression that converts a variable, between the types that `stored_as` gives. It may need
/// `half_conversions`.
std::string converted(const std::string& variable, Numeric from, Numeric to);
inline constexpr const char* half_conversions = R"(
  float from_half(ushort bits) { return vload_half(0, (const half*)&bits); }
  ushort to_half(float v) { ushort bits; vstore_half_rte(v, 0, (half*)&bits); return bits; }
)";

/// The function of an operation. Its parameters are the operands in this order.
Source source_for(std::string_view name, std::span<const Slot> operands,
                  std::span<const std::size_t> order, Numeric result);

/// The same for two operands and a result of one type.
Source source_for(std::string_view name, Numeric type);

}  // namespace ossicle::skeletons
