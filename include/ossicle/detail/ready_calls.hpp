#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/detail/into.hpp>
#include <ossicle/detail/ready.hpp>
#include <ossicle/half.hpp>

// The C++ rules for the types of <ossicle/ops.hpp>, and its calls.
namespace ossicle::detail::ready {

template <std::size_t Size>
struct Name {
  constexpr Name(const char (&given)[Size]) { std::copy_n(given, Size, text); }
  char text[Size]{};
};

template <class T>
concept AnyNumber = std::is_arithmetic_v<T> || std::is_same_v<T, Half>;

template <class A>
concept Plain = AnyNumber<std::remove_cvref_t<A>>;

/// A container, a view or `indices(n)`, of numbers.
template <class A>
concept Many = InputOf<A, ValueOf<A>> && AnyNumber<ValueOf<A>>;

template <class A>
concept One = is_scalar<std::remove_cvref_t<A>> && AnyNumber<ValueOf<A>>;

template <class... A>
concept Operands = ((Plain<A> || Many<A> || One<A>) && ...) && !(Plain<A> && ...);

/// Scalars have their own arithmetic.
template <class... A>
concept WithMany = Operands<A...> && (Many<A> || ...);

template <class A>
struct ElementOf : std::type_identity<ValueOf<A>> {};
template <Plain A>
struct ElementOf<A> : std::remove_cvref<A> {};

/// What an operand's arithmetic is done in.
template <class A, class T = typename ElementOf<A>::type>
using Computed = std::conditional_t<std::is_same_v<T, Half>, float, T>;

/// A plain double leaves floats as they are, so that `0.5 * x` takes no wider type.
template <class... A>
struct Meeting {
  static constexpr bool has_floats = ((!Plain<A> && std::is_floating_point_v<Computed<A>>) || ...);
  using type =
      std::common_type_t<std::conditional_t<has_floats && Plain<A>, float, Computed<A>>...>;
};

template <class... A>
using Common = typename Meeting<A...>::type;
template <class... A>
using Promoted = decltype(+Common<A...>());
template <class... A>
using Real = std::conditional_t<std::is_floating_point_v<Common<A...>>, Common<A...>, double>;
/// Masks stay masks.
template <class... A>
using Bits = std::conditional_t<std::is_same_v<Common<A...>, bool>, bool, Promoted<A...>>;

template <class A, class /*Count*/>
using Shifted = decltype(+Computed<A>());

template <class T>
using Summed =
    std::conditional_t<std::is_floating_point_v<T>, T,
                       std::conditional_t<std::is_unsigned_v<T> && !std::is_same_v<T, bool>,
                                          std::uint64_t, std::int64_t>>;

/// Integers are compared by value, even if their common type is unsigned.
template <class A, class B>
using Compared = std::conditional_t<
    std::is_unsigned_v<Common<A, B>> &&
        (std::is_signed_v<Computed<A>> || std::is_signed_v<Computed<B>>),
    std::conditional_t<std::is_unsigned_v<Computed<A>> && sizeof(Computed<A>) == 8, std::uint64_t,
                       std::int64_t>,
    Common<A, B>>;

template <class T>
constexpr Numeric numeric() {
  if constexpr (std::is_same_v<T, Half>) {
    return {Number::f16};
  } else {
    return {number_of<T>()};
  }
}

template <class Used, class A>
constexpr Slot slot() {
  if constexpr (Plain<A>) {
    return {Slot::Kind::value, numeric<Used>(), numeric<Used>()};
  } else {
    return {One<A> ? Slot::Kind::scalar : Slot::Kind::elements, numeric<ValueOf<A>>(),
            numeric<Used>()};
  }
}

/// A plain number is converted on the host.
template <class Used, class A>
decltype(auto) operand(A&& given) {
  if constexpr (Plain<A>) {
    return static_cast<Used>(given);
  } else {
    return std::forward<A>(given);
  }
}

template <class A>
inline constexpr int rank_of = 0;
template <Many A>
inline constexpr int rank_of<A> = input_rank<A>;

/// A container, or for the rank 0 a Scalar.
template <class R, int Rank>
auto made_by(const Call& call, Arguments operands) {
  if constexpr (Rank == 0) {
    Array result(type_of<R>(), Shape::empty(1));
    call.run(writing(result, true), operands);
    return Scalar<R>(std::move(result));
  } else {
    ContainerOf<R, Rank> result;
    call.run(writing(array_of(result), true), operands);
    return result;
  }
}

/// Converts each operand to its `Used` type, and gives results of type R.
template <Name Which, class R, class... Used, class... A>
auto apply(std::tuple<Used...>* /*types*/, A&&... given) {
  constexpr int rank = std::max({rank_of<A>...});
  static_assert(((rank_of<A> == 0 || rank_of<A> == rank) && ...),
                "The operands must be all Vectors, all Matrices or all Volumes. per_row and "
                "per_column repeat a Vector over a Matrix");
  static const Call& call = each(Which.text, std::array{slot<Used, A>()...}, numeric<R>());
  return made_by<R, rank>(call, std::array{argument(operand<Used>(std::forward<A>(given)))...});
}

template <class... Used>
inline constexpr std::tuple<Used...>* as = nullptr;

/// The same with one type for all operands.
template <Name Which, class R, class Used = R, class... A>
auto apply_in(A&&... given) {
  return apply<Which, R>(as<std::conditional_t<true, Used, A>...>, std::forward<A>(given)...);
}

template <Name Which, class A, class B>
auto compare(A&& a, B&& b) {
  return apply<Which, bool>(as<Compared<A, B>, Compared<B, A>>, std::forward<A>(a),
                            std::forward<B>(b));
}

/// Gives a container, a slice or a block the elements of a result, converted to its own type.
template <class C, class Result>
C&& update(C&& target, Result result) {
  using T = ValueOf<C>;
  static const Call& call = each("convert", std::array{slot<T, Result>()}, numeric<T>());
  call.run(argument(Out<std::remove_reference_t<C>>(target)),
           std::array{argument(std::move(result))});
  return std::forward<C>(target);
}

/// A ready-made Reduce. `Result<A>` is its type for the input A.
template <Name Which, template <class> class Result>
struct Total {
  template <Many A>
  Scalar<Result<A>> operator()(A&& x) const {
    return over<Over::all, 0>(std::forward<A>(x));
  }
  template <Many A>
  Vector<Result<A>> rows(A&& m) const {
    return over<Over::rows, 1>(std::forward<A>(m));
  }
  template <Many A>
  Vector<Result<A>> columns(A&& m) const {
    return over<Over::columns, 1>(std::forward<A>(m));
  }

