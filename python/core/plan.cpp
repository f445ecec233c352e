// One call of a Plan: broadcasting, the container that stands for each array, and the results.

#include "plan.hpp"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

#include <ossicle/detail/progress.hpp>
#include <ossicle/detail/viewing.hpp>
#include <ossicle/segments.hpp>

namespace ossicle::python {
namespace {

using detail::Argument;
using detail::Number;
using Role = Operand::Role;

/// An argument, and all that it needs while the GIL is released.
struct Held {
  const Tensor* tensor = nullptr;
  Contents contents;
  Extents extents;
  Shape shape;
  /// It is passed without a view.
  bool is_whole = false;
  alignas(double) std::array<std::byte, sizeof(double)> number = {};
  nb::object bytes;
  Argument argument;
};

[[noreturn]] void refuse_shapes(const Extents& a, const Extents& b) {
  const nb::str message = nb::str("operands could not be broadcast together with shapes {} {}")
                              .format(nb::tuple(nb::cast(a)), nb::tuple(nb::cast(b)));
  throw nb::value_error(message.c_str());
}

void broadcast(Extents& common, const Extents& other) {
  if (common.empty()) common = other;
  if (common == other) return;
  Extents both = common;
  if (other.size() > both.size()) both.insert(both.begin(), other.size() - both.size(), 1);
  for (std::size_t k = 0, at = both.size() - other.size(); k < other.size(); ++k, ++at) {
    if (both[at] != other[k] && both[at] != 1 && other[k] != 1) refuse_shapes(common, other);
    if (both[at] == 1) both[at] = other[k];
  }
  common = std::move(both);
}

IndexMap stretched(IndexMap map, const Extents& extents) {
  map.axes.insert(map.axes.begin(), extents.size() - map.axes.size(), {1, 0});
  for (std::size_t k = 0; k < extents.size(); ++k) {
    if (map.axes[k].extent != extents[k]) map.axes[k] = {extents[k], 0};
  }
  return map;
}

/// The commonest values spare the call of `pack`.
bool pack_quickly(nb::handle value, const Type& type, std::byte* bytes) {
  const auto store = [&](auto number) {
    return std::memcpy(bytes, &number, sizeof number) != nullptr;
  };
  if (type.kind != Type::Kind::number) return false;
  double real = 0;
  if (std::int32_t whole = 0; PyLong_CheckExact(value.ptr()) && nb::try_cast(value, whole)) {
    if (type.number == Number::i32) return store(whole);
    if (type.number == Number::i64) return store(std::int64_t{whole});
    real = whole;
  } else if (PyFloat_CheckExact(value.ptr())) {
    real = PyFloat_AS_DOUBLE(value.ptr());
  } else {
    return false;
  }
  if (type.number == Number::f64) return store(real);
  return type.number == Number::f32 && std::abs(real) <= FLT_MAX && store(static_cast<float>(real));
}

class Invocation {
 public:
  Invocation(const Plan& plan, const nb::args& given) : plan_(plan), held_(given.size()) {
    if (given.size() != plan.operands.size()) throw nb::type_error("wrong number of arguments");
    for (std::size_t k = 0; k < held_.size(); ++k) held_[k].tensor = Tensor::in(given[k]);
    is_unsized_ = can_stay_unsized();
    if (std::ranges::any_of(plan.operands, is_written)) turn_ = writers_turn();
    // What is written becomes its array's own first, so that reading it as well costs no copy.
    for (const bool written : {true, false}) {
      for (std::size_t k = 0; k < held_.size(); ++k) {
        if (is_written(plan.operands[k]) == written) take(plan.operands[k], given[k], held_[k]);
      }
    }
  }

  /// Needs no GIL.
  void run() {
    const Shape any = is_unsized_ ? Shape{} : suitable_shape();
    std::vector<Argument> arguments, outputs;
    arguments.reserve(held_.size());
    for (std::size_t k = 0; k < held_.size(); ++k) {
      const Operand& operand = plan_.operands[k];
      Argument& argument = arguments.emplace_back(present(operand, held_[k], any));
      if (operand.type != nullptr) argument.type = operand.type;
      if (operand.role != Role::target) continue;
      outputs.push_back(detail::writing(*held_[k].contents));
      outputs.back().type = operand.type;
    }
    for (const Outcome& outcome : plan_.outcomes) {
      const int rank = outcome.like ? held_[*outcome.like].shape.rank : std::max(outcome.rank, 1);
      results_.push_back(share(Array(*outcome.type, Shape::empty(rank))));
      outputs.push_back(detail::writing(*results_.back(), true));
    }
    plan_.call(outputs, arguments);
    for (const Held& held : held_) {
      if (held.contents) detail::set_named(*held.contents, true);
    }
  }

  nb::object result(std::size_t k) {
    const auto& [dtype, type, rank, like] = plan_.outcomes[k];
    if (!like) forget_passing_copies();
    const bool is_common = like && plan_.operands[*like].role == Role::common;
    Tensor made = !like || is_unsized_ ? Tensor(std::move(results_[k]), dtype, like ? 1 : rank)
                                       : Tensor(std::move(results_[k]), dtype,
                                                is_common ? common_ : held_[*like].extents);
    const bool is_scalar = made.ndim() == 0;
    return Tensor::wrap(std::move(made).as_scalar(is_scalar));
  }

