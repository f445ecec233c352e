#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

#include <ossicle/arguments.hpp>
#include <ossicle/index.hpp>
#include <ossicle/matrix.hpp>
#include <ossicle/scalar.hpp>
#include <ossicle/vector.hpp>
#include <ossicle/volume.hpp>

namespace ossicle::detail {

/// Points to a shape. That of a container is only looked up when it is needed, which may wait.
class ShapeOf {
 public:
  ShapeOf(const Shape* shape = nullptr) : shape_(shape) {}
  explicit ShapeOf(const Array& array) : array_(&array) {}

  const Shape& operator*() const { return array_ != nullptr ? array_->shape() : *shape_; }
  const Shape* operator->() const { return &**this; }

 private:
  const Shape* shape_ = nullptr;
  const Array* array_ = nullptr;
};

struct Argument;

/// A view as an argument. The call sees a container, which lives only as long as this does.
class Viewed {
 public:
  virtual ~Viewed() = default;

  /// For an input, before it is used: takes an extent that it lacks from this shape, if any.
  virtual void fit(const Shape* other) = 0;
  /// 0 if it lacks a number of rows, and 1 for columns.
  virtual std::optional<std::size_t> open_axis() const = 0;
  /// If its columns lie in memory as a Matrix's rows do: the view that has them as its rows.
  virtual std::optional<Argument> untransposed() const = 0;
  /// For an output, after the call: puts the result in its place.
  virtual void deliver() = 0;
};

/// One argument of a call, without its C++ type. It refers to the caller's objects.
struct Argument {
  enum class Kind : std::uint8_t { value, scalar, container, out, indices, local, image, sampler };

  Kind kind = Kind::value;
  const Type* type = nullptr;            ///< of the value or the elements
  const void* value = nullptr;           ///< value, image, sampler
  const Array* array = nullptr;          ///< scalar, container, out
  Array* target = nullptr;               ///< out
  ShapeOf shape = {};                    ///< container, out, indices
  const Placement* placement = nullptr;  ///< container, out, indices
  std::size_t bytes = 0;                 ///< local
  /// The caller has no name for the container, so it is unlikely to be used again. An output
  /// with this mark is a new container.
  bool temporary = false;
  bool written = false;  ///< image
  /// From `arg`; its data is null for an argument by position.
  std::string_view name = {};
  std::shared_ptr<Viewed> view = nullptr;  ///< container, out
};

using Arguments = std::span<const Argument>;

inline Argument reading(const Array& array, bool temporary = false) {
  return {.kind = Argument::Kind::container,
          .type = &array.type(),
          .array = &array,
          .shape = ShapeOf(array),
          .placement = &array.placement(),
          .temporary = temporary};
}

inline Argument writing(Array& array, bool temporary = false) {
  Argument argument = reading(array, temporary);
  argument.kind = Argument::Kind::out;
  argument.target = &array;
  return argument;
}

template <class A>
inline constexpr bool is_out = false;
template <class C>
inline constexpr bool is_out<Out<C>> = true;

template <class A>
inline constexpr bool is_out_if = false;
template <class C>
inline constexpr bool is_out_if<OutIf<C>> = true;

template <class A>
inline constexpr bool is_named = false;
template <class A>
inline constexpr bool is_named<Named<A>> = true;

template <class A>
inline constexpr bool is_scalar = false;
template <class T>
inline constexpr bool is_scalar<Scalar<T>> = true;

template <class A>
concept AnyContainer = std::is_base_of_v<Container<typename A::value_type, A::rank>, A>;

template <class A>
concept AnyIndices = std::is_same_v<A, Indices<A::rank>>;

/// See <ossicle/views.hpp>.
template <class A>
concept AnyView = A::is_view;

/// What has elements in memory, of its own or of another's.
template <class A>
concept ContainerOrView = AnyContainer<std::remove_cvref_t<A>> || AnyView<std::remove_cvref_t<A>>;

/// `long` and `long long` are one type on the devices, as are `char` and `signed char`.
template <class A, class B>
constexpr bool same_on_device() {
  if constexpr (std::is_arithmetic_v<A> && std::is_arithmetic_v<B>) {
    return number_of<A>() == number_of<B>();
  } else {
    return std::is_same_v<A, B>;
  }
}

/// A container, a view or `indices(...)` with elements of type T.
template <class A, class T>
concept InputOf = (ContainerOrView<A> || AnyIndices<std::remove_cvref_t<A>>) &&
                  same_on_device<typename std::remove_cvref_t<A>::value_type, T>();

template <class T, int Rank>
using ContainerOf =
    std::conditional_t<Rank == 1, Vector<T>, std::conditional_t<Rank == 2, Matrix<T>, Volume<T>>>;

/// A type from a header of its own, such as an image, describes itself through `as_argument`.
template <class A>
Argument argument(A&& given) {
  using Plain = std::remove_cvref_t<A>;
  if constexpr (is_named<Plain>) {
    Argument named = argument(given.value);
    named.name = given.name.empty() ? "" : given.name;
    return named;
  } else if constexpr (requires { as_argument(given); }) {
    return as_argument(given);
  } else if constexpr (is_out<Plain>) {
    return writing(array_of(given.container()));
  } else if constexpr (is_out_if<Plain>) {
    return given.written ? writing(array_of(given.container)) : reading(array_of(given.container));
  } else if constexpr (AnyContainer<Plain>) {
    return reading(array_of(given), !std::is_lvalue_reference_v<A>);
  } else if constexpr (AnyIndices<Plain>) {
    return {.kind = Argument::Kind::indices,
            .type = &type_of<typename Plain::value_type>(),
            .shape = &shape_of(given),
            .placement = &placement_of(given)};
  } else if constexpr (is_scalar<Plain>) {
    const Array& array = array_of(given);
    return {.kind = Argument::Kind::scalar, .type = &array.type(), .array = &array};
  } else if constexpr (std::is_same_v<Plain, Local>) {
    return {.kind = Argument::Kind::local, .bytes = given.bytes};
  } else {
    return {.kind = Argument::Kind::value, .type = &type_of<Plain>(), .value = &given};
  }
}

}  // namespace ossicle::detail
