#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/detail/results.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {

/// What a window shows beyond the grid's edge. For the cells `a b c`:
enum class Border : std::uint8_t {
  constant,  ///< `f f | a b c | f f`, where `f` is the fill value
  clamp,     ///< `a a | a b c | c c`
  mirror,    ///< `b a | a b c | c b`
  wrap,      ///< `b c | a b c | a b`
};

/// How many cells a window extends from its centre.
struct Reach {
  struct Axis {
    int before = 0;
    int after = 0;

    bool operator==(const Axis&) const = default;
  };

  Reach(int all = 0) : x{all, all}, y{all, all}, z{all, all} {}
  /// `Reach{{left, right}, {up, down}, {front, back}}`
  Reach(Axis columns, Axis rows = {0, 0}, Axis planes = {0, 0}) : x(columns), y(rows), z(planes) {}

  bool operator==(const Reach&) const = default;

  Axis x, y, z;
};

namespace detail {

/// A number that knows whether it was set, since 0 is also the commonest fill value.
template <class T>
struct FillNumber {
  FillNumber() = default;
  FillNumber(T number) : value(number), given(true) {}
  operator T() const { return value; }

  T value = {};
  bool given = false;
};

}  // namespace detail

/// How far a Stencil reads, and what it finds beyond the edge.
template <class Fill>
struct StencilOptions {
  Border border = Border::clamp;
  /// Needed only where the offsets depend on arguments or data. They are then held to it.
  std::optional<Reach> reach = std::nullopt;
  /// Only for `Border::constant`; with several inputs, a tuple of one value for each.
  std::conditional_t<std::is_arithmetic_v<Fill>, detail::FillNumber<Fill>, Fill> fill = {};
  /// Runs one work-item a cell in groups of this size along a row; 0 leaves it to Ossicle.
  std::size_t work_group_size = 0;
};

/// When `iterate` tests, and when it gives up.
struct UntilOptions {
  /// The steps from one test to the next.
  std::int64_t every = 1;
  /// The most steps in all.
  std::int64_t limit = std::numeric_limits<std::int64_t>::max();
};

/// A test that ends `iterate`. `until` makes one.
template <class Test>
struct Until {
  Test test;
  UntilOptions options;
};

/// Makes `Stencil::iterate` stop once `test(fields...)` or `test(fields..., fields_before...)` is
/// true, where the latter are from one step earlier.
template <class Test>
Until<Test> until(Test test, UntilOptions options = {}) {
  return {std::move(test), options};
}

namespace skeletons {
class Windows;
}

namespace detail {

class OSSICLE_API Neighbourhoods : public Skeleton {
 public:
  /// As far as the function can read: what was inferred, within what was given.
  Reach reach() const;

 protected:
  Neighbourhoods(const Source& source, Signature signature, Border border,
                 const std::optional<Reach>& reach, std::span<const void* const> fills,
                 std::size_t work_group_size);

  void run(Arguments outputs, Arguments arguments) const;
  /// `arguments` begins with the fields. `before`, unless it is empty, gets them as they were
  /// before the last step.
  void advance(Arguments fields, Arguments arguments, std::int64_t steps,
               std::span<Array* const> before) const;

  /// Calls `round(steps)` until it returns true, or to the limit. Returns the steps in all.
  template <class Round>
  std::int64_t repeat(const UntilOptions& options, const Round& round) const {
    check(options);
    std::int64_t done = 0;
    for (bool holds = false; !holds && done < options.limit;) {
      const std::int64_t steps = std::min(options.every, options.limit - done);
      holds = static_cast<bool>(round(steps));
      done += steps;
    }
    return done;
  }

  template <std::size_t Inputs, class Fill>
  static std::array<const void*, Inputs> fills(const Fill& fill) {
    if constexpr (Inputs == 1) {
      return {&fill};
    } else {
      return std::apply(
          [](const auto&... each) { return std::array<const void*, Inputs>{&each...}; }, fill);
    }
  }
  template <std::size_t Inputs, class T>
  static std::array<const void*, 1> fills(const FillNumber<T>& fill) {
    return {&fill.value};
  }

  /// Refuses a fill value that the border would not show.
  template <std::size_t Inputs, class Fill>
  void check_fill(const StencilOptions<Fill>& options) const {
    if (options.border == Border::constant) return;
    if constexpr (std::is_arithmetic_v<Fill>) {
      if (options.fill.given) refuse_fill();
    } else {
      const StencilOptions<Fill> defaults{};
      require_same_fills(fills<Inputs>(options.fill), fills<Inputs>(defaults.fill));
    }
  }

