#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <ossicle/detail/array.hpp>

namespace ossicle {

/// One value that stays on the device until it is read. It can be the extra argument of a later
/// call, and arithmetic on it gives another Scalar, so neither makes the host wait. Only for an
/// integer parameter that might not hold it is it read and checked.
template <class T>
class Scalar {
 public:
  using value_type = T;

  Scalar() : Scalar(T()) {}
  explicit Scalar(const T& value) : Scalar(holding(value)) {}
  explicit Scalar(detail::Array array)
      : array_(std::make_shared<const detail::Array>(std::move(array))) {}

  // The value never changes, so copies share it; moving copies.
  Scalar(const Scalar&) = default;
  Scalar& operator=(const Scalar&) = default;
  ~Scalar() = default;

  Scalar& operator=(const T& value) {
    *this = Scalar(value);
    return *this;
  }

  T value() const { return *reinterpret_cast<const T*>(array_->read()); }
  operator T() const { return value(); }

  template <class Other>
  Scalar& operator+=(const Other& other) {
    return *this = scalar_cast(*this + other, std::type_identity<T>{});
  }
  template <class Other>
  Scalar& operator-=(const Other& other) {
    return *this = scalar_cast(*this - other, std::type_identity<T>{});
  }
  template <class Other>
  Scalar& operator*=(const Other& other) {
    return *this = scalar_cast(*this * other, std::type_identity<T>{});
  }
  template <class Other>
  Scalar& operator/=(const Other& other) {
    return *this = scalar_cast(*this / other, std::type_identity<T>{});
  }

  friend const detail::Array& array_of(const Scalar& scalar) { return *scalar.array_; }

 private:
  static detail::Array holding(const T& value) {
    detail::Array array(detail::type_of<T>(), {1, 1, 1, 1});
    array.fill(0, &value);
    return array;
  }

  std::shared_ptr<const detail::Array> array_;
};

namespace detail {

enum class Operation : std::uint8_t { add, subtract, multiply, divide, negate, root, convert };

/// An operand of Scalar arithmetic: a Scalar's array, or else a plain number.
struct ScalarOperand {
  const Type* type = nullptr;
  const Array* array = nullptr;
  const void* number = nullptr;
};

OSSICLE_API Array calculate(Operation operation, const Type& result, ScalarOperand a,
                            ScalarOperand b = {});

template <class T>
ScalarOperand scalar_operand(const Scalar<T>& scalar) {
  return {&type_of<T>(), &array_of(scalar), nullptr};
}
template <class T>
ScalarOperand scalar_operand(const T& number) {
  return {&type_of<T>(), nullptr, &number};
}

template <class T>
struct NumberIn : std::type_identity<T> {};
template <class T>
struct NumberIn<Scalar<T>> : std::type_identity<T> {};

/// Numbers, of which at least one is in a Scalar.
template <class A, class B>
concept ScalarOperands = std::is_arithmetic_v<typename NumberIn<A>::type> &&
                         std::is_arithmetic_v<typename NumberIn<B>::type> &&
                         !(std::is_arithmetic_v<A> && std::is_arithmetic_v<B>);

template <class A, class B>
auto calculate(Operation operation, const A& a, const B& b) {
  using Result = decltype(typename NumberIn<A>::type() + typename NumberIn<B>::type());
  return Scalar<Result>(
      calculate(operation, type_of<Result>(), scalar_operand(a), scalar_operand(b)));
}

}  // namespace detail

// The result has the type that C++ would give. Integers wrap around, and an integer divided
// by zero is an IndexError when the result is read.

template <class A, class B>
  requires detail::ScalarOperands<A, B>
auto operator+(const A& a, const B& b) {
  return detail::calculate(detail::Operation::add, a, b);
}

template <class A, class B>
  requires detail::ScalarOperands<A, B>
auto operator-(const A& a, const B& b) {
  return detail::calculate(detail::Operation::subtract, a, b);
}

template <class A, class B>
  requires detail::ScalarOperands<A, B>
auto operator*(const A& a, const B& b) {
  return detail::calculate(detail::Operation::multiply, a, b);
}

template <class A, class B>
  requires detail::ScalarOperands<A, B>
auto operator/(const A& a, const B& b) {
  return detail::calculate(detail::Operation::divide, a, b);
}

template <class T>
  requires std::is_arithmetic_v<T>
auto operator-(const Scalar<T>& a) {
  using Result = decltype(-T());
  return Scalar<Result>(detail::calculate(detail::Operation::negate, detail::type_of<Result>(),
                                          detail::scalar_operand(a)));
}

template <std::floating_point T>
Scalar<T> sqrt(const Scalar<T>& a) {
  return Scalar<T>(
      detail::calculate(detail::Operation::root, detail::type_of<T>(), detail::scalar_operand(a)));
}

/// Converts on the device. A float outside an integer's range saturates.
template <class To, class From>
  requires std::is_arithmetic_v<To> && std::is_arithmetic_v<From>
Scalar<To> scalar_cast(const Scalar<From>& a, std::type_identity<To> /*deduced*/ = {}) {
  if constexpr (std::is_same_v<To, From>) {
    return a;
  } else {
    return Scalar<To>(detail::calculate(detail::Operation::convert, detail::type_of<To>(),
                                        detail::scalar_operand(a)));
  }
}

}  // namespace ossicle
