#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <ossicle/detail/into.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {

/// What a Reduce may be told about its function and its launch.
struct ReduceOptions {
  /// Declares that `func(a, b) == func(b, a)`, for a function where Ossicle cannot prove it.
  bool commutative = false;
  /// 0 leaves it to Ossicle.
  std::size_t work_group_size = 0;
  /// Vouches that the function is associative on the data that it gets, although Ossicle has found
  /// other values on which it is not.
  bool associative = false;
};

namespace detail {

enum class Lines : std::uint8_t { rows, columns };

class OSSICLE_API Reduction : public Skeleton {
 protected:
  Reduction(const Source& source, const Type& type, const void* start, ReduceOptions options);

  Array run(Arguments arguments) const;
  void run_on(Lines lines, Arguments outputs, Arguments arguments) const;
  void run_by_key(Arguments outputs, Arguments arguments) const;
  void run_on_segments(Arguments outputs, Arguments arguments, const Segmentation& segments) const;
  void run_by_index(Arguments outputs, Arguments arguments, std::size_t count) const;

 private:
  friend const std::vector<std::byte>& start_of(const Reduction& reduction) {
    return reduction.start_;
  }
  friend bool is_vouched_for(const Reduction& reduction) { return reduction.options_.associative; }

  bool is_commutative() const;

  std::vector<std::byte> start_;  // empty without a start value
  ReduceOptions options_;
};

}  // namespace detail

template <class Signature>
class Reduce {
  static_assert(detail::never<Signature>,
                "Write Reduce<T(T)> for `T func(T a, T b)`, without extra arguments. For a total "
                "of another type, convert the elements with a Map first");
};

/// Folds all elements with an associative `T func(T a, T b, extras...)`.
///
/// Operands keep their order unless the function is proved or declared commutative. The start
/// value is applied once, on the left. A program repeats its result bit for bit on the same
/// devices.
template <class T>
class Reduce<T(T)> : public detail::Reduction {
 public:
  /// Without a start value, an empty input is an error.
  explicit Reduce(const Source& source, std::nullopt_t /*no_start*/ = std::nullopt,
                  ReduceOptions options = {})
      : Reduction(source, detail::type_of<T>(), nullptr, options) {}
  Reduce(const Source& source, const T& start, ReduceOptions options = {})
      : Reduction(source, detail::type_of<T>(), &start, options) {}

  template <class Input, class... Extras>
  Scalar<T> operator()(Input&& input, Extras&&... extras) const {
    static_assert(detail::InputOf<Input, T>,
                  "The input must be a container or indices() of the type in the signature");
    return Scalar<T>(run(std::array{detail::argument(std::forward<Input>(input)),
                                    detail::argument(std::forward<Extras>(extras))...}));
  }

  /// `rows(matrix, extras...)` folds each row, from the start value if there is one. It returns a
  /// new Vector, or writes into a leading `out(...)`.
  template <class... Given>
  decltype(auto) rows(Given&&... given) const {
    return each(detail::Lines::rows, std::forward<Given>(given)...);
  }

  /// The same for each column, from top to bottom.
  template <class... Given>
  decltype(auto) columns(Given&&... given) const {
    return each(detail::Lines::columns, std::forward<Given>(given)...);
  }

  /// `segments(values, segments, extras...)`: the same for each segment of a Vector; see
  /// <ossicle/segments.hpp>. An empty one needs a start value.
  template <class... Given>
  decltype(auto) segments(Given&&... given) const {
    const auto run = [this]<class X, class... Extras>(detail::Arguments outputs, X&& values,
                                                      const detail::Segmentation& cuts,
                                                      Extras&&... extras) {
      static_assert(detail::VectorOf<X, T>,
                    "The input must be a Vector of the type in the signature");
      this->run_on_segments(
          outputs, detail::arguments_of(std::forward<X>(values), std::forward<Extras>(extras)...),
          cuts);
    };
    return detail::into<Vector<T>>(run, std::forward<Given>(given)...);
  }

