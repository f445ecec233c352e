#include "ir/names.hpp"

#include "ir/extras.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

using Parameters = std::span<const Parameter* const>;

bool is_named(const Argument& argument) { return argument.name.data() != nullptr; }

std::vector<std::string> names_of(Parameters parameters) {
  std::vector<std::string> names;
  for (const Parameter* parameter : parameters) names.push_back(parameter->name);
  return names;
}

/// Such as "the function takes 1 extra argument (`gain`)".
std::string what_it_takes(const Call& call, Parameters parameters) {
  const std::string names =
      parameters.empty() ? "" : text(" (", quoted_list(names_of(parameters)), ')');
  if (call.function->common().kernel) {
    return text("after the range, it takes ", count_of(parameters.size(), "argument"), names);
  }
  return text(call.second ? "the functions take " : "the function takes ",
              count_of(parameters.size(), "extra argument"), names);
}

[[noreturn]] void refuse_unknown(const Call& call, Parameters parameters, std::string_view name) {
  const Function& function = *call.function;
  const auto inputs =
      std::span(function.common().parameters).first(function.signature().inputs.size());
  if (std::ranges::count(inputs, name, &Parameter::name) > 0) {
    refuse(function, text("parameter `", name, "` is an input, and inputs are passed by position"));
  }
  refuse(function, text("no parameter is named `", name, "`: ", what_it_takes(call, parameters),
                        did_you_mean(name, names_of(parameters))));
}

}  // namespace

SmallVector<std::size_t, 8> match_arguments(const Call& call, Parameters parameters,
                                            Arguments arguments, std::size_t position) {
  const std::size_t none = arguments.size();
  const std::size_t unnamed = std::ranges::find_if(arguments, is_named) - arguments.begin();
  if (unnamed > parameters.size() || (unnamed == none && unnamed < parameters.size())) {
    refuse(*call.function,
           text(what_it_takes(call, parameters), ", but the call has ", arguments.size()));
  }
  SmallVector<std::size_t, 8> order;
  for (std::size_t p = 0; p < parameters.size(); ++p) order.push_back(p < unnamed ? p : none);

  for (std::size_t k = unnamed; k < arguments.size(); ++k) {
    if (!is_named(arguments[k])) {
      refuse(*call.function,
             text("argument ", position + k, " has no name, but follows one that has"));
    }
    bool known = false;
    bool used = false;
    for (std::size_t p = 0; p < parameters.size(); ++p) {
      if (parameters[p]->name != arguments[k].name) continue;
      known = true;
      used |= order[p] == none;
      if (order[p] == none) order[p] = k;
    }
    if (!known) refuse_unknown(call, parameters, arguments[k].name);
    if (!used) refuse(*call.function, text("parameter `", arguments[k].name, "` is given twice"));
  }

  std::vector<std::string> missing;
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    if (order[p] == none) missing.push_back(parameters[p]->name);
  }
  if (!missing.empty()) refuse(*call.function, "no argument is given for " + quoted_list(missing));
  return order;
}

}  // namespace ossicle::graph
