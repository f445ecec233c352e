// Where Plans get their calls: from the registry, and from the ready-made operations.

#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include <ossicle/detail/registry.hpp>
#include <ossicle/detail/viewing.hpp>
#include <ossicle/segments.hpp>

#include "module.hpp"
#include "plan.hpp"
#include "sources.hpp"

namespace ossicle::python {
namespace {

namespace ready = detail::ready;
namespace registry = detail::registry;
using detail::Arguments;
using detail::Segmentation;
using registry::Prepared;
using Text = std::string_view;
using Released = nb::call_guard<nb::gil_scoped_release>;

/// The enumerator whose place `name` has among the names.
template <class Enum>
Enum named(Text name, std::initializer_list<Text> names) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) throw nb::value_error("unknown name");
  return static_cast<Enum>(found - names.begin());
}

Prepared prepared(const ready::Call& call) {
  return {{}, [&call](Arguments outputs, Arguments operands) { call.run(outputs[0], operands); }};
}

Prepared each(Text name, const std::vector<std::tuple<Text, Text, Text>>& operands, Text result) {
  std::vector<ready::Slot> slots;
  slots.reserve(operands.size());
  for (const auto& [role, given, used] : operands) {
    slots.push_back({named<ready::Slot::Kind>(role, {"common", "scalar", "value"}), numeric(given),
                     numeric(used)});
  }
  return prepared(ready::each(name, slots, numeric(result)));
}

template <auto Find>
Prepared fold(Text name, Text given, Text result, Text over) {
  return prepared(Find(name, numeric(given), numeric(result),
                       named<ready::Over>(over, {"all", "rows", "columns"})));
}

registry::Setting setting_of(nb::handle value) {
  if (value.is_none()) return {};
  if (nb::isinstance<nb::int_>(value)) return nb::cast<std::size_t>(value);
  if (nb::isinstance<registry::Entry>(value)) return nb::cast<registry::Entry>(value);
  return [value](const Type& type) {
    const nb::gil_scoped_acquire in_python;
    const auto bytes = nb::cast<nb::bytes>(value(nb::cast(&type, nb::rv_policy::reference)));
    const auto* first = static_cast<const std::byte*>(bytes.data());
    return std::vector(first, first + bytes.size());
  };
}

registry::Request request_of(const registry::Entry* function, const nb::dict& settings) {
  registry::Request request;
  if (function != nullptr) request.function = *function;
  for (const auto& [name, value] : settings)
    request.settings[nb::cast<std::string>(name)] = setting_of(value);
  return request;
}

Prepared prepare(const registry::Operation& operation, const registry::Entry* function,
                 const nb::dict& settings,
                 const std::vector<std::tuple<const Type*, int>>& inputs) {
  registry::Request request = request_of(function, settings);
  for (const auto& [type, rank] : inputs) request.inputs.push_back({type, rank});
  const nb::gil_scoped_release others_run;
  return registry::prepare(operation, std::move(request));
}

using OperandFields = std::tuple<Text, const Type*, int, std::size_t, nb::object>;
using OutcomeFields = std::tuple<nb::object, const Type*, int, std::optional<std::size_t>>;

Plan plan_of(const Prepared& call, const nb::list& operands, const nb::list& outcomes,
             bool reshapes) {
  Plan plan{call.call, {}, {}, reshapes};
  for (const nb::handle fields : operands) {
    const auto [role, type, rank, tail, pack] = nb::cast<OperandFields>(fields);
    plan.operands.push_back({named<Operand::Role>(role, {"common", "own", "target", "out", "scalar",
                                                         "value", "indices", "segments", "local"}),
                             type, rank, tail, pack});
  }
  for (const nb::handle fields : outcomes) {
    const auto [dtype, type, rank, like] = nb::cast<OutcomeFields>(fields);
    plan.outcomes.push_back({dtype, type, rank, like});
  }
  return plan;
}

/// What a Plan depends on: a tag, the dtype and rank of each array, and the class of all else.
nb::tuple key_of(nb::handle tag, const nb::tuple& arguments) {
  const auto count = static_cast<Py_ssize_t>(arguments.size());
  const auto key = nb::steal<nb::tuple>(PyTuple_New(1 + 2 * count));
  if (!key.is_valid()) throw nb::python_error();
  Py_ssize_t filled = 0;
  const auto add = [&](nb::handle part) {
    PyTuple_SET_ITEM(key.ptr(), filled++, part.inc_ref().ptr());
  };
  add(tag);
  for (const nb::handle argument : arguments) {
    const Tensor* tensor = Tensor::in(argument);
    add(tensor != nullptr ? nb::handle(tensor->dtype()) : argument.type());
    add(tensor != nullptr ? nb::object(nb::int_(tensor->ndim())) : nb::none());
  }
  return key;
}

template <Vector<Index> (Segmentation::*Make)() const>
nb::object listing(const Segmentation& segments, nb::object dtype) {
  Vector<Index> list = [&] {
    const nb::gil_scoped_release others_run;
    return (segments.*Make)();
  }();
  return Tensor::wrap({share(std::move(array_of(list))), std::move(dtype), 1});
}

Segmentation segmentation(const Tensor& list, bool of_sizes) {
  const IndexMap& map = list.map();
  const Contents contents = list.contents();
  const nb::gil_scoped_release others_run;
  return {detail::Viewing(*contents, true).mapped(map).as_input(),
          of_sizes ? Segmentation::From::sizes : Segmentation::From::offsets};
}

}  // namespace

void bind_plans(nb::module_& module) {
  nb::class_<Prepared>(module, "Prepared")
      .def_prop_ro(
          "results",
          [](const Prepared& self) {
            std::vector<std::tuple<const Type*, int, std::optional<std::size_t>, bool>> all;
            all.reserve(self.results.size());
            for (const auto& [type, rank, like, in_place] : self.results)
              all.emplace_back(type, rank, like, in_place);
            return all;
          },
          nb::rv_policy::reference);
  module.def("each", each, Released());
  module.def("total", fold<ready::total>, Released());
  module.def("running", fold<ready::running>, Released());
  module.def(
      "product", [](Text type) { return prepared(ready::product(numeric(type))); }, Released());
  module.def("prepare", prepare, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def(
      "check",
      [](const registry::Operation& operation, const registry::Entry* function,
         const nb::dict& settings) { registry::check(operation, request_of(function, settings)); },
      nb::arg(), nb::arg().none(), nb::arg());
  nb::class_<Plan>(module, "Plan").def("__call__", &Plan::operator());
  module.def("plan", plan_of);
  module.def("key", key_of);
  nb::class_<Segmentation>(module, "Segmentation")
      .def_prop_ro("size", &Segmentation::size)
      .def_prop_ro("elements", &Segmentation::elements)
      .def("offsets", listing<&Segmentation::offsets>)
      .def("sizes", listing<&Segmentation::sizes>)
      .def("owners", listing<&Segmentation::owners>)
      .def("places", listing<&Segmentation::places>);
  module.def("segmentation", segmentation);
}

}  // namespace ossicle::python
