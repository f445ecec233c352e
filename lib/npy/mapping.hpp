#pragma once

#include <span>

#include "npy/header.hpp"

namespace ossicle::npy {

/// Where each number of a file lies in a container. A file's items are its dtype's values: a
/// `float3` is three of them, and a struct is one.
class Mapping {
 public:
  /// Throws Fault unless the file's items can make up elements of this type.
  Mapping(const Header& header, const detail::Type& element);

  /// The file's shape without the axes that lie within an element.
  const Extents& shape() const { return shape_; }
  /// Says which number has another type in the file than in the container; empty if none has.
  const std::string& difference() const { return difference_; }
  /// Whether the file's bytes are the container's.
  bool is_identity() const;

  /// Both move whole items, from the file's item `first` on. `unpack` throws Fault for a number
  /// that its new type cannot hold.
  void unpack(std::span<const std::byte> items, std::size_t first, std::byte* elements) const;
  void pack(std::span<std::byte> items, std::size_t first, const std::byte* elements) const;

  struct Axis {
    std::size_t extent;
    std::size_t stride;  // in the container, in bytes
  };

  /// One number of an item.
  struct Move {
    std::size_t file_offset;
    std::size_t offset;
    detail::Number file_number;
    detail::Number number;
    std::size_t file_size;
    bool swapped;
  };

 private:
  struct Parts;

  void add_item(const Dtype& dtype, std::size_t file_offset, const Parts& parts, std::size_t offset,
                const std::string& path);
  void add_member(const Dtype& record, std::size_t file_offset, const detail::Member& member,
                  std::size_t offset, const std::string& outer);
  template <class Visit>
  void for_each_run(std::size_t first, std::size_t count, const Visit& visit) const;

  std::size_t item_size_;
  Extents shape_;
  std::vector<Axis> axes_;  // the one that varies fastest in the file comes first
  std::vector<Move> moves_;
  std::string difference_;
};

/// The header for a container of this shape. Its records have no padding. Throws Fault.
Header header_for(const detail::Type& element, Extents shape, bool big_endian, bool fortran_order);

}  // namespace ossicle::npy
