#include <ossicle/detail/inspect.hpp>

#include <algorithm>

#include <ossicle/error.hpp>

#include "function/inspection.hpp"
#include "rewriter/complex.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

using graph::Inspection;
using rewriter::Entry;
using Kind = FunctionInfo::Parameter::Kind;

Kind kind_of(const rewriter::Parameter& parameter) {
  using From = rewriter::Parameter::Kind;
  switch (parameter.kind) {
    case From::global:
    case From::constant:
      return Kind::pointer;
    case From::local:
      return Kind::local;
    case From::view:
      return Kind::view;
    case From::window:
      return Kind::window;
    case From::line:
      return Kind::line;
    case From::image:
      return Kind::image;
    case From::sampler:
      return Kind::sampler;
    default:
      return Kind::value;
  }
}

Type pixel_type(const rewriter::Parameter& image) {
  const std::string accessor = image.accessors.empty() ? "" : image.accessors.front();
  return number_type(accessor.ends_with("ui")  ? Number::u32
                     : accessor.ends_with('i') ? Number::i32
                                               : Number::f32,
                     4);
}

FunctionInfo function_info(Inspection& inspection, const std::string& name, Entry entry) {
  const Source source = Source(inspection.source).entry(name);
  const rewriter::Module module =
      rewriter::rewrite(source, source.used_types(), inspection.macros, inspection.files, entry);
  const rewriter::Effects& effects = module.effects;
  FunctionInfo info{
      .role = entry == Entry::kernel ? FunctionInfo::Role::kernel : FunctionInfo::Role::function,
      .file = module.place.file,
      .line = module.place.line,
      .result_spelling = module.result.spelling,
      .result = inspection.host_type(module.result.type),
      .parameters = {},
      .facts = {module.entry,
                !effects.side_effects && !effects.work_items,
                effects.work_items,
                module.commutative,
                {}},
      .uses_doubles = module.doubles,
      .device_macros = module.tested_macros};
  for (const rewriter::Parameter& parameter : module.parameters) {
    const Kind kind = kind_of(parameter);
    info.parameters.push_back(
        {parameter.name, parameter.spelling, parameter.written, kind,
         kind == Kind::image ? pixel_type(parameter) : inspection.host_type(parameter.type),
         parameter.view_rank});
    if (parameter.written) info.facts.written.push_back(parameter.name);
  }
  for (int axis = 0; axis < module.reads.rank; ++axis) {
    const auto& sides = module.reads.sides[axis];
    info.reach.push_back({sides[0].bound, sides[1].bound});
  }
  return info;
}

}  // namespace

SourceInfo inspect(const Source& source, const InspectedFor& target) {
  Inspection inspection(source, target);
  const rewriter::Census& census = inspection.census;
  SourceInfo info = inspection.info();
  const std::string& entry = source.entry();
  if (!entry.empty() || (census.candidates.empty() && census.kernels.empty())) {
    const bool is_kernel = std::ranges::count(census.kernels, entry) > 0;
    info.functions = {
        function_info(inspection, entry, is_kernel ? Entry::kernel : Entry::function)};
    return info;
  }

  // A candidate may be a helper that only kernels or other sources call, so one that fits will do.
  std::exception_ptr first_refusal;
  for (const std::string& name : census.candidates) {
    if (!census.kernels.empty() && name != "func") continue;
    try {
      info.functions.push_back(function_info(inspection, name, Entry::function));
    } catch (const SourceError& error) {
      if (!first_refusal) first_refusal = std::current_exception();
      info.refusals.push_back(text(error.what(), " (`", name, "` cannot be the entry)"));
    }
  }
  for (const std::string& name : census.kernels) {
    info.functions.push_back(function_info(inspection, name, Entry::kernel));
  }
  if (info.functions.empty()) std::rethrow_exception(first_refusal);
  return info;
}

Source with_complex(const Source& source, Number part) {
  return rewriter::with_complex(source, part, graph::macros_of({}));
}

Structs structs_of(const Source& source) {
  const Inspection inspection(source, {});
  Structs structs{inspection.census.structs, inspection.info().included};
  for (Type& type : structs.types) type = inspection.host_type(type);
  return structs;
}

}  // namespace ossicle::detail
