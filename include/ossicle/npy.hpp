#pragma once

#include <bit>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ossicle/matrix.hpp>
#include <ossicle/scalar.hpp>
#include <ossicle/vector.hpp>
#include <ossicle/volume.hpp>

// NumPy's .npy files. A vector type's lanes are the array's last axis, and an OSSICLE_STRUCT is a
// structured dtype. Whatever is wrong with a file throws ArgumentError, which names it.

namespace ossicle {

/// How `read_npy` treats a file.
struct NpyReadOptions {
  /// Accepts numbers of another type. They are rounded to a floating type; one that an integer type
  /// cannot hold exactly is refused, and so is one that would be rounded to infinity.
  bool convert = false;
  /// Leaves the elements in the file, which may then be larger than the host's memory. They are
  /// read as calls need them, so the file must stay as it is while the container lives. Changing
  /// the container does not change the file. A pipe, or a file whose bytes must be converted or
  /// rearranged, is loaded all the same.
  bool mapped = false;
};

/// How `write_npy` lays out a file.
struct NpyWriteOptions {
  std::endian byte_order = std::endian::native;
  bool fortran_order = false;
  /// Of the format: 1, 2 or 3. 0 is the lowest that can describe the array.
  int version = 0;
};

/// The file's numbers have another type, and `NpyReadOptions::convert` would accept them.
class OSSICLE_API NpyTypeError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

/// An open file, for programs that look at the header before they choose a container.
class OSSICLE_API NpyFile {
 public:
  /// Checks the header, and that the file holds what it announces. The path may be a pipe.
  explicit NpyFile(const std::string& path);
  /// The same for a file that is in memory, such as a member of an archive. Errors call it `name`.
  NpyFile(const std::string& name, std::string bytes);

  /// NumPy's name, such as `float32`; `structured` for records.
  std::string dtype() const;
  const std::vector<std::size_t>& shape() const;
  bool fortran_order() const;

  /// C is a Vector, Matrix, Volume or Scalar.
  template <class C>
  C read(NpyReadOptions options = {}) const {
    using T = typename C::value_type;
    if constexpr (std::is_same_v<C, Scalar<T>>) {
      return C(read_array(detail::type_of<T>(), 0, options));
    } else {
      C container;
      array_of(container) = read_array(detail::type_of<T>(), C::rank, options);
      return container;
    }
  }

  // For code that learns the element type as it runs.

  /// The type of the file's numbers, if it holds plain ones.
  std::optional<detail::Number> number() const;
  /// The axes that remain when its elements are of this type; 0 for a single one.
  int rank_as(const detail::Type& type) const;
  /// With a `rank` above 3, all axes but the last two are folded into the planes.
  detail::Array read_array(const detail::Type& type, int rank, NpyReadOptions options) const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

/// `read_npy<Matrix<float>>("a.npy")`
template <class C>
C read_npy(const std::string& path, NpyReadOptions options = {}) {
  return NpyFile(path).read<C>(options);
}

namespace detail {

/// `rank` is the array's own, or 0 for its only element.
OSSICLE_API void write_npy(const std::string& path, const Array& array, int rank,
                           NpyWriteOptions options);

/// Hands a file's bytes to `sink`, piece by piece. `extents` are any that have the array's size.
OSSICLE_API void encode_npy(const std::string& name, const Array& array,
                            const std::vector<std::size_t>& extents, NpyWriteOptions options,
                            const std::function<void(std::span<const std::byte>)>& sink);

}  // namespace detail

/// A file that is already there is replaced only once the new one is complete. A name that says
/// another format, such as `a.csv`, is refused.
template <class T, int Rank>
void write_npy(const std::string& path, const Container<T, Rank>& container,
               NpyWriteOptions options = {}) {
  detail::write_npy(path, array_of(container), Rank, options);
}

template <class T>
void write_npy(const std::string& path, const Scalar<T>& scalar, NpyWriteOptions options = {}) {
  detail::write_npy(path, array_of(scalar), 0, options);
}

}  // namespace ossicle