  void end_writes() const {
    for (std::size_t k = 0; k < held_.size(); ++k) {
      if (is_written(plan_.operands[k])) held_[k].tensor->end_write();
    }
  }

 private:
  static bool is_written(const Operand& operand) {
    return operand.role == Role::target || operand.role == Role::out;
  }

  /// A call on the result of one Filter need not wait for its size.
  bool can_stay_unsized() const {
    const Array* only = nullptr;
    for (std::size_t k = 0; k < held_.size(); ++k) {
      const Operand& operand = plan_.operands[k];
      if (operand.role == Role::own || is_written(operand)) return false;
      if (operand.role != Role::common) continue;
      const Tensor* tensor = held_[k].tensor;
      if (tensor == nullptr || !tensor->is_unsized() || operand.rank > 1) return false;
      if (only != nullptr && only != tensor->contents().get()) return false;
      only = tensor->contents().get();
    }
    return only != nullptr;
  }

  void take(const Operand& operand, nb::handle given, Held& held) {
    switch (operand.role) {
      case Role::value:
        held.argument.value = held.number.data();
        if (pack_quickly(given, *operand.type, held.number.data())) return;
        held.bytes = operand.pack(given);
        held.argument.value = nb::cast<nb::bytes>(held.bytes).data();
        return;
      case Role::segments:
        held.argument.value = &nb::cast<const detail::Segmentation&>(given);
        return;
      case Role::local:
        held.argument = {.kind = Argument::Kind::local, .bytes = nb::cast<std::size_t>(given)};
        return;
      case Role::indices:
        held.extents = nb::cast<Extents>(given);
        return;
      default:
        if (held.tensor == nullptr) throw nb::type_error("an array is needed");
        if (!is_unsized_) held.extents = held.tensor->extents();
        if (operand.role == Role::common) broadcast(common_, held.extents);
        held.is_whole = held.tensor->is_whole();
        if (is_written(operand) && !held.is_whole)
          throw nb::value_error("a view cannot be written");
        held.contents =
            is_written(operand) ? held.tensor->contents_to_write() : held.tensor->contents();
    }
  }

  /// Deferred row totals, say, stay in their kernel only if their consumer keeps their shape.
  Shape suitable_shape() const {
    const Shape usual = usual_shape(common_);
    for (std::size_t k = 0; k < held_.size(); ++k) {
      if (plan_.operands[k].role != Role::common || !held_[k].is_whole) continue;
      const Array& array = *held_[k].contents;
      const Shape& shape = array.shape();
      if (shape != usual && shape.size() == usual.size() && !detail::takes_any_shape(array))
        return shape;
    }
    return usual;
  }

  Argument present(const Operand& operand, Held& held, const Shape& any) const {
    static const detail::Placement anywhere;
    const Role role = operand.role;
    if (role == Role::value || role == Role::segments || role == Role::local) return held.argument;
    if (is_unsized_ && role == Role::common) return detail::reading(*held.contents, true);
    const Extents& extents = role == Role::common ? common_ : held.extents;
    const Shape& shape = held.shape = operand.rank > 0
                                          ? shape_for(extents, operand.rank, operand.tail)
                                      : role == Role::common ? any
                                      : held.is_whole        ? held.contents->shape()
                                                             : usual_shape(extents);
    if (role == Role::indices)
      return {.kind = Argument::Kind::indices, .shape = &shape, .placement = &anywhere};
    Array& array = *held.contents;
    if (is_written(operand)) {
      if (array.shape() != shape) array = Array(std::move(array), shape);
      return role == Role::out ? detail::writing(array) : detail::reading(array);
    }
    // Most have no name. Those that outlive the call do, and `run` says so afterwards.
    Argument argument = detail::reading(array, true);
    const bool is_whole = held.is_whole && array.shape().size() == shape.size();
    if (!is_whole || array.shape() != shape) {
      if (is_whole && plan_.reshapes && role == Role::common && detail::takes_any_shape(array)) {
        argument.shape = &shape;
      } else {
        const IndexMap map = stretched(held.tensor->map(), extents);
        argument = detail::Viewing(array, true).mapped(map).shaped(shape).as_input();
      }
    }
    if (role == Role::scalar) argument.kind = Argument::Kind::scalar;
    return argument;
  }

  const Plan& plan_;
  std::unique_lock<std::recursive_mutex> turn_;
  std::vector<Held> held_;
  Extents common_;
  bool is_unsized_;
  std::vector<Contents> results_;
};

}  // namespace

nb::object Plan::operator()(const nb::args& arguments) const {
  Invocation invocation(*this, arguments);
  {
    const nb::gil_scoped_release others_run;
    invocation.run();
  }
  invocation.end_writes();
  if (outcomes.size() < 2) return outcomes.empty() ? nb::none() : invocation.result(0);
  nb::list all;
  for (std::size_t k = 0; k < outcomes.size(); ++k) all.append(invocation.result(k));
  return nb::tuple(all);
}

}  // namespace ossicle::python
