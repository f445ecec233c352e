#include <ossicle/all_pairs.hpp>
#include <ossicle/detail/registry.hpp>

#include "support/text.hpp"

namespace ossicle::detail::registry {
namespace {

Prepared of_lines(const Request& request) {
  const Signature signature = request.signature(false);
  return {{{signature.results[0], 2}},
          running(Opened<Pairing>(request.function->source, signature))};
}

Prepared folded(const Request& request) {
  const Signature signature = request.signature(false);
  const Type& type = *signature.results[0];
  const auto& total = std::get<Entry>(request.settings.at("reduce"));
  if (!fits(total.info, fold_form) || total.info.result.name != type.name) {
    refuse(total, text(type.name, " f(", type.name, " a, ", type.name, " b)"));
  }
  const Opened<Reduction> reduce(total.source, type, pointer_to(request.value("start", type)),
                                 ReduceOptions{});
  const Opened<Elementwise> zip("Zip", request.function->source, signature, MapOptions{});
  return {{{&type, 2}},
          running(Opened<Pairing>(reduce, zip, signature)),
          {total.info.parameters.begin() + 2, total.info.parameters.end()}};
}

std::vector<Operation> describe() {
  const std::vector<Input> matrices{
      {.name = "x", .extents = Input::Extents::own, .least_rank = 2, .most_rank = 2},
      {.name = "y", .extents = Input::Extents::transposed, .least_rank = 2, .most_rank = 2}};
  return {{.name = "all_pairs",
           .help = "Combines each row of one matrix with each column of another.",
           .form = {"R f(float_line row, float_line column)", 2, Form::Gives::value,
                    Parameter::Kind::line},
           .inputs = matrices,
           .construct = of_lines},
          {.name = "all_pairs.fold",
           .help = "Zips each row with each column, and folds the results.",
           .form = {"R f(A a, B b)", 2},
           .inputs = matrices,
           .options = {{.name = "reduce",
                        .kind = Option::Kind::function,
                        .help = "`R f(R a, R b)` folds the results for a row and a column",
                        .required = true},
                       start_option()},
           .construct = folded}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
