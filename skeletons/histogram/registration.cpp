#include <ossicle/detail/registry.hpp>
#include <ossicle/histogram.hpp>

#include "support/types.hpp"

namespace ossicle::detail::registry {
namespace {

/// What these weights add up in.
Number total_of(Number weight) {
  return is_floating(weight) ? weight : is_signed_integer(weight) ? Number::i64 : Number::u64;
}

Prepared histogram(const Request& request) {
  const std::size_t inputs = request.inputs.size();
  const Number total = inputs > 1 ? total_of(request.inputs[1].type->number) : Number::u64;
  const Opened<Binning> binning(request.function->source, *request.inputs[0].type,
                                HistogramOptions{});
  return {{{&interned(number_type(total)), 1}},
          [=, bins = *request.count("bins")](Arguments outputs, Arguments arguments) {
            binning.run(outputs[0], argument(bins), arguments, inputs);
          }};
}

std::vector<Operation> describe() {
  const Form bin{"long f(T element)", 1, Form::Gives::integer};
  const Option bins = bins_option();
  return {{.name = "histogram",
           .help = "Counts the elements in each bin. The function gives an element's bin.",
           .form = bin,
           .inputs = {{"x"}},
           .options = {bins},
           .construct = histogram},
          {.name = "histogram.weighted",
           .help = "Adds up the weights of the elements in each bin.",
           .form = bin,
           .inputs = {{"x"}, {"weights", Input::Elements::numbers}},
           .options = {bins},
           .construct = histogram}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
