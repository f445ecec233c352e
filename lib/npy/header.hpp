#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <ossicle/detail/type.hpp>

// The header of a .npy file, to and from bytes. Nothing here touches a file or a device.

namespace ossicle::npy {

inline constexpr std::string_view magic = "\x93NUMPY";
/// The magic, the version and the header's length take at most this.
inline constexpr std::size_t preamble_bytes = 12;

// NumPy itself reads headers of up to 10,000 bytes, unless it is told otherwise.
inline constexpr std::size_t most_header_bytes = std::size_t{1} << 20;
inline constexpr std::size_t most_axes = 64;
inline constexpr int deepest_nesting = 32;

/// What is wrong with a file, without its name.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Extents = std::vector<std::size_t>;

struct Field;

struct Dtype {
  enum class Kind : std::uint8_t { number, complex, record, other };

  Kind kind = Kind::other;
  /// Of a number, or of each part of a complex one.
  detail::Number number = {};
  bool big_endian = false;
  std::size_t size = 0;
  /// NumPy's, such as `float32`.
  std::string name = {};
  std::vector<Field> fields;
};

struct Field {
  /// In UTF-8; empty for padding.
  std::string name;
  std::size_t offset = 0;
  Dtype type = {};
  Extents shape = {};
};

struct Header {
  Dtype dtype;
  bool fortran_order = false;
  Extents shape;
};

/// Where the elements begin, from a file's first `preamble_bytes`, or all if it has fewer. It is no
/// more than `preamble_bytes + most_header_bytes`. Throws Fault.
std::size_t data_offset(std::string_view bytes);

/// From a file's first bytes, which may go on beyond the header. Any bytes give a Header whose
/// `data_bytes` can be taken, or a Fault, in time and memory that are linear in the header's size.
Header parse_header(std::string_view bytes);

/// The size of an array. Throws Fault if, without its empty axes, it would pass 2^63 - 1.
std::size_t data_bytes(const Dtype& dtype, const Extents& shape);

/// All that comes before the elements. Version 0 is the lowest that will do. Throws Fault.
std::string format_header(const Header& header, int version);

Dtype number_dtype(detail::Number number, bool big_endian);

/// As Python prints it: `(3,)`.
std::string shape_text(const Extents& shape);

/// A piece of a file, made fit for a message.
std::string printable(std::string_view text);
/// The same in quotes.
std::string excerpt(std::string_view text);

}  // namespace ossicle::npy
