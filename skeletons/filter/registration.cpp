#include <ossicle/detail/registry.hpp>
#include <ossicle/filter.hpp>

namespace ossicle::detail::registry {
namespace {

struct Test : Opened<Selection> {
  explicit Test(const Request& request)
      : Opened(request.function->source, *request.inputs[0].type) {}
  using Selection::run_by_key;
  using Selection::run_find;
};

Prepared by_key(const Request& request) {
  return {{{request.inputs[0].type, 1}, {request.inputs[1].type, 1}},
          std::bind_front(&Test::run_by_key, Test(request))};
}

Prepared find(const Request& request) {
  return {{{&type_of<Index>(), 0}}, [test = Test(request)](Arguments outputs, Arguments arguments) {
            const Index first = test.run_find(arguments).value_or(-1);
            outputs[0].target->reset({.columns = 1});
            outputs[0].target->fill(0, &first);
          }};
}

template <std::size_t Sides>
Prepared filter(const Request& request) {
  const Type* type = request.inputs[0].type;
  return {std::vector<Result>(Sides, {type, 1}), running(Test(request))};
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
          {.name = "filter.by_key",
           .help = "Gives the keys for which the function is true, and their values.",
           .form = test,
           .inputs = {{"keys"}, {"values", Input::Elements::any}},
           .construct = by_key},
          {.name = "filter.find",
           .help = "Gives the position of the first element for which the function is true, or -1.",
           .form = test,
           .inputs = {{"x"}},
           .construct = find},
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
