#pragma once

#include <cstddef>
#include <utility>

#include <ossicle/detail/results.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {

/// What a Map or a Zip may be given after its source.
struct MapOptions {
  /// Runs one work-item an element in groups of this size, unfused; 0 leaves it to Ossicle.
  std::size_t work_group_size = 0;
  /// For `indices(rows, columns)` with a `work_group_size`: dimension 0 counts rows and dimension 1
  /// columns, and groups are the largest square of that size or less whose side is a power of 2.
  bool square_groups = false;
};

namespace detail {

/// Map and Zip, which differ only in the number of inputs.
class OSSICLE_API Elementwise : public Skeleton {
 protected:
  Elementwise(const char* skeleton, const Source& source, const Signature& signature,
              MapOptions options);

  void run(Arguments outputs, Arguments arguments) const;

  template <class R, class... Inputs, class... Given>
  decltype(auto) call(Given&&... given) const {
    const auto run = [this](Arguments outputs, Arguments arguments) {
      this->run(outputs, arguments);
    };
    return Results<R>::template call<Inputs...>(run, std::forward<Given>(given)...);
  }

 private:
  MapOptions options_;
};

}  // namespace detail

template <class Signature>
class Map {
  static_assert(detail::never<Signature>,
                "Write Map<R(T)>, with one input. For several, write Zip<R(A, B)>. Extra arguments "
                "are not part of the signature");
};

/// Applies `R func(T element, extras...)` to every element of a container or of `indices(...)`.
/// R may be void, or a `std::tuple` if the function returns a struct with those members.
template <class R, class T>
class Map<R(T)> : public detail::Elementwise {
 public:
  explicit Map(const Source& source, MapOptions options = {})
      : Elementwise("Map", source, detail::Results<R>::template signature<T>(), options) {}

  /// `map(input, extras...)` returns a new container of the input's shape, or a tuple of them.
  /// `map(out(result), input, extras...)` writes into `result` and returns it.
  template <class... Given>
  decltype(auto) operator()(Given&&... given) const {
    return call<R, T>(std::forward<Given>(given)...);
  }
};

}  // namespace ossicle
