#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <ossicle/detail/argument.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {

/// What a Histogram may be given after its source.
struct HistogramOptions {
  /// False lets a GPU add `float` weights in any order, rounding each time, which is faster.
  bool repeatable = true;
};

namespace detail {

class OSSICLE_API Binning : public Skeleton {
 protected:
  Binning(const Source& source, const Type& type, HistogramOptions options);

  /// There are two inputs with weights, and otherwise one.
  void run(const Argument& output, const Argument& bins, Arguments arguments,
           std::size_t inputs) const;

 private:
  HistogramOptions options_;
};

template <class A>
using ElementOf = typename std::remove_cvref_t<A>::value_type;

template <class A>
concept Weights = std::is_arithmetic_v<ElementOf<A>> && InputOf<A, ElementOf<A>>;

/// Integer weights add up in 64 bits.
template <class W>
using WeightSum =
    std::conditional_t<std::is_floating_point_v<W>, W,
                       std::conditional_t<std::is_signed_v<W> || std::is_same_v<W, char>,
                                          std::int64_t, std::uint64_t>>;

}  // namespace detail

/// Counts the elements in each bin. `long func(T element, extras...)`, or a function with another
/// integer result, is called once an element, if there are bins, and gives its bin. Those outside
/// `0..bins-1` are left out, as are those that come from a float that its integer cannot hold. Both
/// forms return a new Vector of `bins` totals, or write into a leading `out(...)`.
template <class T>
class Histogram : public detail::Binning {
  static_assert(!std::is_function_v<T>, "Write Histogram<T>, with only the type of the elements");

 public:
  explicit Histogram(const Source& source, HistogramOptions options = {})
      : Binning(source, detail::type_of<T>(), options) {}

  template <detail::InputOf<T> Input, class Bins, class... Extras>
  Vector<std::uint64_t> operator()(Input&& input, Bins bins, Extras&&... extras) const {
    Vector<std::uint64_t> counts;
    add_up<std::uint64_t, 1>(counts, true, bins, std::forward<Input>(input),
                             std::forward<Extras>(extras)...);
    return counts;
  }
  template <class C, detail::InputOf<T> Input, class Bins, class... Extras>
  C& operator()(Out<C> counts, Input&& input, Bins bins, Extras&&... extras) const {
    return add_up<std::uint64_t, 1>(counts.container(), false, bins, std::forward<Input>(input),
                                    std::forward<Extras>(extras)...);
  }

  /// Adds each element's weight to its bin. Floating-point sums are exact until one last rounding,
  /// so they are the same on any devices.
  template <detail::InputOf<T> Input, detail::Weights W, class Bins, class... Extras,
            class Sum = detail::WeightSum<detail::ElementOf<W>>>
  Vector<Sum> weighted(Input&& input, W&& weights, Bins bins, Extras&&... extras) const {
    Vector<Sum> sums;
    add_up<Sum, 2>(sums, true, bins, std::forward<Input>(input), std::forward<W>(weights),
                   std::forward<Extras>(extras)...);
    return sums;
  }
  template <class C, detail::InputOf<T> Input, detail::Weights W, class Bins, class... Extras>
  C& weighted(Out<C> sums, Input&& input, W&& weights, Bins bins, Extras&&... extras) const {
    return add_up<detail::WeightSum<detail::ElementOf<W>>, 2>(
        sums.container(), false, bins, std::forward<Input>(input), std::forward<W>(weights),
        std::forward<Extras>(extras)...);
  }

 private:
  template <class Sum, std::size_t Inputs, class C, class Bins, class... Given>
  C& add_up(C& totals, bool is_new, Bins bins, Given&&... given) const {
    static_assert(std::is_arithmetic_v<Bins> || std::is_enum_v<Bins>,
                  "The number of bins must follow the inputs");
    static_assert(detail::InputOf<C, Sum> && C::rank == 1,
                  "A leading out() must be a Vector of the type that the call would return");
    run(detail::writing(array_of(totals), is_new), detail::argument(bins),
        std::array{detail::argument(std::forward<Given>(given))...}, Inputs);
    return totals;
  }
};

}  // namespace ossicle
