#include "run_step.hpp"

#include <algorithm>
#include <filesystem>

#include "run_values.hpp"
#include "shared_options.hpp"
#include "support/overflow.hpp"
#include "support/spelling.hpp"
#include "support/text.hpp"
#include "support/types.hpp"

namespace ossicle::command {
namespace {

using detail::Argument;
using detail::Type;
using registry::Input;
using registry::interned;
using Kind = Parameter::Kind;

constexpr const char* previous_result = "_";

bool is_file(const std::string& word) {
  std::error_code ignored;
  return std::filesystem::exists(word, ignored);
}

Source source_of(const std::string& word, const Arguments& options, RunFiles& files) {
  if (names_an_array(word)) {
    throw UsageError(
        text("the function must come before ", word, ": a .cl file, or code in quotes"));
  }
  const bool is_code = word.find_first_of("{(#") != std::string::npos && !word.ends_with(".cl");
  if (!is_code && !is_file(word) && word.find_first_of("*+<>") != std::string::npos) {
    throw UsageError(text('`', word,
                          "` is no file. Code must be a whole function, such as 'float f(float x) "
                          "{ return 2 * x; }'"));
  }
  if (is_code && !is_file(word)) return configured(word, options);
  files.note_source(word);
  return source_file(word, options);
}

/// What a source includes may depend on the device's macros.
void note_included(const Entry& function, RunFiles& files) {
  if (files.output_count() == 0) return;
  std::vector<std::string> paths = function.included;
  for (std::size_t k = 0; k < Context::current().device_count(); ++k) {
    std::ranges::copy(detail::inspect(function.source, {k}).included, std::back_inserter(paths));
  }
  for (const std::string& path : paths) files.note_source(path);
}

std::string described(const Parameter& parameter) {
  return text("parameter `", parameter.name, '`');
}

}  // namespace

bool Step::Operand::is_literal() const { return !result && command::is_literal(word); }

const NpyFile& Step::opened(Operand& operand) const {
  if (!operand.file) operand.file = chain_->files->open_array(operand.word);
  return *operand.file;
}

Step::Step(Chain& chain, Arguments words)
    : chain_(&chain), words_(std::move(words)), given_(std::move(chain.results)) {
  for (const std::string& word : words_.operands()) operands_.push_back({"", word});
}

Entry Step::function(const std::string& word, const std::string& entry) const {
  Source source = source_of(word, chain_->options, *chain_->files);
  if (const auto name = words_.value(entry)) source.entry(*name);
  for (const Data& result : given_) {
    if (result.type().kind == Type::Kind::record) source.uses(result.type());
  }
  Entry found = entry_in(source, text("name one with --", entry));
  note_included(found, *chain_->files);
  return found;
}

registry::Request Step::request_for(const Meaning& meaning, std::size_t files) {
  const Operation& operation = *meaning.operation;
  registry::Request request{.option_prefix = "--"};
  if (const auto by = words_.value("by")) request.function = function(*by);
  if (!operation.form.spelling.empty() && !operation.form.optional) {
    if (operands_.empty())
      throw UsageError("the function is missing: a .cl file, or code in quotes");
    request.function = function(operands_.front().word);
    operands_.pop_front();
  }
  for (const auto& [word, option] : meaning.options) {
    const std::optional<std::string> given = words_.value(word);
    if (option == nullptr || !given) continue;
    registry::Setting& setting = request.settings[text(option->name)];
    if (option->kind == registry::Option::Kind::value) {
      setting = [given, what = "--" + word](const Type& type) {
        return parse_value(*given, type, what);
      };
    } else if (option->kind == registry::Option::Kind::function) {
      setting = function(*given, word + "-entry");
    } else {
      setting = plain_setting(*option, words_, word);
    }
  }
  const Type& result = request.function ? request.function->info.result : detail::type_of<int>();
  if (files > 1 && operation.option("tuple") != nullptr && result.kind == Type::Kind::record) {
    request.settings["tuple"] = {};
  }
  try {
    if (result.kind == Type::Kind::nothing)
      registry::refuse(*request.function, operation.form.spelling);
    registry::check(operation, request);
  } catch (const registry::FormError& error) {
    throw std::runtime_error(error.what() + meaning.other_form);
  }
  return request;
}

/// Also puts the results of the step before in their places.
void Step::name_operands(const std::vector<Parameter>& parameters) {
  bool is_placed = false;
  for (Operand& operand : operands_) {
    const std::size_t equals = operand.word.find('=');
    const std::string name = operand.word.substr(0, equals);
    const bool is_known = std::ranges::count(parameters, name, &Parameter::name) > 0;
    // A file may be called lr=0.1.npy.
    if (equals != std::string::npos && equals > 0 && !is_file(operand.word) &&
        (is_known || is_literal(operand.word.substr(equals + 1)))) {
      operand = {name, operand.word.substr(equals + 1)};
    }
    if (operand.word != previous_result) continue;
    if (given_.size() != 1) {
      throw UsageError(text("`_` stands for the result of the step before, but there ",
                            given_.empty() ? "is none" : text("are ", given_.size())));
    }
    operand.result = given_[0];
    is_placed = true;
  }
  for (auto result = given_.rbegin(); !is_placed && result != given_.rend(); ++result) {
    operands_.push_front({"", result->name, *result});
  }
}

Step::Operand* Step::next_by_position() {
  const auto next = std::ranges::find(operands_, "", &Operand::name);
  return next == operands_.end() ? nullptr : &*next;
}

Step::Operand Step::take_input(const std::string& purpose) {
  const auto next = std::ranges::find(operands_, "", &Operand::name);
  if (next == operands_.end() || next->is_literal()) {
    throw UsageError(text("a .npy file is missing as ", purpose));
  }
  Operand operand = std::move(*next);
  operands_.erase(next);
  return operand;
}

int Step::rank_as(Operand& operand, const Type& type) const {
  return operand.result ? operand.result->rank : opened(operand).rank_as(type);
}

/// A file is read as `type`, or if that is null, as the numbers that it holds.
Data Step::data(Operand& operand, const Type* type, std::optional<int> rank) {
  if (operand.result) return *operand.result;
  const NpyFile& file = opened(operand);
  if (type == nullptr && !file.number()) {
    throw std::runtime_error(
        text(operand.word, " holds ", file.dtype(), " elements, but plain numbers are needed"));
  }
  const Type& element = interned(type != nullptr ? *type : detail::number_type(*file.number()));
  if (!rank) rank = file.rank_as(element);
  try {
    detail::Array array = file.read_array(
        element, *rank, {.convert = chain_->options.has("convert"), .mapped = true});
    const auto axes = file.shape().begin();
    return keep(Data{std::make_shared<detail::Array>(std::move(array)),
                     *rank,
                     operand.word == "-" ? "standard input" : operand.word,
                     {axes, axes + (*rank > 3 ? *rank - 2 : 0)}});
  } catch (const NpyTypeError& error) {
    // Few devices compute in `half`.
    const char* advice =
        file.number() == detail::Number::f16 ? ". Add" : ". Change the function, or add";
    throw std::runtime_error(text(error.what(), advice, " --convert"));
  }
}

Data Step::positions(const Entry& function, detail::Shape shape) {
  const Type& type = shape.rank == 1 ? detail::type_of<Index>() : detail::type_of<IndexPoint>();
  if (function.info.parameters[0].type.name != type.name) {
    registry::refuse(function, shape.rank == 1 ? "R f(Index i)" : "R f(IndexPoint p)");
  }
  arguments_.push_back({.kind = Argument::Kind::indices,
                        .type = &type,
                        .shape = &keep(shape),
                        .placement = &keep(detail::Placement{})});
  return {std::make_shared<detail::Array>(type, detail::Shape::empty(shape.rank)), shape.rank,
          "--indices"};
}

std::vector<Data> Step::take_inputs(const Operation& operation, const registry::Request& request) {
  std::vector<Parameter> parameters;
  if (request.function) parameters = registry::spread(request.function->info.parameters);
  name_operands(parameters);
  if (const auto shape = shape_option(words_, "indices"))
    return {positions(*request.function, *shape)};

  auto parameter = parameters.begin();
  const auto has_next_array = [&] {
    Operand* next = next_by_position();
    return operation.more_inputs && parameter != parameters.end() &&
           parameter->kind == Kind::value && next != nullptr && !next->is_literal() &&
           rank_as(*next, parameter->type) > 0;
  };
  const std::size_t least = registry::least_inputs(operation, request);
  std::vector<Data> all;
  std::optional<Data> common;
  while (all.size() < least || has_next_array()) {
    const Input& input = operation.input(all.size());
    const bool is_seen = request.function && input.elements == Input::Elements::function;
    const std::string purpose = is_seen     ? "the input for " + described(*parameter)
                                : least > 1 ? text("the input `", input.name, '`')
                                            : "the input";
    const std::optional<std::string> named = words_.value(input.name);
    Operand operand = named ? Operand{"", *named} : take_input(purpose);
    const Data& taken = all.emplace_back(data(operand, is_seen ? &parameter++->type : nullptr));
    // Nothing reads an input after its step, which lets a result be fused into it.
    arguments_.push_back(detail::reading(*taken.array, true));
    if (input.extents != Input::Extents::common) continue;
    if (!common) common = taken;
    // The library sees only the product of the folded axes.
    if (taken.folded != common->folded) {
      throw std::runtime_error(text(common->name, " and ", taken.name, " differ in shape"));
    }
  }
  return all;
}

Argument Step::extra(Operand& operand, const Parameter& parameter) {
  const Type& type = parameter.type;
  if (parameter.kind == Kind::pointer || parameter.kind == Kind::view) {
    if (operand.is_literal()) {
      throw UsageError(text(described(parameter), " is `", parameter.spelling,
                            "` and takes a .npy file, not `", operand.word, '`'));
    }
    const auto rank = parameter.view_rank > 0 ? std::optional(parameter.view_rank) : std::nullopt;
    const Type* element = type.kind == Type::Kind::nothing ? nullptr : &type;
    if (rank && operand.result && operand.result->rank > 3) {
      throw std::runtime_error(text(operand.word, " has ", operand.result->rank, " axes, but ",
                                    described(parameter), " is `", parameter.spelling, '`'));
    }
    return detail::reading(*data(operand, element, rank).array);
  }
  if (!operand.result && (operand.is_literal() || !is_file(operand.word)) &&
      !names_an_array(operand.word) && operand.word != "-") {
    parse_value(operand.word, type, described(parameter));  // may be too large for a half
    // The library takes a half as a float.
    const Type& given = interned(type.name == "half" ? detail::type_of<float>() : type);
    return {.type = &given,
            .value = keep(parse_value(operand.word, given, described(parameter))).data()};
  }
  // The library converts a single number.
  const Data value = data(operand, type.kind == Type::Kind::number ? nullptr : &type);
  if (value.rank > 0) {
    throw std::runtime_error(text(value.name, " is an array, but ", described(parameter),
                                  " takes one value. A zip takes an element of each array"));
  }
  if (!operand.result && type.kind == Type::Kind::number && value.type().number != Number::f16 &&
      overflows(value.type().number, value.array->read(), type.number)) {
    throw std::runtime_error(text(described(parameter), " is `", type.name, "`, for which the ",
                                  number_text(value.type().number, value.array->read()), " in ",
                                  value.name, " is too large"));
  }
  return {.kind = Argument::Kind::scalar, .type = &value.type(), .array = value.array.get()};
}

void Step::take_extras(const std::vector<Parameter>& parameters) {
  std::vector<std::string> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &Parameter::name);
  for (const Operand& operand : operands_) {
    if (operand.name.empty()) continue;
    if (names.empty())
      throw UsageError(text("the function has no extra parameter `", operand.name, '`'));
    expect_one_of(operand.name, names, "extra parameter");
    if (std::ranges::count(operands_, operand.name, &Operand::name) > 1) {
      throw UsageError(text("parameter `", operand.name, "` is given twice"));
    }
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.written || (parameter.kind != Kind::value && parameter.kind != Kind::pointer &&
                              parameter.kind != Kind::view)) {
      throw std::runtime_error(
          text(described(parameter), " is `", parameter.spelling,
               "`, but only values and arrays that are just read can be given"));
    }
    auto operand = std::ranges::find(operands_, parameter.name, &Operand::name);
    if (operand == operands_.end()) operand = std::ranges::find(operands_, "", &Operand::name);
    if (operand == operands_.end()) {
      throw UsageError(text(described(parameter), " needs an argument: add ", parameter.name,
                            parameter.kind == Kind::value ? "=VALUE" : "=FILE.npy"));
    }
    arguments_.push_back(extra(*operand, parameter));
    operands_.erase(operand);
  }
  expect_no_more();
}

