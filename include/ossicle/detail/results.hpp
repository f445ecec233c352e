#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/detail/argument.hpp>
#include <ossicle/detail/signature.hpp>

namespace ossicle::detail {

template <class R>
struct ResultList : std::type_identity<std::tuple<R>> {};
template <>
struct ResultList<void> : std::type_identity<std::tuple<>> {};
template <class... Rs>
struct ResultList<std::tuple<Rs...>> : std::type_identity<std::tuple<Rs...>> {};

/// How a result type R (void, one element or a tuple) turns into containers.
template <class R, class List = typename ResultList<R>::type>
struct Results;

template <class R, class... Rs>
struct Results<R, std::tuple<Rs...>> {
  static constexpr std::size_t count = sizeof...(Rs);
  static constexpr bool is_tuple = std::is_same_v<R, std::tuple<Rs...>>;

  template <class... Inputs>
  static Signature signature() {
    return {{&type_of<Rs>()...}, is_tuple, {&type_of<Inputs>()...}};
  }

  /// Calls `run(outputs, arguments)`. The outputs are the leading
  /// `out(...)` arguments, which are returned by reference, or else new containers.
  template <class... Inputs, class Run, class... Given>
  static decltype(auto) call(const Run& run, Given&&... given) {
    static_assert(sizeof...(Given) >= sizeof...(Inputs), "The call has too few inputs");
    using List = std::tuple<std::remove_cvref_t<Given>...>;
    constexpr std::size_t outs = is_out<std::tuple_element_t<0, List>> ? count : 0;
    static_assert(sizeof...(Given) >= outs + sizeof...(Inputs), "The call has too few inputs");
    constexpr int rank = rank_of<List, outs, Inputs...>(std::index_sequence_for<Inputs...>{});

    const std::array<Argument, sizeof...(Given)> all{argument(std::forward<Given>(given))...};
    if constexpr (count == 0) {
      run(Arguments(), all);
    } else if constexpr (outs > 0) {
      run(Arguments(all).first(outs), Arguments(all).subspan(outs));
      // NOLINTNEXTLINE(bugprone-use-after-move): `argument` moves nothing.
      return given_containers<rank>(std::tie(given...), std::index_sequence_for<Rs...>{});
    } else {
      return new_containers<rank>(run, all);
    }
  }

 private:
  template <class List, std::size_t First, class... Inputs, std::size_t... K>
  static constexpr int rank_of(std::index_sequence<K...> /*inputs*/) {
    static_assert((InputOf<std::tuple_element_t<First + K, List>, Inputs> && ...),
                  "Each input must be a container or indices() of the type in the signature");
    constexpr int rank = std::tuple_element_t<First, List>::rank;
    static_assert(((std::tuple_element_t<First + K, List>::rank == rank) && ...),
                  "The inputs must be all Vectors, all Matrices or all Volumes");
    return rank;
  }

  template <int Rank, class Tuple, std::size_t... K>
  static decltype(auto) given_containers(const Tuple& given, std::index_sequence<K...> /*outs*/) {
    static_assert((is_out<std::remove_cvref_t<std::tuple_element_t<K, Tuple>>> && ...),
                  "A tuple result needs one leading out() for each member");
    static_assert(
        ((InputOf<decltype(std::get<K>(given).container()), Rs> &&
          std::remove_cvref_t<decltype(std::get<K>(given).container())>::rank == Rank) &&
         ...),
        "A leading out() must be the inputs' kind of container, with the result's element type");
    if constexpr (is_tuple) {
      return std::tie(std::get<K>(given).container()...);
    } else {
      return std::get<0>(given).container();
    }
  }

  template <int Rank, class Run>
  static auto new_containers(const Run& run, Arguments arguments) {
    std::tuple<ContainerOf<Rs, Rank>...> results;
    std::apply([&](auto&... each) { run(std::array{writing(array_of(each), true)...}, arguments); },
               results);
    if constexpr (is_tuple) {
      return results;
    } else {
      return std::get<0>(std::move(results));
    }
  }
};

}  // namespace ossicle::detail
