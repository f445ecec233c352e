#include <ossicle/accumulate.hpp>
#include <ossicle/detail/registry.hpp>

namespace ossicle::detail::registry {
namespace {

Prepared accumulate(const Request& request) {
  const Operand& target = request.inputs[0];
  const bool has_points = request.function->info.parameters[1].type.name == "IndexPoint";
  if (has_points != (target.rank > 1)) {
    throw OptionError("accumulate needs Index for one dimension, and IndexPoint for more");
  }
  const Type& position = has_points ? type_of<IndexPoint>() : type_of<Index>();
  const Opened<Accumulating> frames(request.function->source,
                                    Signature{{target.type}, false, {target.type, &position}},
                                    AccumulateOptions{});
  return {{{target.type, target.rank, 0, true}}, [=](Arguments outputs, Arguments arguments) {
            std::vector<Argument> all(arguments.begin(), arguments.end());
            all[0] = outputs[0];
            frames.run(all);
          }};
}

std::vector<Operation> describe() {
  return {{.name = "accumulate",
           .help = "Folds a frame, the extra arguments, into each cell. A grid has IndexPoints.",
           .form = {"T f(T cell, Index i)", 2, Form::Gives::element},
           .inputs = {{.name = "target", .extents = Input::Extents::own, .most_rank = 3}},
           .construct = accumulate}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
