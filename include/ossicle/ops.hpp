#pragma once

// Ready-made Maps and Reduces, for containers, views and Scalars of any number type. They fuse with
// a program's own skeletons. Write `using namespace ossicle::ops;` for the named ones.
//
//   float v = mean(abs(2 * x + y));

#include <ossicle/detail/ready_calls.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OSSICLE_UNARY(Takes, function, name, ...)           \
  template <class A>                                        \
    requires detail::ready::Takes<A>                        \
  auto function(A&& x) {                                    \
    using namespace detail::ready;                          \
    return apply_in<name, __VA_ARGS__>(std::forward<A>(x)); \
  }

#define OSSICLE_BINARY(Takes, function, name, ...)                              \
  template <class A, class B>                                                   \
    requires detail::ready::Takes<A, B>                                         \
  auto function(A&& a, B&& b) {                                                 \
    using namespace detail::ready;                                              \
    return apply_in<name, __VA_ARGS__>(std::forward<A>(a), std::forward<B>(b)); \
  }

#define OSSICLE_OPERATOR(Takes, sign, name, Result)                              \
  OSSICLE_BINARY(Takes, operator sign, name, Result<A, B>)                       \
  template <detail::ready::Many A, class B>                                      \
    requires detail::ready::Operands<A, B>                                       \
  A&& operator sign##=(A&& a, B&& b) {                                           \
    return detail::ready::update(std::forward<A>(a), a sign std::forward<B>(b)); \
  }

#define OSSICLE_COMPARISON(function, name)                                       \
  template <class A, class B>                                                    \
    requires detail::ready::Operands<A, B>                                       \
  auto function(A&& a, B&& b) {                                                  \
    return detail::ready::compare<name>(std::forward<A>(a), std::forward<B>(b)); \
  }

#define OSSICLE_MATHS(function, name) OSSICLE_UNARY(Operands, function, name, Real<A>)

// The operators are beside the containers, where a program's own operators cannot hide them.
namespace ossicle {

// Results have the type that C++ would give, but a plain double does not widen floats. Integers
// wrap around, and one that is divided by zero is an IndexError when the result is read.
OSSICLE_OPERATOR(WithMany, +, "add", Promoted)
OSSICLE_OPERATOR(WithMany, -, "subtract", Promoted)
OSSICLE_OPERATOR(WithMany, *, "multiply", Promoted)
OSSICLE_OPERATOR(WithMany, /, "truncating_divide", Promoted)
OSSICLE_OPERATOR(Operands, %, "truncating_remainder", Promoted)
OSSICLE_UNARY(WithMany, operator-, "negative", Promoted<A>)

// Those of two bools give bools. A shift by the width or more gives 0, or -1 for a negative number
// that goes right.
OSSICLE_OPERATOR(Operands, &, "bitwise_and", Bits)
OSSICLE_OPERATOR(Operands, |, "bitwise_or", Bits)
OSSICLE_OPERATOR(Operands, ^, "bitwise_xor", Bits)
OSSICLE_OPERATOR(Operands, <<, "left_shift", Shifted)
OSSICLE_OPERATOR(Operands, >>, "right_shift", Shifted)
OSSICLE_UNARY(Operands, operator~, "invert", Bits<A>)

// These give bools.
OSSICLE_COMPARISON(operator<, "less")
OSSICLE_COMPARISON(operator<=, "less_equal")
OSSICLE_COMPARISON(operator>, "greater")
OSSICLE_COMPARISON(operator>=, "greater_equal")
OSSICLE_BINARY(WithMany, operator&&, "logical_and", bool)
OSSICLE_BINARY(WithMany, operator||, "logical_or", bool)
OSSICLE_UNARY(WithMany, operator!, "logical_not", bool)

}  // namespace ossicle

