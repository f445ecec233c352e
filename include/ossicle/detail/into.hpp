#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/detail/argument.hpp>

// For calls whose results differ from their inputs in kind or size. Each `into` calls
// `run(outputs, rest...)` with the leading `out(...)` arguments, or else with new containers.
namespace ossicle::detail {

class Segmentation;

template <class A>
using ValueOf = typename std::remove_cvref_t<A>::value_type;

template <class A>
inline constexpr int input_rank = std::remove_cvref_t<A>::rank;

template <class A>
concept IndexList = InputOf<A, ValueOf<A>> && std::is_integral_v<ValueOf<A>> && !
std::is_same_v<ValueOf<A>, bool>;

template <class C, class T>
concept VectorOf = InputOf<C, T> && input_rank<C> == 1;

template <class C, class T>
concept MatrixOf = InputOf<C, T> && input_rank<C> == 2;

/// The type of a call's input K, which follows `Outs` leading `out(...)` or none.
template <std::size_t K, std::size_t Outs, class... Given>
struct FindInput {
  using List = std::tuple<std::remove_cvref_t<Given>...>;
  static constexpr std::size_t place = K + (is_out<std::tuple_element_t<0, List>> ? Outs : 0);
  static_assert(place < sizeof...(Given), "The call has too few inputs, or too few out()s");
  using type = std::tuple_element_t<place, List>;
};
template <std::size_t K, std::size_t Outs, class... Given>
using InputAt = typename FindInput<K, Outs, Given...>::type;

template <class... Given>
std::array<Argument, sizeof...(Given)> arguments_of(Given&&... given) {
  return {argument(std::forward<Given>(given))...};
}

template <class Wanted, class C>
Argument output_for(Out<C> result) {
  static_assert(InputOf<C, ValueOf<Wanted>> && C::rank == Wanted::rank,
                "A leading out() must be the result's kind of container, with its element type");
  return argument(result);
}

template <class R, class Run, class... Given>
R into(const Run& run, Given&&... given) {
  R result;
  run(std::array{writing(array_of(result), true)}, std::forward<Given>(given)...);
  return result;
}

template <class R, class Run, class C, class... Given>
C& into(const Run& run, Out<C> result, Given&&... given) {
  run(std::array{output_for<R>(result)}, std::forward<Given>(given)...);
  return result.container();
}

template <class R, class S, class Run, class... Given>
std::tuple<R, S> into_two(const Run& run, Given&&... given) {
  std::tuple<R, S> both;
  run(std::array{writing(array_of(std::get<0>(both)), true),
                 writing(array_of(std::get<1>(both)), true)},
      std::forward<Given>(given)...);
  return both;
}

template <class R, class S, class Run, class C, class D, class... Given>
std::tuple<C&, D&> into_two(const Run& run, Out<C> first, Out<D> second, Given&&... given) {
  run(std::array{output_for<R>(first), output_for<S>(second)}, std::forward<Given>(given)...);
  return {first.container(), second.container()};
}

}  // namespace ossicle::detail
