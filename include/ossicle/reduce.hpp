#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <ossicle/detail/argument.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {

struct ReduceOptions {
  /// Declares that `func(a, b) == func(b, a)`, for a function where Ossicle cannot prove it.
  bool commutative = false;
  /// 0 leaves it to Ossicle.
  std::size_t work_group_size = 0;
};

namespace detail {

class OSSICLE_API Reduction : public Skeleton {
 protected:
  Reduction(const Source& source, const Type& type, const void* start, ReduceOptions options);

  Array run(Arguments arguments) const;

 private:
  friend const std::vector<std::byte>& start_of(const Reduction& reduction) {
    return reduction.start_;
  }

  std::vector<std::byte> start_;  // empty without a start value
  ReduceOptions options_;
};

}  // namespace detail

template <class Signature>
class Reduce;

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
};

}  // namespace ossicle
