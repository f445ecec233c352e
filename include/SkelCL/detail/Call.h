#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <ossicle/arguments.hpp>

#include <SkelCL/Local.h>
#include <SkelCL/Matrix.h>
#include <SkelCL/Out.h>
#include <SkelCL/Vector.h>
#include <SkelCL/detail/Function.h>

namespace skelcl::detail {

/// A Vector or Matrix of T, or of positions.
template <class A, class T>
concept ContainerOf = std::is_base_of_v<Vector<T>, std::remove_cvref_t<A>> ||
                      std::is_base_of_v<Matrix<T>, std::remove_cvref_t<A>>;

template <class A>
concept Stored = ContainerOf<A, Element<A>> && requires(A a) { a.hostBuffer(); };

template <class A, class T>
concept MatrixOf = std::is_base_of_v<Matrix<T>, std::remove_cvref_t<A>>;

template <class A>
concept AnyMatrix = MatrixOf<A, Element<A>>;

/// The same kind of container as A, with other elements.
template <class A, class R>
using Like = std::conditional_t<AnyMatrix<A>, Matrix<R>, Vector<R>>;

/// Gives a container without a distribution this kind.
template <class C>
const Layout& layout_or(Layout::Kind kind, const C& container) {
  if (!container.distribution().isValid()) container.setDistribution(Layout::implied(kind));
  return container.distribution();
}

/// One call of a skeleton: it distributes the Ossicle containers inside the arguments as SkelCL
/// would, and passes them on. `inputs` is always a tuple of references.
class Call {
 public:
  /// `layout` is that of the first input.
  Call(const Function& function, Layout layout)
      : scope_(context()),
        function_(function),
        parameters_(function.extras()),
        layout_(std::move(layout)) {}

  /// Lets an input that is Single only for want of a distribution stay on all devices.
  Call& spread() {
    spread_ = layout_.kind() == Layout::Kind::single && layout_.is_implied();
    return *this;
  }

  /// Returns `skeleton(inputs..., extras...)` as a C.
  template <class C, class Skeleton, class Inputs, class... Extras>
  C make(const Skeleton& skeleton, Inputs inputs, Extras&... extras) {
    C result;
    const Distribution<C> inherited = for_result<C>(std::get<0>(inputs));
    run(
        [&](auto&&... all) {
          result.elements_.sized() = skeleton(std::forward<decltype(all)>(all)...);
        },
        std::move(inputs), extras...);
    result.distribution() = inherited;
    return result;
  }

  /// Writes a result of `size` into `target`, which keeps its other elements if it is larger.
  template <class C, class Skeleton, class Inputs, class... Extras>
  C& write(C& target, typename C::size_type size, const Skeleton& skeleton, Inputs inputs,
           Extras&... extras) {
    const Distribution<C> inherited = for_result<C>(std::get<0>(inputs));
    const bool is_larger = target.size() >= size && target.size() != size;
    if constexpr (AnyMatrix<C>) {
      if (is_larger && target.columnCount() != size.columnCount()) {
        const C corner = make<C>(skeleton, std::move(inputs), extras...);
        for (std::size_t row = 0; row < corner.rowCount(); ++row) {
          std::copy(corner.row_begin(row), corner.row_end(row), target.row_begin(row));
        }
        target.setDistribution(inherited);
        return target;
      }
    }
    auto& native = target.elements_.without_copies();
    native.reset_distribution();
    const auto into_target = [&](auto&&... all) {
      if (round_ > 0) {
        skeleton(all...);
      } else if (is_larger) {
        skeleton(ossicle::out(beginning(native, size)), std::forward<decltype(all)>(all)...);
      } else {
        skeleton(ossicle::out(native), std::forward<decltype(all)>(all)...);
      }
    };
    run(into_target, std::move(inputs), extras...);
    target.elements_.link();
    target.distribution() = inherited;
    return target;
  }

