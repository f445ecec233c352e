#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <ossicle/stencil.hpp>

namespace ossicle {

/// In a Stencil's signature, several containers of T that are passed as one `std::vector`. The
/// source says how many.
template <class T>
struct Fields;

namespace detail {

class OSSICLE_API FieldNeighbourhoods : public Neighbourhoods {
 public:
  /// The length of the function's array of windows.
  std::size_t field_count() const { return count_; }

 protected:
  /// The signature and the fills have one entry for all the fields; so has the result if
  /// `gives_fields`.
  FieldNeighbourhoods(const Source& source, const Signature& signature, bool gives_fields,
                      Border border, const std::optional<Reach>& reach,
                      std::span<const void* const> fills, std::size_t work_group_size,
                      std::size_t count);

  /// Parses the source ahead of the Stencil, whose full signature depends on the answer.
  static std::size_t count_in(const Source& source, const Signature& signature, bool gives_fields);
  void check_count(std::size_t given) const;

 private:
  std::size_t count_;
};

}  // namespace detail

/// A Stencil whose function is `R func(T_window fields[N], ..., extras...)`. R may be `Fields<T>`
/// too, if the function returns a struct whose only member is a `T[N]`.
template <class R, class T, class... More>
class Stencil<R(Fields<T>, More...)> : public detail::FieldNeighbourhoods {
  static_assert(!std::is_void_v<R>, "A Stencil's function must have a result");
  static constexpr bool gives_fields = std::is_same_v<R, Fields<T>>;
  using Results = detail::Results<std::conditional_t<gives_fields, std::tuple<T>, R>>;
  using Arguments = detail::Arguments;
  template <class C>
  using Whole = std::vector<detail::ContainerOf<T, C::rank>>;

 public:
  /// One `fill` stands for all the fields.
  using Options = typename Stencil<T(T, More...)>::Options;

  explicit Stencil(const Source& source, const Options& options = {})
      : FieldNeighbourhoods(source, signature(), gives_fields, options.border, options.reach,
                            fills<1 + sizeof...(More)>(options.fill), options.work_group_size,
                            count_in(source, signature(), gives_fields)) {
    check_fill<1 + sizeof...(More)>(options);
  }

  /// `stencil(fields, inputs..., extras...)` returns new containers.
  template <class C, class... Given>
  auto operator()(const std::vector<C>& fields, Given&&... given) const {
    if constexpr (gives_fields) {
      Whole<C> results(fields.size());
      const auto call = [&](Arguments /*none*/, Arguments rest) {
        run(writing(results, true), reading(fields, rest));
      };
      detail::Results<void>::call<T, More...>(call, first(fields), std::forward<Given>(given)...);
      return results;
    } else {
      return Results::template call<T, More...>(runner(fields), first(fields),
                                                std::forward<Given>(given)...);
    }
  }

  /// Writes a single result into an existing container.
  template <class Result, class C, class... Given>
  Result& operator()(Out<Result> result, const std::vector<C>& fields, Given&&... given) const {
    static_assert(!Results::is_tuple, "out() takes the place of a single result");
    return Results::template call<T, More...>(runner(fields), result, first(fields),
                                              std::forward<Given>(given)...);
  }

  /// Replaces the fields by the result of that many steps.
  template <class C, class... Given>
  void iterate(std::vector<C>& fields, std::int64_t steps, Given&&... given) const {
    step(fields, steps, {}, given...);
  }

  /// The same until `test(fields)` or `test(fields, fields_before)` holds, or to its limit. Returns
  /// the number of steps.
  template <class C, class Test, class... Given>
  std::int64_t iterate(std::vector<C>& fields, Until<Test> stop, Given&&... given) const {
    return repeat(stop.options, [&](std::int64_t steps) {
      if constexpr (std::is_invocable_v<Test&, const std::vector<C>&>) {
        step(fields, steps, {}, given...);
        return stop.test(std::as_const(fields));
      } else {
        Whole<C> before(fields.size());
        std::vector<detail::Array*> arrays(before.size());
        for (std::size_t k = 0; k < before.size(); ++k) arrays[k] = &array_of(before[k]);
        step(fields, steps, arrays, given...);
        return stop.test(std::as_const(fields), std::as_const(before));
      }
    });
  }

 private:
  static detail::Signature signature() { return Results::template signature<T, More...>(); }

  template <class C>
  const C& first(const std::vector<C>& fields) const {
    check_count(fields.size());
    return fields.front();
  }

  /// The fields in place of `rest`'s first argument.
  template <class C>
  static std::vector<detail::Argument> reading(const std::vector<C>& fields, Arguments rest) {
    std::vector<detail::Argument> all(fields.size());
    for (std::size_t k = 0; k < all.size(); ++k) all[k] = detail::argument(fields[k]);
    all.insert(all.end(), rest.begin() + 1, rest.end());
    return all;
  }

  template <class C>
  static std::vector<detail::Argument> writing(std::vector<C>& fields, bool are_new) {
    std::vector<detail::Argument> all(fields.size());
    for (std::size_t k = 0; k < all.size(); ++k)
      all[k] = detail::writing(array_of(fields[k]), are_new);
    return all;
  }

  template <class C>
  auto runner(const std::vector<C>& fields) const {
    return
        [this, &fields](Arguments results, Arguments rest) { run(results, reading(fields, rest)); };
  }

  template <class C, class... Given>
  void step(std::vector<C>& fields, std::int64_t steps, std::span<detail::Array* const> before,
            Given&... given) const {
    static_assert(gives_fields, "iterate needs a function that returns the fields");
    const auto call = [&](Arguments /*none*/, Arguments rest) {
      advance(writing(fields, false), reading(fields, rest), steps, before);
    };
    detail::Results<void>::call<T, More...>(call, first(fields), given...);
  }
};

}  // namespace ossicle
