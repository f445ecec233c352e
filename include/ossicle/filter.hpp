#pragma once

#include <array>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/detail/into.hpp>
#include <ossicle/skeleton.hpp>

namespace ossicle {
namespace detail {

class OSSICLE_API Selection : public Skeleton {
 protected:
  Selection(const Source& source, const Type& type);
  /// Drops repeats: by equality if `same` is null.
  Selection(const Type& type, const Source* same);

  /// A second output gets the elements that the first does not.
  void run(Arguments outputs, Arguments arguments) const;
  void run_by_key(Arguments outputs, Arguments arguments) const;
  std::optional<Index> run_find(Arguments arguments) const;
};

/// The calls that Filter and Unique share.
template <class T>
class SelectionOf : public Selection {
 public:
  template <InputOf<T> Input, class... Extras>
  Vector<T> operator()(Input&& input, Extras&&... extras) const {
    Vector<T> kept;
    select({writing(array_of(kept), true)}, std::forward<Input>(input),
           std::forward<Extras>(extras)...);
    return kept;
  }
  template <class C, InputOf<T> Input, class... Extras>
  C& operator()(Out<C> kept, Input&& input, Extras&&... extras) const {
    select({output(kept)}, std::forward<Input>(input), std::forward<Extras>(extras)...);
    return kept.container();
  }

 protected:
  using Selection::Selection;

  template <class C>
  static Argument output(Out<C> result) {
    static_assert(InputOf<C, T> && C::rank == 1,
                  "A leading out() must be a Vector of the input's element type");
    return argument(result);
  }

  template <class... Given>
  void select(std::initializer_list<Argument> outputs, Given&&... given) const {
    run({outputs.begin(), outputs.size()}, std::array{argument(std::forward<Given>(given))...});
  }
};

}  // namespace detail

/// Keeps the elements for which `bool func(T element, extras...)` is true, in storage order. The
/// function is called once an element.
///
/// `filter(input, extras...)` returns a new Vector, or writes into a leading `out(...)`.
template <class T>
class Filter : public detail::SelectionOf<T> {
  static_assert(!std::is_function_v<T>, "Write Filter<T>, with only the type of the elements");

 public:
  explicit Filter(const Source& source) : detail::SelectionOf<T>(source, detail::type_of<T>()) {}

  /// The elements that are kept and the rest, both in order.
  template <detail::InputOf<T> Input, class... Extras>
  std::tuple<Vector<T>, Vector<T>> partition(Input&& input, Extras&&... extras) const {
    std::tuple<Vector<T>, Vector<T>> sides;
    this->select({detail::writing(array_of(std::get<0>(sides)), true),
                  detail::writing(array_of(std::get<1>(sides)), true)},
                 std::forward<Input>(input), std::forward<Extras>(extras)...);
    return sides;
  }
  template <class A, class B, detail::InputOf<T> Input, class... Extras>
  std::tuple<A&, B&> partition(Out<A> kept, Out<B> rest, Input&& input, Extras&&... extras) const {
    this->select({this->output(kept), this->output(rest)}, std::forward<Input>(input),
                 std::forward<Extras>(extras)...);
    return {kept.container(), rest.container()};
  }

  /// The position of the first element that would be kept, in storage order.
  template <detail::InputOf<T> Input, class... Extras>
  std::optional<Index> find(Input&& input, Extras&&... extras) const {
    return this->run_find(
        detail::arguments_of(std::forward<Input>(input), std::forward<Extras>(extras)...));
  }

  /// `by_key(keys, values, extras...)` returns a tuple of the keys that are kept and their values,
  /// which may be of any type. Two leading `out(...)` receive them instead.
  template <class... Given>
  decltype(auto) by_key(Given&&... given) const {
    using Keys = detail::InputAt<0, 2, Given...>;
    using Values = detail::InputAt<1, 2, Given...>;
    static_assert(detail::InputOf<Keys, T> && Keys::rank == Values::rank,
                  "The keys must be the values' kind of container, with the Filter's element type");
    const auto run = [this]<class... Rest>(detail::Arguments outputs, Rest&&... rest) {
      this->run_by_key(outputs, detail::arguments_of(std::forward<Rest>(rest)...));
    };
    return detail::into_two<Vector<T>, Vector<detail::ValueOf<Values>>>(
        run, std::forward<Given>(given)...);
  }
};

/// Keeps the first element of each run of equal ones. It is called like a Filter.
template <class T>
class Unique : public detail::SelectionOf<T> {
  static_assert(!std::is_function_v<T>, "Write Unique<T>, with only the type of the elements");

 public:
  /// Compares with `==`; vectors, arrays and structs part by part.
  Unique() : detail::SelectionOf<T>(detail::type_of<T>(), nullptr) {}
  /// Drops each element for which `bool func(T previous, T element, extras...)` is true.
  explicit Unique(const Source& same) : detail::SelectionOf<T>(detail::type_of<T>(), &same) {}
};

namespace detail {

/// Never destroyed, so globals can use it after `main`.
template <class T>
const Unique<T>& unique_by_equality() {
  static const Unique<T>* const skeleton = new Unique<T>;
  return *skeleton;
}

}  // namespace detail

/// `Unique<T>()(input)`, without parsing the comparison anew for each call.
template <class Input, class T = typename std::remove_cvref_t<Input>::value_type>
  requires detail::InputOf<Input, T>
Vector<T> unique(Input&& input) {
  return detail::unique_by_equality<T>()(std::forward<Input>(input));
}
template <class C, detail::InputOf<typename C::value_type> Input>
C& unique(Out<C> kept, Input&& input) {
  return detail::unique_by_equality<typename C::value_type>()(kept, std::forward<Input>(input));
}

}  // namespace ossicle
