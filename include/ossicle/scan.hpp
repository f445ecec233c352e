#pragma once

#include <type_traits>
#include <utility>

#include <ossicle/detail/into.hpp>
#include <ossicle/detail/results.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {

/// What a Scan may be told about its function.
struct ScanOptions {
  /// Vouches that the function is associative on the data that it gets, although Ossicle has found
  /// other values on which it is not.
  bool associative = false;
};

namespace detail {

class OSSICLE_API Prefixes : public Skeleton {
 protected:
  Prefixes(const Source& source, const Type& type, ScanOptions options = {});

  /// Exclusive with a start value, inclusive without.
  void run(Arguments outputs, Arguments arguments, const void* start) const;
  void run_on_rows(Arguments outputs, Arguments arguments, const void* start) const;
  void run_by_key(Arguments outputs, Arguments arguments, const void* start) const;
  void run_on_segments(Arguments outputs, Arguments arguments, const Segmentation& segments,
                       const void* start) const;

 private:
  friend bool is_vouched_for(const Prefixes& prefixes) { return prefixes.options_.associative; }

  ScanOptions options_;
};

}  // namespace detail

template <class Signature>
class Scan {
  static_assert(detail::never<Signature>,
                "Write Scan<T(T)> for `T func(T a, T b)`, without extra arguments. For totals of "
                "another type, convert the elements with a Map first");
};

/// Gives the running totals of an associative `T func(T a, T b, extras...)`, in storage order.
///
/// Operands keep their order, and a program repeats its results bit for bit on the same devices.
/// All forms return a new container of the input's shape, or write into a leading `out(...)`.
template <class T>
class Scan<T(T)> : public detail::Prefixes {
 public:
  explicit Scan(const Source& source, ScanOptions options = {})
      : Prefixes(source, detail::type_of<T>(), options) {}

  /// `inclusive(input, extras...)`: each total includes its own element.
  template <class... Given>
  decltype(auto) inclusive(Given&&... given) const {
    return call(nullptr, std::forward<Given>(given)...);
  }

  /// Each total is that of `start` and the elements before its own.
  template <class Input, class... Extras>
    requires(!detail::is_out<std::remove_cvref_t<Input>>)
  auto exclusive(Input&& input, const T& start, Extras&&... extras) const {
    return call(&start, std::forward<Input>(input), std::forward<Extras>(extras)...);
  }
  template <class C, class Input, class... Extras>
  C& exclusive(Out<C> result, Input&& input, const T& start, Extras&&... extras) const {
    return call(&start, result, std::forward<Input>(input), std::forward<Extras>(extras)...);
  }

  /// `inclusive_rows(matrix, extras...)`: the totals begin anew with each row.
  template <class... Given>
  decltype(auto) inclusive_rows(Given&&... given) const {
    return call_on_rows(nullptr, std::forward<Given>(given)...);
  }

  /// Each row begins with `start`.
  template <class Input, class... Extras>
    requires(!detail::is_out<std::remove_cvref_t<Input>>)
  Matrix<T> exclusive_rows(Input&& matrix, const T& start, Extras&&... extras) const {
    return call_on_rows(&start, std::forward<Input>(matrix), std::forward<Extras>(extras)...);
  }
  template <class C, class Input, class... Extras>
  C& exclusive_rows(Out<C> result, Input&& matrix, const T& start, Extras&&... extras) const {
    return call_on_rows(&start, result, std::forward<Input>(matrix),
                        std::forward<Extras>(extras)...);
  }

  /// `inclusive_segments(values, segments, extras...)`: the totals begin anew with each segment of
  /// a Vector; see <ossicle/segments.hpp>.
  template <class... Given>
  decltype(auto) inclusive_segments(Given&&... given) const {
    const auto run = [this]<class X, class... Extras>(detail::Arguments outputs, X&& values,
                                                      const detail::Segmentation& cuts,
                                                      Extras&&... extras) {
      this->on_segments(outputs, cuts, nullptr, std::forward<X>(values),
                        std::forward<Extras>(extras)...);
    };
    return detail::into<Vector<T>>(run, std::forward<Given>(given)...);
  }

