#include <ossicle/detail/registry.hpp>
#include <ossicle/map.hpp>

namespace ossicle::detail::registry {
namespace {

Prepared elementwise(const Request& request) {
  const Signature signature = request.signature(request.has("tuple"));
  const char* name = request.inputs.size() == 1 ? "Map" : "Zip";
  return {like_first_input(request, signature.results),
          running(Opened<Elementwise>(name, request.function->source, signature, MapOptions{}))};
}

std::vector<Operation> describe() {
  return {{.name = "map",
           .help = "Applies the function to every element.",
           .form = {"R f(T element)", 1, Form::Gives::anything},
           .inputs = {{"x"}},
           .options = {tuple_option()},
           .construct = elementwise},
          {.name = "zip",
           .help = "Applies the function to the elements at each place of several arrays.",
           .form = {"R f(A a, B b)", 2, Form::Gives::anything},
           .inputs = {{"x"}, {"y"}},
           .more_inputs = true,
           .options = {tuple_option()},
           .construct = elementwise}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
