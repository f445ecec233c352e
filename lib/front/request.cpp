// Checks a request against its operation's description.

#include <algorithm>

#include <ossicle/detail/registry.hpp>

#include "support/text.hpp"
#include "support/types.hpp"

namespace ossicle::detail::registry {
namespace {

std::vector<Parameter> parameters_of(const Request& request) {
  return request.function ? spread(request.function->info.parameters) : std::vector<Parameter>();
}

bool has_kind(const Setting& setting, Option::Kind kind) {
  using enum Option::Kind;
  if (std::holds_alternative<Entry>(setting)) return kind == function;
  if (std::holds_alternative<Converter>(setting)) return kind == value;
  if (std::holds_alternative<std::monostate>(setting)) return kind == flag || kind == promise;
  return kind == count || kind == repetitions || kind == choice;
}

void check_options(const Operation& operation, const Request& request) {
  const std::string& prefix = request.option_prefix;
  for (const auto& [name, setting] : request.settings) {
    const Option* option = operation.option(name);
    if (option == nullptr) throw OptionError(text(operation.name, " takes no ", prefix, name));
    if (!has_kind(setting, option->kind)) {
      throw OptionError(text(prefix, name, " cannot take this kind of setting"));
    }
    const std::size_t most = option->choices.empty() ? option->most : option->choices.size() - 1;
    if (const auto* count = std::get_if<std::size_t>(&setting); count != nullptr && *count > most) {
      throw OptionError(text(prefix, name, " is at most ", most));
    }
  }
  for (const Option& option : operation.options) {
    if (option.required && !request.has(option.name)) {
      throw OptionError(text(prefix, option.name, " is missing"));
    }
  }
}

void check_rank(const Operation& operation, const Input& input, const Operand& operand) {
  if (operand.rank >= input.least_rank && operand.rank <= input.most_rank) return;
  const bool is_exact = input.least_rank == input.most_rank;
  if (is_exact || operand.rank < input.least_rank) {
    throw ArgumentError(text(operand.name, " must have ", is_exact ? "" : "at least ",
                             input.least_rank, input.least_rank == 1 ? " axis" : " axes",
                             ", but has ", operand.rank));
  }
  throw ArgumentError(text(operand.name, " has ", operand.rank, " axes, but ", operation.name,
                           " takes at most ", input.most_rank));
}

void check_numbers(const Input& input, const Operand& operand) {
  const Type& type = *operand.type;
  const bool integers = input.elements == Input::Elements::integers;
  if (!integers && input.elements != Input::Elements::numbers) return;
  if (type.kind != Type::Kind::number ||
      (integers && (is_floating(type.number) || is_bool(type)))) {
    throw ArgumentError(text(operand.name, " has `", type.name, "` elements, but ", input.name,
                             " must be ", integers ? "integers" : "plain numbers"));
  }
  if (is_half(type)) throw ArgumentError(text(input.name, " cannot be float16"));
}

void check_takes_element(const Parameter& parameter) {
  using enum Parameter::Kind;
  if (parameter.kind == value || parameter.kind == window || parameter.kind == line) return;
  throw FormError(text("parameter `", parameter.name, "` is `", parameter.spelling,
                       "`, but it must take one input's element"));
}

/// The library checks this too, but in the words of a C++ signature.
void check_elements(const Operand& operand, const Parameter& parameter) {
  check_takes_element(parameter);
  const std::string& name = operand.type->name;
  if (name == parameter.type.name || (name == "bool" && parameter.type.name == "uchar")) return;
  throw ArgumentError(text(operand.name, " has `", name, "` elements, but parameter `",
                           parameter.name, "` is `", parameter.spelling, '`'));
}

}  // namespace

std::optional<std::size_t> Request::count(std::string_view option) const {
  const auto found = settings.find(option);
  if (found == settings.end()) return std::nullopt;
  return std::get<std::size_t>(found->second);
}

std::vector<std::byte> Request::value(std::string_view option, const Type& type) const {
  const auto found = settings.find(option);
  if (found == settings.end()) return {};
  std::vector<std::byte> bytes = std::get<Converter>(found->second)(type);
  if (bytes.size() == type.size) return bytes;
  throw OptionError(text(option_prefix, option, " has ", count_of(bytes.size(), "byte"), ", but `",
                         type.name, "` has ", type.size));
}

Signature Request::signature(bool tuple) const {
  const Type& result = function->info.result;
  Signature made{{}, tuple, {}};
  for (const Operand& input : inputs) made.inputs.push_back(input.type);
  if (!tuple) {
    if (result.kind != Type::Kind::nothing) made.results = {&interned(result)};
    return made;
  }
  for (const Member& member : result.members) {
    const bool holds_all = member.type.kind == Type::Kind::array && result.members.size() == 1;
    made.results.insert(made.results.end(), holds_all ? member.type.count : 1,
                        &interned(holds_all ? member.type.members[0].type : member.type));
  }
  return made;
}

std::size_t least_inputs(const Operation& operation, const Request& request) {
  const std::vector<Parameter> parameters = parameters_of(request);
  std::size_t count = operation.form.reads == Parameter::Kind::window ? parameters.size() : 0;
  while (count > 0 && parameters[count - 1].kind != Parameter::Kind::window) --count;
  return std::max(count, operation.inputs.size());
}

void check(const Operation& operation, const Request& request) {
  check_options(operation, request);
  const Form& form = operation.form;
  if (!request.function) {
    if (form.spelling.empty() || form.optional) return;
    throw MissingFunction(text(operation.name, " needs a function like `", form.spelling, '`'));
  }
  if (form.spelling.empty()) throw OptionError(text(operation.name, " takes no function"));
  if (!fits(request.function->info, form)) refuse(*request.function, form.spelling);
  if (form.reads == Parameter::Kind::window) {
    const std::vector<Parameter> parameters = parameters_of(request);
    std::for_each_n(parameters.begin(), least_inputs(operation, request), check_takes_element);
  }
  if (request.has("tuple") && request.function->info.result.kind != Type::Kind::record) {
    throw OptionError(text(operation.name, " needs a function that returns a struct for ",
                           request.option_prefix, "tuple"));
  }
}

Prepared prepare(const Operation& operation, Request request) {
  check(operation, request);
  const std::vector<Parameter> parameters = parameters_of(request);
  const std::size_t least = least_inputs(operation, request);
  const std::size_t most = operation.more_inputs ? parameters.size() : least;
  if (const std::size_t count = request.inputs.size(); count < least || count > most) {
    throw ArgumentError(text(operation.name, " takes ", least < most ? text(least, " to ") : "",
                             count_of(most, "input"), ", not ", count));
  }
  auto next = parameters.begin();
  for (std::size_t k = 0; k < request.inputs.size(); ++k) {
    const Input& input = operation.input(k);
    Operand& operand = request.inputs[k];
    operand.type = &interned(*operand.type);
    if (operand.name.empty()) operand.name = text('`', input.name, '`');
    if (request.function && input.elements == Input::Elements::function) {
      check_elements(operand, *next++);
    }
    check_numbers(input, operand);
    check_rank(operation, input, operand);
  }
  Prepared prepared = operation.construct(request);
  if (request.function) {
    next = std::max(next, parameters.begin() + static_cast<int>(operation.form.parameters));
    prepared.extras.insert(prepared.extras.end(), next, parameters.end());
  }
  return prepared;
}

}  // namespace ossicle::detail::registry
