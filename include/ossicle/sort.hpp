#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/detail/into.hpp>
#include <ossicle/detail/results.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {

/// The direction of a Sort.
struct SortOptions {
  /// Puts the largest first. Equal keys still keep their order, and NaNs still go last.
  bool descending = false;
};

namespace detail {

enum class Bound : std::uint8_t { lower, upper };

/// The elements that a merge keeps, one bit each: those of the first input without an equal partner
/// in the second, those with one, those of the second without a partner, and those with one.
enum class Merging : std::uint8_t {
  all = 0b1111,
  set_union = 0b0111,
  set_intersection = 0b0010,
  set_difference = 0b0001,
  set_symmetric_difference = 0b0101,
};

class OSSICLE_API Sorting : public Skeleton {
 protected:
  Sorting(const Type& number, SortOptions options);
  /// By the unsigned number, of the same size, that a function makes of each key.
  explicit Sorting(std::shared_ptr<const graph::Function> rank);
  Sorting(const Source& source, const Type& key, SortOptions options);

  /// There is one input for each output: the keys, and perhaps the values.
  void run(Arguments outputs, Arguments arguments) const;
  void run_top(Arguments outputs, Arguments arguments, std::size_t k) const;
  /// Keeps the first k of each row.
  void run_on_rows(Arguments outputs, Arguments arguments, std::optional<std::size_t> k) const;
  void run_on_segments(Arguments outputs, Arguments arguments, const Segmentation& segments) const;
  void run_search(Arguments outputs, Arguments arguments, Bound bound) const;
  /// The inputs are those for `run` twice.
  void run_merge(Arguments outputs, Arguments arguments, Merging merging) const;
  void run_join(Arguments outputs, Arguments arguments) const;

  template <class R, class... Inputs, class... Given>
  decltype(auto) call(Given&&... given) const {
    const auto run = [this](Arguments outputs, Arguments arguments) {
      this->run(outputs, arguments);
    };
    return Results<R>::template call<Inputs...>(run, std::forward<Given>(given)...);
  }

 private:
  SortOptions options_;
};

}  // namespace detail

/// Sorts keys of type T. It is stable, so the result is the same on any devices.
template <class T>
class Sort : public detail::Sorting {
  static_assert(!std::is_function_v<T>, "Write Sort<T>, with only the type of the elements");

 public:
  Sort() : Sort(SortOptions{}) {}