  /// Calls `use(inputs..., extras...)`. Every device holds all of a Copy input, so there the first
  /// does the work. The others take a turn before it only if they have extras of their own to
  /// write.
  template <class Use, class... Inputs, class... Extras>
  void run(const Use& use, std::tuple<Inputs...> inputs, Extras&... extras) {
    check_count(sizeof...(Extras));
    auto natives = convert_all(std::index_sequence_for<Extras...>{}, extras...);
    const bool on_each = layout_.kind() == Layout::Kind::copy && has_parts_ && writes_;
    const std::size_t slabs = std::get<0>(inputs).slabs();
    for (round_ = on_each ? layout_.devices().size() : 1; round_-- > 0;) {
      const auto with_inputs = [&](auto&... given) {
        std::apply(
            [&](auto&... rest) { use(input(std::forward<Inputs>(given), slabs)..., rest...); },
            natives);
      };
      std::apply(with_inputs, inputs);
    }
    std::apply([](const auto&... given) { (end_call(given), ...); }, inputs);
    (end_call(unwrapped(extras)), ...);
  }

 private:
  /// A Copy's `combine` passes on to a result with the same elements.
  template <class C, class Input>
  Distribution<C> for_result(const Input& input) const {
    if constexpr (std::is_same_v<Element<C>, Element<Input>>) {
      if (input.distribution() == layout_) return {layout_, input.distribution().combine()};
    }
    return layout_;
  }

  template <class T>
  static auto beginning(ossicle::Vector<T>& vector, std::size_t size) {
    return vector.slice(0, size);
  }
  template <class T>
  static auto beginning(ossicle::Matrix<T>& matrix, MatrixSize size) {
    return matrix.row_range(0, size.rowCount());
  }

  template <class A>
  static A& unwrapped(A& extra) {
    return extra;  // NOLINT(bugprone-return-const-ref-from-parameter): A& takes no temporary
  }
  template <Stored C>
  static C& unwrapped(Out<C>& extra) {
    return extra.container();
  }
  template <Stored C>
  static C& unwrapped(const Out<C>& extra) {
    return extra.container();
  }

  template <class A>
  static void end_call(const A& argument) {
    if constexpr (Stored<A>) argument.elements_.end_call();
  }

  static bool has_several_devices() { return globalDeviceList.size() > 1; }

  ossicle::Distribution work(std::size_t slabs) const {
    return layout_.kind() == Layout::Kind::copy
               ? ossicle::Distribution::single(layout_.device(round_)->id())
               : layout_.native(slabs);
  }

  /// A temporary stays one, since Ossicle need not keep its elements.
  template <class C>
  decltype(auto) input(C&& container, std::size_t slabs) const {
    static_assert(!is_host_only<Element<C>> || !Stored<C>,
                  "Elements that go to a device must be trivially copyable");
    if constexpr (Stored<C>) {
      auto& native = container.elements_.current();
      // An input that is seen whole may be an extra too, which must not get the first one's blocks.
      if (!has_several_devices() ||
          (layout_.is_in_blocks() && !container.distribution().is_in_blocks())) {
        native.reset_distribution();
      } else if (!spread_) {
        native.distribute(work(slabs));
      }
      using Native = std::remove_reference_t<decltype(native)>;
      return static_cast<std::conditional_t<std::is_lvalue_reference_v<C>, Native&, Native&&>>(
          native);
    } else {
      auto positions = container.native();
      positions.distribute(work(slabs));
      return positions;
    }
  }

  [[noreturn]] void refuse(const std::string& message) const {
    throw ossicle::ArgumentError(function_.description() + ": " + message);
  }

  void check_count(std::size_t given) const {
    if (given == parameters_.size()) return;
    std::string names;
    for (const Parameter& parameter : parameters_) {
      names += (names.empty() ? " (`" : ", `") + parameter.name + '`';
    }
    refuse("the function takes " + std::to_string(parameters_.size()) +
           (parameters_.size() == 1 ? " extra argument" : " extra arguments") +
           (names.empty() ? "" : names + ')') + ", but the call has " + std::to_string(given));
  }

