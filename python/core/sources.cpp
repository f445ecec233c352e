// Types, sources and the registry's descriptions, as they are.

#include "sources.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include <ossicle/detail/registry.hpp>

#include "module.hpp"

namespace ossicle::python {
namespace {

namespace nb = nanobind;
namespace registry = detail::registry;
using detail::Number;
using detail::Type;
using registry::interned;
using Members = std::vector<std::tuple<std::string, std::size_t, const Type*>>;
using Texts = std::vector<std::string>;

constexpr auto lasting = nb::rv_policy::reference;

// In the order of the enums.
constexpr std::array<std::string_view, 12> codes{"b1", "i1", "u1", "i2", "u2", "i4",
                                                 "u4", "i8", "u8", "f2", "f4", "f8"};
constexpr std::array type_kinds{"nothing", "number", "vector", "array", "record", "opaque"};
constexpr std::array parameter_kinds{"value",  "pointer", "local", "view",
                                     "window", "line",    "image", "sampler"};

/// Stands for the C++ type of a struct that has none.
struct FromDtype {};

const Type& record(const std::string& name, std::size_t size, std::size_t alignment,
                   const Members& members) {
  Type type{Type::Kind::record, {}, 1, size, alignment, name, {}, &typeid(FromDtype)};
  for (const auto& [member, offset, of] : members) type.members.push_back({member, offset, *of});
  return interned(type);
}

Members members_of(const Type& type) {
  Members all;
  for (const detail::Member& member : type.members)
    all.emplace_back(member.name, member.offset, &interned(member.type));
  return all;
}

registry::Entry entry_of(const nb::bytes& text, const std::string& entry,
                         const std::vector<std::pair<std::string, std::string>>& defines,
                         const Texts& folders, const std::string& options, bool checked,
                         const std::vector<const Type*>& types,
                         const std::optional<std::string>& complex) {
  Source source(std::string(text.c_str(), text.size()));
  const nb::gil_scoped_release others_run;
  if (!entry.empty()) source.entry(entry);
  if (!checked) source.unchecked();
  source.options(options);
  for (const auto& [name, value] : defines) source.define(name, value);
  for (const std::string& folder : folders) source.include_folder(folder);
  for (const Type* type : types) source.uses(*type);
  if (complex) source = detail::with_complex(source, numeric(*complex).number);
  return registry::entry_of(source, "name one with Source(..., entry=...)",
                            "A skeleton takes a plain function");
}

void bind_types(nb::module_& module) {
  nb::class_<Type>(module, "Type")
      .def_prop_ro("kind", [](const Type& type) { return type_kinds.at(int(type.kind)); })
      .def_prop_ro("code", [](const Type& type) { return codes.at(int(type.number)); })
      .def_ro("count", &Type::count)
      .def_ro("size", &Type::size)
      .def_ro("alignment", &Type::alignment)
      .def_ro("name", &Type::name)
      .def_prop_ro("members", members_of, lasting);
  module.def(
      "number", [](std::string_view code) { return &detail::ready::stored_as(numeric(code)); },
      lasting);
  module.def(
      "array",
      [](const Type& element, std::size_t count) {
        return &interned(detail::array_type(element, count));
      },
      lasting);
  module.def("record", record, lasting);
}

}  // namespace

detail::ready::Numeric numeric(std::string_view code) {
  if (code == "c8" || code == "c16") return {code == "c8" ? Number::f32 : Number::f64, true};
  const auto place = std::ranges::find(codes, code) - codes.begin();
  if (place == std::ssize(codes)) throw nb::type_error("no device has this number type");
  return {static_cast<Number>(place)};
}

void bind_sources(nb::module_& module) {
  using registry::Entry;
  using registry::Operation;
  using registry::Parameter;
  bind_types(module);
  nb::class_<Parameter>(module, "Parameter")
      .def_ro("name", &Parameter::name)
      .def_ro("spelling", &Parameter::spelling)
      .def_ro("written", &Parameter::written)
      .def_ro("view_rank", &Parameter::view_rank)
      .def_prop_ro("kind", [](const Parameter& self) { return parameter_kinds.at(int(self.kind)); })
      .def_prop_ro(
          "type", [](const Parameter& self) { return &interned(self.type); }, lasting);
  nb::class_<Entry>(module, "Entry")
      .def_prop_ro("name", [](const Entry& self) { return self.info.facts.name; })
      .def_prop_ro(
          "parameters", [](const Entry& self) { return registry::spread(self.info.parameters); },
          nb::rv_policy::move)
      .def_prop_ro("result_spelling", [](const Entry& self) { return self.info.result_spelling; })
      .def_prop_ro(
          "result", [](const Entry& self) { return &interned(self.info.result); }, lasting);
  module.def("entry_of", entry_of, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none());
  nb::class_<Operation>(module, "Operation")
      .def_ro("more_inputs", &Operation::more_inputs)
      .def_prop_ro("parameters", [](const Operation& self) { return self.form.parameters; })
      .def_prop_ro("inputs", [](const Operation& self) {
        std::vector<std::tuple<std::string_view, bool, bool>> all;
        all.reserve(self.inputs.size());
        for (const registry::Input& input : self.inputs) {
          all.emplace_back(input.name, input.elements == registry::Input::Elements::function,
                           input.extents == registry::Input::Extents::common);
        }
        return all;
      });
  module.def("operation", registry::operation, lasting);
}

}  // namespace ossicle::python
