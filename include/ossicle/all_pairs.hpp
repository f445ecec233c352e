#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <ossicle/reduce.hpp>
#include <ossicle/zip.hpp>

namespace ossicle {
namespace detail {

class OSSICLE_API Pairing : public Skeleton {
 protected:
  Pairing(const Source& source, Signature signature);
  Pairing(const Reduction& reduce, const Elementwise& zip, const Signature& signature);

  void run(Arguments outputs, Arguments arguments) const;

 private:
  std::shared_ptr<const graph::Function> reducer_;  // null if the function reads whole lines
  std::vector<std::byte> start_;                    // empty without a start value
};

template <class Given>
concept AnyMatrix = ContainerOrView<Given> && std::remove_cvref_t<Given>::rank == 2;

}  // namespace detail

template <class Signature>
class AllPairs {
  static_assert(detail::never<Signature>,
                "Write AllPairs<R(A, B)>, with the types of the result and of the two matrices' "
                "elements. Extra arguments are not part of the signature");
};

/// Combines each row of an n x d Matrix with each column of a d x m Matrix, into an n x m Matrix.
template <class R, class A, class B>
class AllPairs<R(A, B)> : public detail::Pairing {
  using Results = detail::Results<R>;
  static_assert(Results::count == 1 && !Results::is_tuple,
                "AllPairs gives one Matrix; return a struct for several values");

 public:
  /// Zips a row with a column and folds the results from left to right, beginning with the Reduce's
  /// start value if it has one. The two functions may contract into a fused multiply-add.
  AllPairs(const Reduce<R(R)>& reduce, const Zip<R(A, B)>& zip)
      : Pairing(reduce, zip, Results::template signature<A, B>()) {}

  /// From `R func(A_line row, B_line column, extras...)`, which reads `get(row, k)` and `row.size`.
  explicit AllPairs(const Source& source) : Pairing(source, Results::template signature<A, B>()) {}

  /// `pairs(a, b, extras...)` returns a new Matrix. The Reduce's extras come before the Zip's.
  template <detail::AnyMatrix Left, detail::AnyMatrix Right, class... Extras>
  Matrix<R> operator()(Left&& a, Right&& b, Extras&&... extras) const {
    return call(std::forward<Left>(a), std::forward<Right>(b), std::forward<Extras>(extras)...);
  }

  /// `pairs(out(result), a, b, extras...)` writes into `result`, which may be an input.
  template <class Result, detail::AnyMatrix Left, detail::AnyMatrix Right, class... Extras>
  Result& operator()(Out<Result> result, Left&& a, Right&& b, Extras&&... extras) const {
    return call(result, std::forward<Left>(a), std::forward<Right>(b),
                std::forward<Extras>(extras)...);
  }

 private:
  template <class... Given>
  decltype(auto) call(Given&&... given) const {
    const auto run = [this](detail::Arguments outputs, detail::Arguments arguments) {
      this->run(outputs, arguments);
    };
    return Results::template call<A, B>(run, std::forward<Given>(given)...);
  }
};

}  // namespace ossicle
