#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/detail/results.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {

struct SortOptions {
  /// Puts the largest first. Equal keys still keep their order, and NaNs still go last.
  bool descending = false;
};

namespace detail {

class OSSICLE_API Sorting : public Skeleton {
 protected:
  Sorting(const Type& number, SortOptions options);
  Sorting(const Source& source, const Type& key, SortOptions options);

  /// There is one input for each output: the keys, and perhaps the values.
  void run(Arguments outputs, Arguments arguments) const;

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
};

}  // namespace ossicle
