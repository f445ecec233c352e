#include <algorithm>

#include "call_options.hpp"
#include "opened.hpp"
#include "run_step.hpp"
#include "signatures.hpp"
#include "support/text.hpp"
#include "support/types.hpp"

namespace ossicle::command {
namespace {

using detail::Argument;
using detail::Signature;
using Kind = Step::Parameter::Kind;
using List = Step::List;

[[noreturn]] void refuse(const Entry& function, const std::string& wanted) {
  const detail::FunctionInfo& info = function.info;
  std::vector<std::string> parameters(info.parameters.size());
  std::ranges::transform(info.parameters, parameters.begin(), &Step::Parameter::spelling);
  throw std::runtime_error(text("the function is `", info.result_spelling, ' ', info.facts.name,
                                '(', join(parameters, ", "), ")`, but must be like `", wanted,
                                '`'));
}

/// The library checks this too, but in the words of a C++ signature.
void expect_form(const Entry& function, std::size_t inputs, bool result_fits, const char* form,
                 Kind kind = Kind::value) {
  const auto& parameters = function.info.parameters;
  if (!result_fits || function.info.result.kind == Type::Kind::nothing ||
      parameters.size() < inputs ||
      std::ranges::count(std::span(parameters).first(inputs), kind, &Step::Parameter::kind) !=
          static_cast<std::ptrdiff_t>(inputs)) {
    refuse(function, form);
  }
}

bool takes_two(const Entry& function, const std::string& type) {
  const auto& parameters = function.info.parameters;
  return parameters.size() >= 2 && parameters[0].type.name == type &&
         parameters[1].type.name == type;
}

void expect_fold(const Entry& function) {
  expect_form(function, 2, takes_two(function, function.info.result.name), "T f(T a, T b)");
}

void expect_matrix(const Data& input) {
  if (input.rank == 2) return;
  throw std::runtime_error(text(input.name, " must have 2 axes, but has ", input.rank));
}

/// Nothing reads an input after its step, which lets a result be fused into it.
List reading(const std::vector<Data>& inputs, const List& extras = {}) {
  List all;
  for (const Data& input : inputs) {
    // The library sees only the product of the folded axes.
    if (input.folded != inputs[0].folded) {
      throw std::runtime_error(text(inputs[0].name, " and ", input.name, " differ in shape"));
    }
    all.push_back(detail::reading(*input.array, true));
  }
  all.insert(all.end(), extras.begin(), extras.end());
  return all;
}

/// A struct is split into its members if `tuple`.
Signature signature_of(Step& step, const Entry& function, const std::vector<Data>& inputs,
                       bool tuple) {
  const Type& result = step.kept(function.info.result);
  Signature signature{{}, tuple && result.kind == Type::Kind::record, {}};
  for (const Data& input : inputs) signature.inputs.push_back(&input.type());
  if (!signature.tuple) signature.results = {&result};
  for (const Member& member : result.members) {
    if (signature.tuple) signature.results.push_back(&member.type);
  }
  return signature;
}

List outputs_of(Step& step, const Signature& signature, int rank,
                const std::vector<std::size_t>& folded = {}) {
  List all;
  for (const Type* type : signature.results) all.push_back(step.result(*type, rank, folded));
  return all;
}

template <class Skeleton>
void call_later(Step& step, const Skeleton& skeleton, const List& outputs, const List& arguments) {
  step.call = [=] { skeleton.run(outputs, arguments); };
}

void elementwise(Step& step, const Entry& function, const char* name, const Signature& signature,
                 const List& inputs, int rank, const std::vector<std::size_t>& folded = {}) {
  List arguments = step.extras(function, inputs.size());
  arguments.insert(arguments.begin(), inputs.begin(), inputs.end());
  call_later(step, Opened<detail::Elementwise>(name, function.source, signature, MapOptions{}),
             outputs_of(step, signature, rank, folded), arguments);
}

void map_indices(Step& step, const Entry& function, const detail::Shape& shape) {
  const Type& type = shape.rank == 1 ? detail::type_of<Index>() : detail::type_of<IndexPoint>();
  if (function.info.parameters[0].type.name != type.name) {
    refuse(function, shape.rank == 1 ? "R f(Index i)" : "R f(IndexPoint p)");
  }
  Signature signature = signature_of(step, function, step.inputs(function, 0), step.files() > 1);
  signature.inputs = {&type};
  const Argument positions{.kind = Argument::Kind::indices,
                           .type = &type,
                           .shape = &step.keep(shape),
                           .placement = &step.keep(detail::Placement{})};
  elementwise(step, function, "Map", signature, {positions}, shape.rank);
}

void map(Step& step) {
  const Entry function = step.function();
  expect_form(function, 1, true, "R f(T element)");
  if (const auto shape = shape_option(step.options(), "indices")) {
    return map_indices(step, function, *shape);
  }
  const std::vector<Data> inputs = step.inputs(function, 1);
  elementwise(step, function, "Map", signature_of(step, function, inputs, step.files() > 1),
              reading(inputs), inputs[0].rank, inputs[0].folded);
}

void zip(Step& step) {
  const Entry function = step.function();
  expect_form(function, 2, true, "R f(A a, B b)");
  const std::vector<Data> inputs = step.inputs(function, 2, true);
  elementwise(step, function, "Zip", signature_of(step, function, inputs, step.files() > 1),
              reading(inputs), inputs[0].rank, inputs[0].folded);
}

void reduce(Step& step) {
  const bool rows = step.options().has("rows");
  const bool columns = step.options().has("columns");
  if (rows && columns) throw UsageError("choose one of --rows and --columns");
  const Entry function = step.function();
  expect_fold(function);
  const Data input = step.inputs(function, 1)[0];
  const List arguments = reading({input}, step.extras(function, 2));
  const OpenedReduce skeleton(function.source, input.type(), step.value("start", input.type()),
                              ReduceOptions{.associative = step.options().has("associative")});
  const Argument output = step.result(input.type(), rows || columns ? 1 : 0);
  if (!rows && !columns) {
    step.call = [=] { *output.target = skeleton.run(arguments); };
    return;
  }
  expect_matrix(input);
  const auto lines = rows ? detail::Lines::rows : detail::Lines::columns;
  step.call = [=] { skeleton.run_on(lines, List{output}, arguments); };
}

void scan(Step& step) {
  const Entry function = step.function();
  expect_fold(function);
  const Data input = step.inputs(function, 1)[0];
  const List arguments = reading({input}, step.extras(function, 2));
  const List outputs{step.result(input.type(), input.rank, input.folded)};
  const void* start = step.value("exclusive", input.type());
  const OpenedScan skeleton(function.source, input.type(),
                            ScanOptions{step.options().has("associative")});
  step.call = [=] { skeleton.run(outputs, arguments, start); };
}

void filter(Step& step) {
  const Entry function = step.function();
  expect_form(function, 1, is_bool(function.info.result), "bool f(T element)");
  const Data input = step.inputs(function, 1)[0];
  const List arguments = reading({input}, step.extras(function, 1));
  List outputs{step.result(input.type(), 1)};
  if (step.files() > 1) outputs.push_back(step.result(input.type(), 1));
  call_later(step, Opened<detail::Selection>(function.source, input.type()), outputs, arguments);
}

void sort(Step& step) {
  const auto by = step.options().value("by");
  const std::optional<Entry> less = by ? std::optional(step.function(*by)) : std::nullopt;
  if (less) {
    const auto& parameters = less->info.parameters;
    const bool takes_keys = !parameters.empty() && takes_two(*less, parameters[0].type.name);
    expect_form(*less, 2, takes_keys && is_bool(less->info.result), "bool f(T a, T b)");
  }
  std::vector<Data> inputs{less ? step.inputs(*less, 1)[0] : step.numbers()};
  const List extras = less ? step.extras(*less, 2) : List();
  step.expect_no_more();
  const Type& key = inputs[0].type();
  if (!less && (key.kind != Type::Kind::number || key.number == Number::f16)) {
    throw UsageError(text('`', key.name, "` has no order of its own; give one with --by",
                          key.number == Number::f16 ? " for `float`, and add --convert" : ""));
  }
  if (const auto values = step.options().value("values")) inputs.push_back(step.numbers(*values));
  List outputs;
  for (const Data& input : inputs) {
    outputs.push_back(step.result(input.type(), input.rank, input.folded));
  }
  const SortOptions options{step.options().has("descending")};
  using Sorting = Opened<detail::Sorting>;
  call_later(step, less ? Sorting(less->source, key, options) : Sorting(key, options), outputs,
             reading(inputs, extras));
}

void histogram(Step& step) {
  const std::optional<std::size_t> bins = step.options().count("bins");
  if (!bins) throw UsageError("--bins is missing");
  const Entry function = step.function();
  const Type& bin = function.info.result;
  expect_form(function, 1, bin.kind == Type::Kind::number && !is_floating(bin.number),
              "long f(T element)");
  std::vector<Data> inputs = step.inputs(function, 1);
  Number total = Number::u64;
  if (const auto path = step.options().value("weights")) {
    const Number weight = inputs.emplace_back(step.numbers(*path)).type().number;
    if (weight == Number::f16) throw std::runtime_error("weights cannot be float16");
    total = total_of(weight);
  }
  const List arguments = reading(inputs, step.extras(function, 1));
  const Argument output = step.result(detail::number_type(total), 1);
  const Opened<detail::Binning> skeleton(function.source, inputs[0].type(), HistogramOptions{});
  step.call = [=, count = inputs.size()] {
    skeleton.run(output, detail::argument(*bins), arguments, count);
  };
}

void stencil(Step& step) {
  const Arguments& options = step.options();
  const Border border =
      border_option(options, options.has("fill") ? Border::constant : Border::clamp);
  if (options.has("fill") && border != Border::constant) {
    throw UsageError("--fill is for --border constant");
  }
  const std::optional<std::size_t> steps = options.count("iterate");
  const Entry function = step.function();
  const std::vector<Step::Parameter>& parameters = function.info.parameters;
  const std::size_t windows = through_windows(function.info);
  expect_form(function, 0, windows > 0, "R f(float_window w)");

  const std::vector<Data> inputs = step.inputs(function, windows, true);
  if (inputs[0].rank > 3) {
    throw std::runtime_error(
        text(inputs[0].name, " has ", inputs[0].rank, " axes, but a stencil takes at most 3"));
  }
  const List extras = step.extras(function, inputs.size());
  const bool tuple = steps ? function.info.result.name != inputs[0].type().name : step.files() > 1;
  const Signature signature = signature_of(step, function, inputs, tuple);
  std::vector<const void*> fills;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Type& type = inputs[k].type();
    const void* fill = parameters[k].kind == Kind::window ? step.value("fill", type) : nullptr;
    fills.push_back(fill != nullptr ? fill : step.keep(std::vector<std::byte>(type.size)).data());
  }
  const OpenedStencil skeleton(function.source, signature, border, reach_option(options), fills,
                               std::size_t{0});
  const List arguments = reading(inputs, extras);
  if (!steps)
    return call_later(step, skeleton, outputs_of(step, signature, inputs[0].rank), arguments);