  /// `exclusive_segments(values, segments, start, extras...)`: each begins with `start`.
  template <class... Given>
  decltype(auto) exclusive_segments(Given&&... given) const {
    const auto run = [this]<class X, class... Extras>(detail::Arguments outputs, X&& values,
                                                      const detail::Segmentation& cuts,
                                                      const T& start, Extras&&... extras) {
      this->on_segments(outputs, cuts, &start, std::forward<X>(values),
                        std::forward<Extras>(extras)...);
    };
    return detail::into<Vector<T>>(run, std::forward<Given>(given)...);
  }

  /// `inclusive_by_key(keys, values, extras...)`: the totals begin anew with each run of equal
  /// neighbouring keys.
  template <class First, class Second, class... Rest>
  decltype(auto) inclusive_by_key(First&& first, Second&& second, Rest&&... rest) const {
    using Keys = std::conditional_t<detail::is_out<std::remove_cvref_t<First>>, Second, First>;
    return call_by_key<Keys>(nullptr, std::forward<First>(first), std::forward<Second>(second),
                             std::forward<Rest>(rest)...);
  }

  /// Each run begins with `start`.
  template <class Keys, class Values, class... Extras>
    requires(!detail::is_out<std::remove_cvref_t<Keys>>)
  auto exclusive_by_key(Keys&& keys, Values&& values, const T& start, Extras&&... extras) const {
    return call_by_key<Keys>(&start, std::forward<Keys>(keys), std::forward<Values>(values),
                             std::forward<Extras>(extras)...);
  }
  template <class C, class Keys, class Values, class... Extras>
  C& exclusive_by_key(Out<C> result, Keys&& keys, Values&& values, const T& start,
                      Extras&&... extras) const {
    return call_by_key<Keys>(&start, result, std::forward<Keys>(keys), std::forward<Values>(values),
                             std::forward<Extras>(extras)...);
  }

 private:
  template <class X, class... Extras>
  void on_segments(detail::Arguments outputs, const detail::Segmentation& cuts, const T* start,
                   X&& values, Extras&&... extras) const {
    static_assert(detail::VectorOf<X, T>,
                  "The input must be a Vector of the type in the signature");
    run_on_segments(outputs,
                    detail::arguments_of(std::forward<X>(values), std::forward<Extras>(extras)...),
                    cuts, start);
  }

  template <class... Given>
  decltype(auto) call_on_rows(const T* start, Given&&... given) const {
    const auto run = [this, start](detail::Arguments outputs, detail::Arguments arguments) {
      this->run_on_rows(outputs, arguments, start);
    };
    using Result = decltype(detail::Results<T>::template call<T>(run, std::declval<Given>()...));
    static_assert(std::remove_cvref_t<Result>::rank == 2,
                  "The input must be a Matrix of the type in the signature");
    return detail::Results<T>::template call<T>(run, std::forward<Given>(given)...);
  }

  template <class Keys, class... Given>
  decltype(auto) call_by_key(const T* start, Given&&... given) const {
    using Key = typename std::remove_cvref_t<Keys>::value_type;
    const auto run = [this, start](detail::Arguments outputs, detail::Arguments arguments) {
      this->run_by_key(outputs, arguments, start);
    };
    return detail::Results<T>::template call<Key, T>(run, std::forward<Given>(given)...);
  }

  template <class... Given>
  decltype(auto) call(const T* start, Given&&... given) const {
    const auto run = [this, start](detail::Arguments outputs, detail::Arguments arguments) {
      this->run(outputs, arguments, start);
    };
    return detail::Results<T>::template call<T>(run, std::forward<Given>(given)...);
  }
};

}  // namespace ossicle