namespace ossicle::ops {

// `==` and `!=` compare whole containers, so the two for elements have names.
OSSICLE_COMPARISON(equal, "equal")
OSSICLE_COMPARISON(not_equal, "not_equal")
OSSICLE_UNARY(Operands, isnan, "isnan", bool, Common<A>)
OSSICLE_UNARY(Operands, isinf, "isinf", bool, Common<A>)
OSSICLE_UNARY(Operands, isfinite, "isfinite", bool, Common<A>)
OSSICLE_UNARY(Operands, signbit, "signbit", bool, Real<A>)

OSSICLE_UNARY(Operands, abs, "absolute", Promoted<A>)
OSSICLE_UNARY(Operands, square, "square", Promoted<A>)
OSSICLE_UNARY(Operands, sign, "sign", Promoted<A>)
// The first two give NaN if either operand is one, and the last two ignore it.
OSSICLE_BINARY(Operands, minimum, "minimum", Common<A, B>)
OSSICLE_BINARY(Operands, maximum, "maximum", Common<A, B>)
OSSICLE_BINARY(Operands, fmin, "fmin", Real<A, B>)
OSSICLE_BINARY(Operands, fmax, "fmax", Real<A, B>)

// Integers become doubles, as in <cmath>.
template <class A>
  requires detail::ready::Operands<A> &&
           (detail::ready::Many<A> || !std::is_floating_point_v<detail::ValueOf<A>>)
auto sqrt(A&& x) {
  return detail::ready::apply_in<"sqrt", detail::ready::Real<A>>(std::forward<A>(x));
}
OSSICLE_MATHS(cbrt, "cbrt")
OSSICLE_MATHS(exp, "exp")
OSSICLE_MATHS(exp2, "exp2")
OSSICLE_MATHS(expm1, "expm1")
OSSICLE_MATHS(log, "log")
OSSICLE_MATHS(log2, "log2")
OSSICLE_MATHS(log10, "log10")
OSSICLE_MATHS(log1p, "log1p")
OSSICLE_MATHS(sin, "sin")
OSSICLE_MATHS(cos, "cos")
OSSICLE_MATHS(tan, "tan")
OSSICLE_MATHS(asin, "arcsin")
OSSICLE_MATHS(acos, "arccos")
OSSICLE_MATHS(atan, "arctan")
OSSICLE_MATHS(sinh, "sinh")
OSSICLE_MATHS(cosh, "cosh")
OSSICLE_MATHS(tanh, "tanh")
OSSICLE_MATHS(asinh, "arcsinh")
OSSICLE_MATHS(acosh, "arccosh")
OSSICLE_MATHS(atanh, "arctanh")
OSSICLE_MATHS(erf, "erf")
OSSICLE_MATHS(erfc, "erfc")
OSSICLE_MATHS(floor, "floor")
OSSICLE_MATHS(ceil, "ceil")
OSSICLE_MATHS(trunc, "trunc")
OSSICLE_MATHS(round, "round")
OSSICLE_MATHS(rint, "rint")
OSSICLE_BINARY(Operands, pow, "power", Real<A, B>)
OSSICLE_BINARY(Operands, atan2, "arctan2", Real<A, B>)
OSSICLE_BINARY(Operands, hypot, "hypot", Real<A, B>)
OSSICLE_BINARY(Operands, fmod, "fmod", Real<A, B>)
OSSICLE_BINARY(Operands, copysign, "copysign", Real<A, B>)

#undef OSSICLE_UNARY
#undef OSSICLE_BINARY
#undef OSSICLE_OPERATOR
#undef OSSICLE_COMPARISON
#undef OSSICLE_MATHS
// NOLINTEND(bugprone-macro-parentheses)

/// `condition ? a : b` for each element. Both sides are computed.
template <class C, class A, class B>
  requires detail::ready::Operands<C, A, B>
auto where(C&& condition, A&& a, B&& b) {
  using T = detail::ready::Common<A, B>;
  return detail::ready::apply<"where", T>(detail::ready::as<bool, T, T>, std::forward<C>(condition),
                                          std::forward<A>(a), std::forward<B>(b));
}

/// A float outside an integer type's range gives some value of that type.
template <detail::ready::AnyNumber To, detail::ready::Operands A>
auto cast(A&& x) {
  return detail::ready::apply_in<"convert", To>(std::forward<A>(x));
}

// `sum(x)` gives a Scalar, and `sum.rows(m)` and `sum.columns(m)` a Vector. So do the others.

/// Integers and bools are added up in 64 bits.
inline constexpr detail::ready::Total<"add", detail::ready::SumOf> sum;
inline constexpr detail::ready::Total<"mean", detail::ready::MeanOf> mean;
/// The mean squared distance from the mean. It is accurate even if that is far from zero.
inline constexpr detail::ready::Total<"var", detail::ready::MeanOf> variance;
inline constexpr detail::ready::Total<"logical_or", detail::ready::TruthOf> any;
inline constexpr detail::ready::Total<"logical_and", detail::ready::TruthOf> all;

/// These four give NaN, or the position of the first one, if there is any. A position is the first
/// extreme's in storage order, or within its row or column. An empty input is an ArgumentError.
inline constexpr detail::ready::Total<"minimum", detail::ready::ExtremeOf> min;
inline constexpr detail::ready::Total<"maximum", detail::ready::ExtremeOf> max;
inline constexpr detail::ready::Total<"argmin", detail::ready::PlaceOf> argmin;
inline constexpr detail::ready::Total<"argmax", detail::ready::PlaceOf> argmax;

/// `dot(x, y)` is the sum of the products, which for integers have 64 bits.
inline constexpr detail::ready::Dot dot;

}  // namespace ossicle::ops
