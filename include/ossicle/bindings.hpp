#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <ossicle/half.hpp>
#include <ossicle/stencil.hpp>

namespace ossicle {

/// 16 bits means half storage with float arithmetic.
enum class Precision : std::uint8_t { bits16 = 16, bits32 = 32, bits64 = 64 };

/// What a snippet gets for a value v and the table's time step dt.
enum class TimeScale : std::uint8_t {
  none,      ///< v
  multiply,  ///< v dt
  divide,    ///< v / dt
  exp,       ///< e^(v dt)
};

/// Row by row. It multiplies a column on its right, so a translation is in its last column.
using Matrix4 = std::array<std::array<double, 4>, 4>;
inline constexpr Matrix4 identity4{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

/// Values and tuples by name, as from a settings file.
using OptionTable = std::map<std::string, std::vector<double>, std::less<>>;

namespace skeletons {
class Contents;
struct Entry;
}  // namespace skeletons

class Vdb;

/// A number, a vector type, a Matrix4, a tuple of any length, or a struct.
class OSSICLE_API Constant {
 public:
  template <class T>
    requires std::is_trivially_copyable_v<T>
  Constant(const T& value) : Constant(detail::type_of<T>(), &value, 1) {}
  Constant(const std::vector<double>& tuple)
      : Constant(detail::type_of<double>(), tuple.data(), tuple.size()) {}
  Constant(std::initializer_list<double> tuple)
      : Constant(detail::type_of<double>(), tuple.begin(), tuple.size()) {}

  /// It is `count()` values of `type()`, which is neither a vector nor an array.
  const detail::Type& type() const { return *type_; }
  std::size_t count() const { return bytes_.size() / type_->size; }
  const std::byte* data() const { return bytes_.data(); }

 private:
  Constant(const detail::Type& type, const void* values, std::size_t count);

  const detail::Type* type_;
  std::vector<std::byte> bytes_;
};

/// The elements of a binding: the caller's own, or values for the table to keep.
class OSSICLE_API Elements {
 public:
  /// Refers to a container, which must last as long as it is bound. Snippets work on it where it
  /// is, and in its own element type.
  template <class T, int Rank>
  Elements(Container<T, Rank>& container) : referred_(&array_of(container)), writable_(true) {}
  template <class T, int Rank>
  Elements(const Container<T, Rank>& container) : referred_(&array_of(container)) {}

  /// Values that the table keeps, and converts to the precision in force. A slice, or a container
  /// that borrows memory, goes on referring to its elements.
  template <class T, int Rank>
  Elements(Container<T, Rank>&& values) : kept_(std::move(array_of(values))) {}
  template <class T, int Rank>
  Elements(const Container<T, Rank>&& values) = delete;
  template <class T>
  Elements(std::vector<T> values) : Elements(Vector<T>(std::move(values))) {}
  Elements(std::initializer_list<double> values) : Elements(std::vector(values)) {}

  /// The same for a type and shape that are only known at run time: `lanes` numbers an element,
  /// and as `extents` the rows and columns, or planes, rows and columns, of a grid.
  Elements(std::span<const double> numbers, std::size_t lanes,
           const std::vector<std::size_t>& extents = {});

 private:
  friend class skeletons::Contents;

  const detail::Array* referred_ = nullptr;
  bool writable_ = false;
  std::optional<detail::Array> kept_;
};

/// One name in a table. Its data may come and go; what is said about it stays. Members throw
/// ArgumentError and then leave it as it was.
class OSSICLE_API Binding {
 public:
  explicit Binding(std::string name);
  Binding(Binding&&) = delete;
  ~Binding();

  /// Each of these replaces the data. Kept values that are as before are not uploaded again.
  Binding& set(Constant value);
  /// The table's value for `key` as it is now, or no data if it has none.
  Binding& option(const OptionTable& table, std::string_view key);
  Binding& array(Elements values);
  /// Samples at i / (n - 1), or control points at ascending positions in 0..1.
  Binding& ramp(Elements samples);
  Binding& ramp(std::vector<double> positions, Elements values);
  Binding& attribute(Elements values);
  /// Element i has the values from `offsets[i]` up to `offsets[i + 1]`.
  Binding& lists(Elements offsets, Elements values);
  /// A Volume. The voxel in column x, row y and plane z has its centre at the index (x, y, z).
  Binding& field(Elements voxels, const Matrix4& index_to_world = identity4);
  /// A Matrix of 1 to 4 channels. Only `Border::constant` takes a `fill`, which is otherwise zero.
  Binding& layer(Elements pixels, Border border = Border::clamp);
  Binding& layer(Elements pixels, Border border, double4 fill);
  /// Needs <ossicle/vdb.hpp>.
  Binding& vdb(Vdb grid);
  Binding& remove();

  /// The data may be missing, and `HAS_<name>` is defined when it is not.
  Binding& optional();
  Binding& optional(Constant default_value);
  Binding& required();
  /// Without one it has the snippet's.
  Binding& precision(std::optional<Precision> bits);
  /// For a value or a default.
  Binding& time_scale(TimeScale scale);
  /// A stored integer takes the nearest value to one that it cannot hold, and 0 for NaN. Without
  /// this, such a store is an error.
  Binding& saturate(bool saturates = true);

  bool present() const;

  /// The elements as snippets have left them, converted to T. A number type takes vectors lane by
  /// lane.
  template <class T>
  std::vector<T> read() const {
    // A std::vector<bool> has no array of bools to write to.
    std::vector<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>> elements(
        count_as(detail::type_of<T>()));
    read_as(detail::type_of<T>(), elements.data());
    if constexpr (std::is_same_v<T, bool>) {
      return std::vector<bool>(elements.begin(), elements.end());
    } else {
      return elements;
    }
  }

  friend skeletons::Entry& entry_of(const Binding& binding) { return *binding.entry_; }

 private:
  Binding& bordered(Elements pixels, Border border, double4 fill);
  Binding& sparse_grid(Elements memory, std::size_t lanes);
  std::size_t count_as(const detail::Type& type) const;
  void read_as(const detail::Type& type, void* elements) const;

  std::unique_ptr<skeletons::Entry> entry_;
};

/// A table of data by name, for the parameters of any number of Snippets. One thread may use it at
/// a time.
///
///   bindings["P"].attribute(positions);
///   bindings["drag"].set(-0.5).time_scale(TimeScale::exp);
///   bindings["mass"].optional(1.0);
class OSSICLE_API Bindings {
 public:
  using Table = std::map<std::string, Binding, std::less<>>;

  /// Adds the name if it is new, as required and missing.
  Binding& operator[](std::string_view name);
  void erase(std::string_view name);
  const Table& all() const { return table_; }

  /// The dt of time scales.
  void set_time_step(double step) { time_step_ = step; }
  std::optional<double> time_step() const { return time_step_; }

 private:
  Table table_;
  std::optional<double> time_step_;
};

}  // namespace ossicle