  /// `by_index(bins, values, count, extras...)`: the same for the values of each of `count` bins,
  /// which come in any order. Values whose bin is out of range are left out.
  template <class... Given>
  decltype(auto) by_index(Given&&... given) const {
    const auto run = [this]<class Bins, class X, class... Extras>(
                         detail::Arguments outputs, Bins&& bins, X&& values, std::size_t count,
                         Extras&&... extras) {
      static_assert(detail::IndexList<Bins>, "The bins must be integers");
      static_assert(detail::InputOf<X, T> && detail::input_rank<X> == detail::input_rank<Bins>,
                    "The values must be the bins' kind of container, of the type in the signature");
      this->run_by_index(outputs,
                         detail::arguments_of(std::forward<Bins>(bins), std::forward<X>(values),
                                              std::forward<Extras>(extras)...),
                         count);
    };
    return detail::into<Vector<T>>(run, std::forward<Given>(given)...);
  }

  /// Folds the values in each run of equal neighbouring keys, from the start value if there is one.
  /// Returns a tuple of two Vectors: each run's first key, and its total.
  template <class Keys, class Values, class... Extras>
    requires(!detail::is_out<std::remove_cvref_t<Keys>>)
  auto by_key(Keys&& keys, Values&& values, Extras&&... extras) const {
    std::tuple<Vector<typename std::remove_cvref_t<Keys>::value_type>, Vector<T>> runs;
    keyed(std::get<0>(runs), std::get<1>(runs), true, std::forward<Keys>(keys),
          std::forward<Values>(values), std::forward<Extras>(extras)...);
    return runs;
  }
  template <class K, class C, class... Given>
  std::tuple<K&, C&> by_key(Out<K> run_keys, Out<C> totals, Given&&... given) const {
    keyed(run_keys.container(), totals.container(), false, std::forward<Given>(given)...);
    return {run_keys.container(), totals.container()};
  }

 private:
  template <class Input, class... Extras>
    requires(!detail::is_out<std::remove_cvref_t<Input>>)
  Vector<T> each(detail::Lines lines, Input&& input, Extras&&... extras) const {
    Vector<T> totals;
    each_into(lines, totals, true, std::forward<Input>(input), std::forward<Extras>(extras)...);
    return totals;
  }
  template <class C, class... Given>
  C& each(detail::Lines lines, Out<C> totals, Given&&... given) const {
    each_into(lines, totals.container(), false, std::forward<Given>(given)...);
    return totals.container();
  }

  template <class C, class Input, class... Extras>
  void each_into(detail::Lines lines, C& totals, bool is_new, Input&& input,
                 Extras&&... extras) const {
    static_assert(detail::InputOf<Input, T> && std::remove_cvref_t<Input>::rank == 2,
                  "The input must be a Matrix of the type in the signature");
    static_assert(detail::VectorOf<C, T>,
                  "A leading out() must be a Vector of the type in the signature");
    run_on(lines, std::array{detail::writing(array_of(totals), is_new)},
           std::array{detail::argument(std::forward<Input>(input)),
                      detail::argument(std::forward<Extras>(extras))...});
  }

  template <class K, class C, class Keys, class Values, class... Extras>
  void keyed(K& run_keys, C& totals, bool are_new, Keys&& keys, Values&& values,
             Extras&&... extras) const {
    using Key = typename std::remove_cvref_t<Keys>::value_type;
    static_assert(detail::InputOf<Keys, Key>, "The keys must be a container or indices()");
    static_assert(detail::InputOf<Values, T>,
                  "The values must be a container or indices() of the type in the signature");
    static_assert(detail::VectorOf<K, Key> && detail::VectorOf<C, T>,
                  "The leading out()s must be Vectors of the keys' and the values' types");
    run_by_key(std::array{detail::writing(array_of(run_keys), are_new),
                          detail::writing(array_of(totals), are_new)},
               std::array{detail::argument(std::forward<Keys>(keys)),
                          detail::argument(std::forward<Values>(values)),
                          detail::argument(std::forward<Extras>(extras))...});
  }
};

}  // namespace ossicle