  /// A radix sort of numbers. -0 equals +0, NaNs go last, and every element keeps its bits.
  explicit Sort(SortOptions options) : Sorting(detail::type_of<T>(), options) {
    static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>,
                  "Only numbers have an order of their own: give Sort a `bool func(T a, T b)`");
  }

  /// A merge sort by `bool func(T a, T b, extras...)`, which says whether `a` is less than `b`.
  /// If that is no consistent order, the result is some permutation of the input.
  explicit Sort(const Source& source, SortOptions options = {})
      : Sorting(source, detail::type_of<T>(), options) {}

  /// `sort(input, extras...)` returns a new container.
  /// `sort(out(result), input, extras...)` writes into `result`, which may be the input.
  template <class... Given>
  decltype(auto) operator()(Given&&... given) const {
    return call<T, T>(std::forward<Given>(given)...);
  }

  /// `by_key(keys, values, extras...)` returns a tuple of the sorted keys and their values, which
  /// may be of any type. Two leading `out(...)` receive them instead.
  template <class First, class... Rest>
  decltype(auto) by_key(First&& first, Rest&&... rest) const {
    constexpr std::size_t place = detail::is_out<std::remove_cvref_t<First>> ? 2 : 0;
    static_assert(sizeof...(Rest) > place, "by_key takes keys and values, after no out() or two");
    using V =
        typename std::tuple_element_t<place, std::tuple<std::remove_cvref_t<Rest>...>>::value_type;
    return call<std::tuple<T, V>, T, V>(std::forward<First>(first), std::forward<Rest>(rest)...);
  }

  // All that follow take extra arguments at the end, and a leading `out(...)` for each result.

  /// `top(input, k)`: a Vector of the first k elements of the sort, or of all if they are fewer.
  template <class... Given>
  decltype(auto) top(Given&&... given) const {
    static_assert(detail::InputOf<detail::InputAt<0, 1, Given...>, T>,
                  "The input must have the Sort's element type");
    const auto run = [this]<class X, class... Extras>(Outputs outputs, X&& x, std::size_t k,
                                                      Extras&&... extras) {
      this->run_top(outputs,
                    detail::arguments_of(std::forward<X>(x), std::forward<Extras>(extras)...), k);
    };
    return detail::into<Vector<T>>(run, std::forward<Given>(given)...);
  }

  /// `top_by_key(keys, values, k)`: a tuple of those keys and their values.
  template <class... Given>
  decltype(auto) top_by_key(Given&&... given) const {
    using Keys = detail::InputAt<0, 2, Given...>;
    using Values = detail::InputAt<1, 2, Given...>;
    static_assert(detail::InputOf<Keys, T> && Keys::rank == Values::rank,
                  "The keys must be the values' kind of container, with the Sort's element type");
    const auto run = [this]<class X, class Y, class... Extras>(
                         Outputs outputs, X&& keys, Y&& values, std::size_t k, Extras&&... extras) {
      this->run_top(outputs,
                    detail::arguments_of(std::forward<X>(keys), std::forward<Y>(values),
                                         std::forward<Extras>(extras)...),
                    k);
    };
    return detail::into_two<Vector<T>, Vector<detail::ValueOf<Values>>>(
        run, std::forward<Given>(given)...);
  }

  /// `rows(matrix)` sorts each row by itself.
  template <class... Given>
  decltype(auto) rows(Given&&... given) const {
    static_assert(detail::MatrixOf<detail::InputAt<0, 1, Given...>, T>,
                  "The input must be a Matrix of the Sort's element type");
    const auto run = [this]<class... Rest>(Outputs outputs, Rest&&... rest) {
      this->run_on_rows(outputs, detail::arguments_of(std::forward<Rest>(rest)...), std::nullopt);
    };
    return detail::into<Matrix<T>>(run, std::forward<Given>(given)...);
  }

  /// `top_rows(matrix, k)`: the first k columns of that.
  template <class... Given>
  decltype(auto) top_rows(Given&&... given) const {
    static_assert(detail::MatrixOf<detail::InputAt<0, 1, Given...>, T>,
                  "The input must be a Matrix of the Sort's element type");
    const auto run = [this]<class X, class... Extras>(Outputs outputs, X&& x, std::size_t k,
                                                      Extras&&... extras) {
      this->run_on_rows(
          outputs, detail::arguments_of(std::forward<X>(x), std::forward<Extras>(extras)...), k);
    };
    return detail::into<Matrix<T>>(run, std::forward<Given>(given)...);
  }

  /// `segments(input, segments)` sorts each segment of a Vector; see <ossicle/segments.hpp>.
  template <class... Given>
  decltype(auto) segments(Given&&... given) const {
    require_vector<detail::InputAt<0, 1, Given...>>();
    const auto run = [this]<class X, class... Extras>(Outputs outputs, X&& x,
                                                      const detail::Segmentation& cuts,
                                                      Extras&&... extras) {
      this->run_on_segments(
          outputs, detail::arguments_of(std::forward<X>(x), std::forward<Extras>(extras)...), cuts);
    };
    return detail::into<Vector<T>>(run, std::forward<Given>(given)...);
  }

  // The rest take Vectors that are sorted in this Sort's order, and throw ArgumentError otherwise.

  /// `lower_bound(sorted, queries)`: for each query, the number of elements that come before it.
  template <class... Given>
  decltype(auto) lower_bound(Given&&... given) const {
    return search(detail::Bound::lower, std::forward<Given>(given)...);
  }
  /// The same with those that equal it.
  template <class... Given>
  decltype(auto) upper_bound(Given&&... given) const {
    return search(detail::Bound::upper, std::forward<Given>(given)...);
  }

  /// `merge(a, b)`: all elements in order, and of equal ones those of `a` first.
  template <class... Given>
  decltype(auto) merge(Given&&... given) const {
    return combine(detail::Merging::all, std::forward<Given>(given)...);
  }

  /// `merge_by_key(keys_a, values_a, keys_b, values_b)`: a tuple of the keys and their values.
  template <class... Given>
  decltype(auto) merge_by_key(Given&&... given) const {
    using V = detail::ValueOf<detail::InputAt<1, 2, Given...>>;
    require_vector<detail::InputAt<0, 2, Given...>>();
    require_vector<detail::InputAt<2, 2, Given...>>();
    static_assert(detail::VectorOf<detail::InputAt<1, 2, Given...>, V> &&
                      detail::VectorOf<detail::InputAt<3, 2, Given...>, V>,
                  "Write merge_by_key(keys_a, values_a, keys_b, values_b), with Vectors of values "
                  "of one type");
    const auto run = [this]<class... Rest>(Outputs outputs, Rest&&... rest) {
      this->run_merge(outputs, detail::arguments_of(std::forward<Rest>(rest)...),
                      detail::Merging::all);
    };
    return detail::into_two<Vector<T>, Vector<V>>(run, std::forward<Given>(given)...);
  }

  /// `set_union(a, b)` and the next three treat repeated elements as the standard library does.
  template <class... Given>
  decltype(auto) set_union(Given&&... given) const {
    return combine(detail::Merging::set_union, std::forward<Given>(given)...);
  }
  template <class... Given>
  decltype(auto) set_intersection(Given&&... given) const {
    return combine(detail::Merging::set_intersection, std::forward<Given>(given)...);
  }
  template <class... Given>
  decltype(auto) set_difference(Given&&... given) const {
    return combine(detail::Merging::set_difference, std::forward<Given>(given)...);
  }
  template <class... Given>
  decltype(auto) set_symmetric_difference(Given&&... given) const {
    return combine(detail::Merging::set_symmetric_difference, std::forward<Given>(given)...);
  }

  /// `join(a, b)`: a tuple of two Vectors, with the positions in `a` and in `b` of all equal pairs.
  /// They are ordered by the first and then by the second.
  template <class... Given>
  decltype(auto) join(Given&&... given) const {
    require_vector<detail::InputAt<0, 2, Given...>>();
    require_vector<detail::InputAt<1, 2, Given...>>();
    const auto run = [this]<class... Rest>(Outputs outputs, Rest&&... rest) {
      this->run_join(outputs, detail::arguments_of(std::forward<Rest>(rest)...));
    };
    return detail::into_two<Vector<Index>, Vector<Index>>(run, std::forward<Given>(given)...);
  }

 private:
  using Outputs = detail::Arguments;

  template <class Input>
  static void require_vector() {
    static_assert(detail::VectorOf<Input, T>,
                  "The input must be a Vector of the Sort's element type");
  }

  template <class... Given>
  decltype(auto) search(detail::Bound bound, Given&&... given) const {
    using Queries = detail::InputAt<1, 1, Given...>;
    require_vector<detail::InputAt<0, 1, Given...>>();
    static_assert(detail::InputOf<Queries, T>, "The queries must have the Sort's element type");
    const auto run = [this, bound]<class... Rest>(Outputs outputs, Rest&&... rest) {
      this->run_search(outputs, detail::arguments_of(std::forward<Rest>(rest)...), bound);
    };
    return detail::into<detail::ContainerOf<Index, Queries::rank>>(run,
                                                                   std::forward<Given>(given)...);
  }

  template <class... Given>
  decltype(auto) combine(detail::Merging merging, Given&&... given) const {
    require_vector<detail::InputAt<0, 1, Given...>>();
    require_vector<detail::InputAt<1, 1, Given...>>();
    const auto run = [this, merging]<class... Rest>(Outputs outputs, Rest&&... rest) {
      this->run_merge(outputs, detail::arguments_of(std::forward<Rest>(rest)...), merging);
    };
    return detail::into<Vector<T>>(run, std::forward<Given>(given)...);
  }
};

}  // namespace ossicle