void Step::expect_no_more() const {
  if (operands_.empty()) return;
  const std::string& word = operands_.front().word;
  if (operands_.front().result) throw UsageError(text("no parameter is left for ", word));
  const bool is_skeleton = std::ranges::count(operation_names(), word) > 0;
  throw UsageError(text("unexpected argument `", word, '`',
                        is_skeleton      ? "; put `then` between two steps"
                        : given_.empty() ? ""
                                         : "; the result of the step before is an argument too"));
}

std::vector<Data> Step::prepare(const Meaning& meaning, std::size_t files) {
  registry::Request request = request_for(meaning, files);
  std::vector<Data> inputs;
  try {
    inputs = take_inputs(*meaning.operation, request);
    for (const Data& input : inputs)
      request.inputs.push_back({&input.type(), input.rank, input.name});
    prepared_ = registry::prepare(*meaning.operation, request);
  } catch (const registry::FormError& error) {
    throw std::runtime_error(error.what());  // it has no place in a source, so it names its step
  } catch (const registry::MissingFunction& error) {
    throw UsageError(text(error.what(), "; give one with --by",
                          is_half(inputs[0].type()) ? " for `float`, and add --convert" : ""));
  }
  take_extras(prepared_.extras);

  std::vector<Data> results;
  for (const registry::Result& result : prepared_.results) {
    Data made = result.like ? inputs[*result.like] : Data{};
    if (!result.in_place) made.array = std::make_shared<detail::Array>(result.empty());
    made.rank = result.rank;
    outputs_.push_back(detail::writing(*made.array, !result.in_place));
    results.push_back(keep(made));
  }
  return results;
}

}  // namespace ossicle::command
