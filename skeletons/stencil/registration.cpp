#include <algorithm>

#include <ossicle/detail/registry.hpp>
#include <ossicle/stencil.hpp>

#include "support/text.hpp"

namespace ossicle::detail::registry {
namespace {

struct Cells : Opened<Neighbourhoods> {
  using Neighbourhoods::advance;
  using Opened::Opened;
};

Border border_of(const Request& request) {
  const std::optional<std::size_t> choice = request.count("border");
  if (!choice) return request.has("fill") ? Border::constant : Border::clamp;
  const auto border = static_cast<Border>(*choice);
  if (border == Border::constant || !request.has("fill")) return border;
  throw OptionError(
      text(request.option_prefix, "fill is for ", request.option_prefix, "border constant"));
}

Cells cells_of(const Request& request, const Signature& signature) {
  const Border border = border_of(request);
  const std::vector<Parameter> parameters = spread(request.function->info.parameters);
  std::vector<std::vector<std::byte>> values(signature.inputs.size());
  std::vector<const void*> fills(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    const Type& type = *signature.inputs[k];
    if (parameters[k].kind == Parameter::Kind::window) values[k] = request.value("fill", type);
    values[k].resize(type.size);
    fills[k] = values[k].data();
  }
  std::optional<Reach> reach;
  if (const auto count = request.count("reach")) reach = Reach(static_cast<int>(*count));
  return Cells(request.function->source, signature, border, reach, fills, std::size_t{0});
}

Prepared stencil(const Request& request) {
  const Signature signature = request.signature(request.has("tuple"));
  return {like_first_input(request, signature.results), running(cells_of(request, signature))};
}

Prepared iterate(const Request& request) {
  const Type& result = request.function->info.result;
  const bool gives_fields =
      result.kind == Type::Kind::record && result.name != request.inputs[0].type->name;
  const Signature signature = request.signature(gives_fields || request.has("tuple"));
  std::vector<Result> fields;
  for (std::size_t k = 0; k < signature.results.size(); ++k) {
    if (k == request.inputs.size() || request.inputs[k].type->name != signature.results[k]->name) {
      throw FormError(
          "to iterate, the function must return its first input's type, or a struct with a member "
          "for each of its first inputs");
    }
    fields.push_back({request.inputs[k].type, request.inputs[k].rank, k, true});
  }
  const auto steps =
      static_cast<std::int64_t>(std::min<std::size_t>(*request.count("steps"), INT64_MAX));
  return {fields,
          [=, cells = cells_of(request, signature)](Arguments outputs, Arguments arguments) {
            cells.advance(outputs, arguments, steps, {});
          }};
}

std::vector<Operation> describe() {
  const Operation once{
      .name = "stencil",
      .help = "Gives each cell a function of its neighbours, which it reads as at(w, dx, dy).",
      .form = {"R f(float_window w)", 1, Form::Gives::value, Parameter::Kind::window},
      .inputs = {{.name = "x", .most_rank = 3}},
      .more_inputs = true,
      .options = {{.name = "border",
                   .kind = Option::Kind::choice,
                   .help = "clamp (the default), constant, mirror or wrap",
                   .choices = {"constant", "clamp", "mirror", "wrap"}},  // in Border's order
                  {"fill", Option::Kind::value, "the cells beyond a constant border"},
                  {.name = "reach",
                   .kind = Option::Kind::count,
                   .help = "a bound for offsets that depend on arguments or data",
                   .most = std::size_t{1} << 24},
                  tuple_option()},
      .construct = stencil};
  Operation repeated = once;
  repeated.name = "stencil.iterate";
  repeated.help = "Replaces the first inputs by the result of many steps.";
  repeated.options.push_back({.name = "steps",
                              .kind = Option::Kind::repetitions,
                              .help = "apply it this often",
                              .required = true,
                              .typical = 100});
  repeated.construct = iterate;
  return {once, repeated};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