  List fields;
  for (const Type* type : signature.results) {
    if (fields.size() == inputs.size() || inputs[fields.size()].type().name != type->name) {
      throw std::runtime_error(
          "for --iterate, the function must return its first input's type, or a struct with a "
          "member for each of its first inputs");
    }
    fields.push_back(detail::writing(*step.results.emplace_back(inputs[fields.size()]).array));
  }
  const auto count = static_cast<std::int64_t>(std::min<std::size_t>(*steps, INT64_MAX));
  step.call = [=] { skeleton.advance(fields, arguments, count, {}); };
}

void all_pairs(Step& step) {
  const auto fold = step.options().value("reduce");
  if (!fold && (step.options().has("start") || step.options().has("reduce-entry"))) {
    throw UsageError("--reduce is missing");
  }
  const Entry function = step.function();
  expect_form(function, 2, true,
              fold ? "R f(A a, B b)" : "R f(float_line row, float_line column)`, or have `--reduce",
              fold ? Kind::value : Kind::line);
  const std::vector<Data> inputs = step.inputs(function, 2);
  std::ranges::for_each(inputs, expect_matrix);
  const List arguments = reading(inputs, step.extras(function, 2));
  const Signature signature = signature_of(step, function, inputs, false);
  const List outputs = outputs_of(step, signature, 2);
  using Pairing = Opened<detail::Pairing>;
  if (!fold) return call_later(step, Pairing(function.source, signature), outputs, arguments);

  const Entry total = step.function(*fold, "reduce-entry");
  const Type& type = *signature.results[0];
  if (!takes_two(total, type.name) || total.info.result.name != type.name ||
      total.info.parameters.size() > 2) {
    refuse(total, text(type.name, " f(", type.name, " a, ", type.name, " b)"));
  }
  const OpenedReduce reduction(total.source, type, step.value("start", type), ReduceOptions{});
  const Opened<detail::Elementwise> pair("Zip", function.source, signature, MapOptions{});
  call_later(step, Pairing(reduction, pair, signature), outputs, arguments);
}

}  // namespace

const std::vector<Runnable>& runnables() {
  static const std::vector<Runnable> all{
      {"map", {"indices"}, map},
      {"zip", {}, zip},
      {"reduce", {"start", "rows", "columns", "associative"}, reduce},
      {"scan", {"exclusive", "associative"}, scan},
      {"stencil", {"iterate", "border", "fill", "reach"}, stencil},
      {"filter", {}, filter},
      {"sort", {"by", "descending", "values"}, sort},
      {"histogram", {"bins", "weights"}, histogram},
      {"all_pairs", {"reduce", "reduce-entry", "start"}, all_pairs},
  };
  return all;
}

}  // namespace ossicle::command