 private:
  void check(const UntilOptions& options) const;
  [[noreturn]] void refuse_fill() const;
  /// Both are for the last inputs.
  void require_same_fills(std::span<const void* const> given,
                          std::span<const void* const> defaults) const;

  std::shared_ptr<const skeletons::Windows> windows_;
};

}  // namespace detail

template <class Signature>
class Stencil {
  static_assert(detail::never<Signature>,
                "Write Stencil<R(T, ...)>, with the types of the result and of the inputs' cells");
};

/// Applies `R func(T_window w, ..., extras...)` to every cell of Vectors, Matrices or Volumes of
/// one shape. The function reads a neighbour as `at(w, dx)`, `at(w, dx, dy)` or `at(w, dx, dy,
/// dz)`, and its place as `position(w)`. An input that is declared as a plain `T` gives the cell
/// alone. R may be a `std::tuple` if the function returns a struct with those members.
template <class R, class T, class... More>
class Stencil<R(T, More...)> : public detail::Neighbourhoods {
  static_assert(!std::is_void_v<R>, "A Stencil's function must have a result");
  using Results = detail::Results<R>;
  template <class C>
  using Whole = detail::ContainerOf<typename C::value_type, C::rank>;

 public:
  using Options =
      StencilOptions<std::conditional_t<sizeof...(More) == 0, T, std::tuple<T, More...>>>;

  explicit Stencil(const Source& source, const Options& options = {})
      : Neighbourhoods(source, Results::template signature<T, More...>(), options.border,
                       options.reach, fills<1 + sizeof...(More)>(options.fill),
                       options.work_group_size) {
    check_fill<1 + sizeof...(More)>(options);
  }

  /// `stencil(inputs..., extras...)` returns a new container of the inputs' shape, or a tuple of
  /// them. With a leading `out(result)`, which may be an input, it writes into that.
  template <class... Given>
  decltype(auto) operator()(Given&&... given) const {
    const auto run = [this](detail::Arguments outputs, detail::Arguments arguments) {
      this->run(outputs, arguments);
    };
    return Results::template call<T, More...>(run, std::forward<Given>(given)...);
  }

  /// Replaces a container, or `std::tie(u, v)` for a tuple result, by the result of that many
  /// steps. They are the first inputs; the other inputs and the extras follow `steps`.
  template <class Fields, class... Given>
  void iterate(Fields&& fields, std::int64_t steps, Given&&... given) const {
    std::apply([&](auto&... each) { step(std::tie(each...), steps, {}, given...); }, tied(fields));
  }

  /// The same until a test holds, or to its limit. Returns the number of steps.
  template <class Fields, class Test, class... Given>
  std::int64_t iterate(Fields&& fields, Until<Test> stop, Given&&... given) const {
    return std::apply([&](auto&... each) { return step_until(stop, std::tie(each...), given...); },
                      tied(fields));
  }

 private:
  template <detail::AnyContainer C>
  static std::tuple<C&> tied(C& field) {
    return std::tie(field);
  }
  template <class... C>
  static std::tuple<C&...> tied(std::tuple<C&...> fields) {
    return fields;
  }

  template <class... C, class... Given>
  void step(std::tuple<C&...> fields, std::int64_t steps, std::span<detail::Array* const> before,
            Given&... given) const {
    static_assert(sizeof...(C) == Results::count && (!std::is_const_v<C> && ...),
                  "iterate needs one container that is not const for each of the results");
    const auto run = [&](detail::Arguments outputs, detail::Arguments arguments) {
      advance(outputs, arguments, steps, before);
    };
    std::apply(
        [&](C&... each) {
          Results::template call<T, More...>(run, out(each)..., each..., given...);
        },
        fields);
  }

  template <class Test, class... C, class... Given>
  std::int64_t step_until(Until<Test>& stop, std::tuple<C&...> fields, Given&... given) const {
    const std::tuple<const C&...> now = fields;
    return repeat(stop.options, [&](std::int64_t steps) {
      if constexpr (std::is_invocable_v<Test&, const C&...>) {
        step(fields, steps, {}, given...);
        return std::apply(stop.test, now);
      } else {
        static_assert(std::is_invocable_v<Test&, const C&..., const Whole<C>&...>,
                      "The test must take the fields, and may take them again as they were before");
        std::tuple<Whole<C>...> before;
        std::apply(
            [&](auto&... each) { step(fields, steps, std::array{&array_of(each)...}, given...); },
            before);
        return std::apply(stop.test, std::tuple_cat(now, std::tuple<const Whole<C>&...>(before)));
      }
    });
  }
};

}  // namespace ossicle