  template <std::size_t... K, class... Extras>
  auto convert_all(std::index_sequence<K...> /*places*/, Extras&... extras) {
    (inspect(parameters_[K], unwrapped(extras)), ...);
    return std::tuple_cat(convert(parameters_[K], unwrapped(extras))...);
  }

  template <class A>
  void inspect(const Parameter& parameter, A& extra) {
    if (parameter.is_matrix != AnyMatrix<A>) {
      refuse(
          "parameter `" + parameter.name + "` is `" + parameter.type +
          (parameter.is_matrix ? "`, which needs a Matrix" : "`, but a Matrix needs a T_matrix_t"));
    }
    if constexpr (Stored<A>) {
      if (parameter.points_to_integers &&
          (!(std::is_integral_v<Element<A>> || std::is_enum_v<Element<A>>) ||
           sizeof(Element<A>) != parameter.integer_size)) {
        refuse("parameter `" + parameter.name + "` is `" + parameter.type +
               "`, but its container holds " + ossicle::device_name<Element<A>>());
      }
      const Layout& own = layout_or(Layout::Kind::copy, extra);
      const bool written_copy =
          own.kind() == Layout::Kind::copy && !own.is_implied() && parameter.written;
      writes_ |= parameter.written;
      has_parts_ |= has_several_devices() &&
                    (own.is_in_blocks() || written_copy || extra.elements_.has_copies());
    }
  }

  /// A container that is Copy only for want of a distribution is written whole, on one device,
  /// unless other extras need every device to take part.
  template <class C>
  auto& shown(const Parameter& parameter, C& container) const {
    const auto& own = container.distribution();
    if (has_parts_ && own.kind() == Layout::Kind::copy &&
        (parameter.written || container.elements_.has_copies())) {
      return container.elements_.copies(own.devices(), own.combine());
    }
    auto& native = container.elements_.current();
    if (has_several_devices() && (own.is_in_blocks() || !own.is_implied())) {
      native.distribute(own.native(container.slabs()));
    } else {
      native.reset_distribution();
    }
    return native;
  }

  /// An integer of the parameter's size keeps its bits, and any other its value.
  template <class A>
  std::int64_t widened(const Parameter& parameter, A number) const {
    if (parameter.integer_size == sizeof(A)) {
      return parameter.is_signed
                 ? static_cast<std::int64_t>(static_cast<std::make_signed_t<A>>(number))
                 : static_cast<std::int64_t>(static_cast<std::make_unsigned_t<A>>(number));
    }
    const auto wide = static_cast<std::int64_t>(+number);
    if (std::is_unsigned_v<A> && wide < 0) {
      refuse(std::to_string(number) + " is too large for parameter `" + parameter.name + '`');
    }
    return wide;
  }

  /// The arguments that Ossicle gets for one of SkelCL's, as a tuple.
  template <class A>
  auto convert(const Parameter& parameter, A& extra) const {
    using Plain = std::remove_const_t<A>;
    if constexpr (Stored<A>) {
      if (std::is_const_v<A> && parameter.written) {
        refuse("the function may write through `" + parameter.name +
               "`, but its container is const");
      }
      const auto native = ossicle::out_if(parameter.written, shown(parameter, extra));
      if constexpr (AnyMatrix<A>) {
        return std::tuple(native, extra.columnCount());
      } else {
        return std::tuple(native);
      }
    } else if constexpr (std::is_same_v<Plain, Local>) {
      return std::tuple(ossicle::local(extra.getSizeInBytes()));
    } else if constexpr (std::is_same_v<Plain, Index>) {
      return std::tuple(widened(parameter, extra.get()));
    } else if constexpr (std::is_integral_v<A> && !std::is_same_v<Plain, bool>) {
      return std::tuple(widened(parameter, extra));
    } else {
      return std::tie(extra);
    }
  }

  ossicle::Context::Scope scope_;
  const Function& function_;
  std::span<const Parameter> parameters_;
  Layout layout_;
  bool spread_ = false;
  bool writes_ = false;
  /// Some extra container differs from device to device.
  bool has_parts_ = false;
  std::size_t round_ = 0;
};

}  // namespace skelcl::detail
