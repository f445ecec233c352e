#include "rehearse.hpp"

#include <algorithm>

#include "stand_ins.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

using detail::Argument;
using detail::Shape;
using registry::Input;

/// The rank that a function's offsets or positions need.
int rank_for(const ShownCall& call) {
  if (!call.request.function) return 1;
  const detail::FunctionInfo& info = call.request.function->info;
  const auto leading = std::span(info.parameters).first(call.operation->form.parameters);
  const bool has_points = std::ranges::any_of(
      leading, [](const Parameter& parameter) { return parameter.type.name == "IndexPoint"; });
  return std::max(has_points ? 2 : 1, static_cast<int>(info.reach.size()));
}

/// Returns the number of inputs.
std::size_t checked_inputs(const ShownCall& call) {
  const std::size_t least = call.operation->inputs.size();
  const std::optional<Entry>& function = call.request.function;
  const std::size_t count = call.inputs.value_or(least);
  if (call.operation->more_inputs && function->info.parameters.size() < count) {
    throw SourceError(text(function->info.file, ": `", function->info.facts.name, "` has ",
                           count_of(function->info.parameters.size(), "parameter"), ", but needs ",
                           count, " for the skeleton's inputs"));
  }
  try {
    registry::check(*call.operation, call.request);
  } catch (const registry::FormError& error) {
    throw SourceError(text(function->info.file, ": ", error.what()));
  }
  return call.inputs ? registry::spread(std::span(function->info.parameters).first(count)).size()
                     : registry::least_inputs(*call.operation, call.request);
}

/// A stand-in for each input of a call.
struct Inputs {
  Inputs(StandIns& made, const ShownCall& call, std::size_t count, Shape shape) {
    std::vector<Parameter> parameters;
    if (call.request.function)
      parameters = registry::spread(call.request.function->info.parameters);
    for (std::size_t k = 0, next = 0; k < count; ++k) {
      const Input& input = call.operation->input(k);
      const bool is_seen = input.elements == Input::Elements::function;
      if (is_seen && !first_seen) first_seen = k;
      Parameter parameter{.name = "", .spelling = "", .type = call.type};
      if (input.elements == Input::Elements::integers) parameter.type = detail::type_of<int>();
      if (is_seen && call.request.function) parameter = parameters[next++];
      const bool is_turned = input.extents == Input::Extents::transposed;
      const Shape own = is_turned ? Shape{2, 1, shape.columns, shape.rows} : shape;
      arguments.push_back(is_seen && input.extents == Input::Extents::common
                              ? made.input(parameter, own)
                              : detail::reading(made.container(parameter.type, own)));
    }
  }

  std::vector<Argument> arguments;
  std::optional<std::size_t> first_seen;
};

/// Returns the outputs. They live as long as `made`, so that `finish` computes them.
std::vector<Argument> make_call(StandIns& made, ShownCall call, std::vector<Argument> arguments) {
  for (const Argument& input : arguments) {
    call.request.inputs.push_back({input.type, input.shape->rank, "--shape"});
  }
  const registry::Prepared prepared = registry::prepare(*call.operation, call.request);
  std::vector<Argument> outputs;
  for (const registry::Result& result : prepared.results) {
    const detail::Array* replaced = result.in_place ? arguments[*result.like].array : nullptr;
    if (result.in_place && replaced == nullptr) {
      throw UsageError(text(call.operation->name, " cannot replace positions with its result"));
    }
    outputs.push_back(result.in_place ? detail::writing(const_cast<detail::Array&>(*replaced))
                                      : detail::writing(made.keep(result.empty()), true));
  }
  for (const Parameter& parameter : prepared.extras) arguments.push_back(made.extra(parameter));
  prepared.call(outputs, arguments);
  return outputs;
}

}  // namespace

void rehearse(const ShownCall& call, const std::optional<ShownCall>& producer) {
  const std::size_t count = checked_inputs(call);
  const std::size_t producer_count = producer ? checked_inputs(*producer) : 0;
  // Large enough for the kernels that real work gets.
  constexpr Shape usual[] = {{1, 1, 1, 1 << 22}, {2, 1, 2048, 2048}, {3, 64, 256, 256}};
  const int rank = std::max(
      {rank_for(call), producer ? rank_for(*producer) : 1, call.operation->inputs[0].least_rank});
  const Shape shape = call.shape.value_or(usual[rank - 1]);
  if (call.operation->inputs[0].least_rank == 2 && shape.rank != 2) {
    throw UsageError(
        text(call.operation->name, " needs a --shape of rows and columns, such as 1024x1024"));
  }

  StandIns made;
  Inputs inputs(made, call, count, shape);
  detail::Array* produced = nullptr;
  if (producer) {
    Argument& fed = inputs.arguments[inputs.first_seen.value_or(0)];
    const detail::FunctionInfo& info = producer->request.function->info;
    if (info.result.name != fed.type->name) {
      throw SourceError(text(info.file, ": `", info.facts.name, "` returns `", info.result_spelling,
                             "`, but the input of ", call.operation->name, " is `", fed.type->name,
                             '`'));
    }
    const Inputs own(made, *producer, producer_count, shape);
    produced = make_call(made, *producer, own.arguments)[0].target;
    fed = detail::reading(*produced, true);
  }
  const std::vector<Argument> outputs = make_call(made, call, inputs.arguments);
  // The producer's result is a temporary, as in a program, unless the call has replaced it.
  if (produced != nullptr && std::ranges::count(outputs, produced, &Argument::target) == 0) {
    *produced = detail::Array(produced->type(), Shape::empty(shape.rank));
  }
  Context::current().finish();
}

}  // namespace ossicle::command