 private:
  template <Over Lines, int Rank, class A>
  static auto over(A&& x) {
    static_assert(Lines == Over::all || input_rank<A> == 2, "The input must be a Matrix");
    static const Call& call = total(Which.text, numeric<ValueOf<A>>(), numeric<Result<A>>(), Lines);
    return made_by<Result<A>, Rank>(call, std::array{argument(std::forward<A>(x))});
  }
};

template <class A>
using SumOf = Summed<Computed<A>>;
template <class A>
using MeanOf = Real<A>;
template <class A>
using ExtremeOf = Computed<A>;
template <class>
using PlaceOf = Index;
template <class>
using TruthOf = bool;

struct Dot {
  template <Many A, Many B>
  auto operator()(A&& a, B&& b) const {
    return sum(products(std::forward<A>(a), std::forward<B>(b)));
  }
  template <Many A, Many B>
  auto rows(A&& a, B&& b) const {
    return sum.rows(products(std::forward<A>(a), std::forward<B>(b)));
  }
  template <Many A, Many B>
  auto columns(A&& a, B&& b) const {
    return sum.columns(products(std::forward<A>(a), std::forward<B>(b)));
  }

 private:
  static constexpr Total<"add", SumOf> sum{};

  template <class A, class B>
  static auto products(A&& a, B&& b) {
    return apply_in<"multiply",
                    Summed<std::conditional_t<std::is_same_v<Compared<A, B>, Compared<B, A>>,
                                              Compared<A, B>, std::int64_t>>>(std::forward<A>(a),
                                                                              std::forward<B>(b));
  }
};

}  // namespace ossicle::detail::ready
