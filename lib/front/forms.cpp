// What the registry reads from a function, where a program would have a C++ signature.

#include <algorithm>

#include <ossicle/detail/registry.hpp>

#include "support/spelling.hpp"
#include "support/text.hpp"
#include "support/types.hpp"

namespace ossicle::detail::registry {
namespace {

bool result_fits(const FunctionInfo& function, Form::Gives gives) {
  const Type& result = function.result;
  switch (gives) {
    case Form::Gives::value:
      return result.kind != Type::Kind::nothing;
    case Form::Gives::element:
      return result.name == function.parameters[0].type.name;
    case Form::Gives::truth:
      return is_bool(result);
    case Form::Gives::integer:
      return result.kind == Type::Kind::number && !is_floating(result.number);
    default:
      return true;
  }
}

}  // namespace

Entry entry_of(const Source& source, std::string_view if_several, std::string_view if_kernel) {
  SourceInfo found = inspect(source);
  std::vector<FunctionInfo>& functions = found.functions;
  std::erase_if(functions,
                [](const FunctionInfo& f) { return f.role == FunctionInfo::Role::kernel; });
  if (functions.size() == 1) {
    return {Source(source).entry(functions[0].facts.name), functions[0], found.included};
  }
  if (functions.empty()) {
    throw SourceError(text(
        source.name(), ": a skeleton needs a function of one element, not a kernel. ", if_kernel));
  }
  std::vector<std::string> names(functions.size());
  std::ranges::transform(functions, names.begin(),
                         [](const FunctionInfo& f) { return f.facts.name; });
  throw SourceError(
      text(source.name(), ": the function could be any of ", quoted_list(names), "; ", if_several));
}

std::vector<Parameter> spread(std::span<const Parameter> parameters) {
  std::vector<Parameter> all;
  for (const Parameter& parameter : parameters) {
    const Type& type = parameter.type;
    const bool is_array =
        parameter.kind == Parameter::Kind::window && type.kind == Type::Kind::array;
    Parameter one = parameter;
    if (is_array) one.type = type.members[0].type;
    all.insert(all.end(), is_array ? type.count : 1, one);
  }
  return all;
}

bool fits(const FunctionInfo& function, const Form& form) {
  const std::span parameters = function.parameters;
  if (parameters.size() < form.parameters || !result_fits(function, form.gives)) return false;
  if (form.alike && parameters[0].type.name != parameters[1].type.name) return false;
  const auto reads = [&](const Parameter& parameter) { return parameter.kind == form.reads; };
  return form.reads == Parameter::Kind::window
             ? std::ranges::any_of(parameters, reads)
             : std::ranges::all_of(parameters.first(form.parameters), reads);
}

void refuse(const Entry& function, std::string_view wanted) {
  const FunctionInfo& info = function.info;
  std::vector<std::string> parameters(info.parameters.size());
  std::ranges::transform(info.parameters, parameters.begin(), &Parameter::spelling);
  // Clang spells it `_Bool`.
  const std::string result = is_bool(info.result) ? "bool" : info.result_spelling;
  throw FormError(text("the function is `", result, ' ', info.facts.name, '(',
                       join(parameters, ", "), ")`, but must be like `", wanted, '`'));
}

}  // namespace ossicle::detail::registry
