#include <ossicle/detail/registry.hpp>
#include <ossicle/filter.hpp>

namespace ossicle::detail::registry {
namespace {

template <std::size_t Sides>
Prepared filter(const Request& request) {
  const Type* type = request.inputs[0].type;
  return {std::vector<Result>(Sides, {type, 1}),
          running(Opened<Selection>(request.function->source, *type))};
}

Prepared drop_repeats(const Request& request) {
  const Type* type = request.inputs[0].type;
  const Source* same = request.function ? &request.function->source : nullptr;
  return {{{type, 1}}, running(Opened<Selection>(*type, same))};
}

std::vector<Operation> describe() {
  const Form test{"bool f(T element)", 1, Form::Gives::truth};
  return {{.name = "filter",
           .help = "Keeps the elements for which the function is true.",
           .form = test,
           .inputs = {{"x"}},
           .construct = filter<1>},
          {.name = "filter.partition",
           .help = "Gives the elements for which the function is true, and the rest.",
           .form = test,
           .inputs = {{"x"}},
           .construct = filter<2>},
          {.name = "unique",
           .help = "Keeps the first of each run of equal elements. A function says what is equal.",
           .form = {.spelling = "bool f(T a, T b)",
                    .parameters = 2,
                    .gives = Form::Gives::truth,
                    .alike = true,
                    .optional = true},
           .inputs = {{"x"}},
           .construct = drop_repeats}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
