#include <ossicle/detail/registry.hpp>
#include <ossicle/rearrange.hpp>

#include "support/text.hpp"
#include "support/types.hpp"

namespace ossicle::detail::registry {
namespace {

Prepared gathering(const Request& request) {
  return {{{request.inputs[0].type, request.inputs[1].rank, 1}},
          [](Arguments outputs, Arguments inputs) { gather(outputs[0], inputs[0], inputs[1]); }};
}

Prepared scattering(const Request& request) {
  const Operand& target = request.inputs[0];
  const Operand& values = request.inputs[1];
  if (mismatch(*values.type, *target.type)) {
    throw ArgumentError(text(values.name, " has `", values.type->name, "` elements, but ",
                             target.name, " has `", target.type->name, '`'));
  }
  return {{{target.type, target.rank, 0, true}},
          [](Arguments outputs, Arguments inputs) { scatter(outputs[0], inputs[1], inputs[2]); }};
}

Prepared transposing(const Request& request) {
  return {{{request.inputs[0].type, 2}},
          [](Arguments outputs, Arguments inputs) { transpose(outputs[0], inputs[0]); }};
}

std::vector<Operation> describe() {
  using enum Input::Elements;
  return {{.name = "gather",
           .help = "Gives source[indices[i]], in the shape of the indices.",
           .inputs = {{"source", any, Input::Extents::own}, {"indices", integers}},
           .construct = gathering},
          {.name = "scatter",
           .help = "Sets target[indices[i]] to values[i]. The last of equal indices wins.",
           .inputs = {{"target", any, Input::Extents::own},
                      {"values", any},
                      {"indices", integers, Input::Extents::own}},
           .construct = scattering},
          {.name = "transpose",
           .help = "Swaps rows and columns.",
           .inputs = {{.name = "matrix", .elements = any, .least_rank = 2, .most_rank = 2}},
           .construct = transposing}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
