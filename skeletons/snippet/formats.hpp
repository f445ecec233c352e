#pragma once

#include <ossicle/bindings.hpp>

#include "support/types.hpp"

// How a binding's numbers are stored, and their conversion on the host.
namespace ossicle::skeletons {

/// The one lasting description of a number or vector type, so that its address identifies it.
const Type& built_in(Number number, std::size_t lanes = 1);

bool is_vector_width(std::size_t lanes);

/// Numbers and vectors other than `bool`: what can be stored in another precision.
inline bool is_convertible(const Type& type) { return is_built_in(type) && !is_bool(type); }

inline bool is_valid(Precision bits) {
  return bits == Precision::bits16 || bits == Precision::bits32 || bits == Precision::bits64;
}

/// The number of this many bits that is floating, signed or unsigned as `like` is.
Number with_precision(Number like, Precision precision);

/// Like `convert_number`, but a half has its own 16 bits.
bool convert_lane(Number from, const void* value, Number to, void* result);

/// Converts `count` numbers, however they are grouped into vectors on either side, and zeroes the
/// fourth lane of a 3-vector. Stops at one that an integer cannot hold, and returns it as text.
std::optional<std::string> convert_lanes(const Type& from, const std::byte* values, const Type& to,
                                         std::byte* results, std::size_t count);

/// OpenCL C for `value`, which has the type `from`, in lanes of the number `to`. An integer gets
/// the nearest value that it can hold.
std::string conversion_code(const Type& from, const std::string& value, Number to);

/// OpenCL C that says whether that conversion at most rounds. Empty if it always does.
std::string fit_code(const Type& from, const std::string& value, Number to);

}  // namespace ossicle::skeletons
