#include <algorithm>

#include <ossicle/detail/registry.hpp>
#include <ossicle/sort.hpp>

#include "support/text.hpp"
#include "support/types.hpp"

namespace ossicle::detail::registry {
namespace {

Prepared sort(const Request& request) {
  const Type& key = *request.inputs[0].type;
  if (!request.function && (key.kind != Type::Kind::number || is_half(key))) {
    throw MissingFunction(text('`', key.name, "` has no order of its own"));
  }
  std::vector<const Type*> types(request.inputs.size());
  std::ranges::transform(request.inputs, types.begin(), &Operand::type);
  const SortOptions options{request.has("descending")};
  return {like_first_input(request, types),
          running(request.function ? Opened<Sorting>(request.function->source, key, options)
                                   : Opened<Sorting>(key, options))};
}

std::vector<Operation> describe() {
  const Form less{.spelling = "bool f(T a, T b)",
                  .parameters = 2,
                  .gives = Form::Gives::truth,
                  .alike = true,
                  .optional = true};
  const Option descending{"descending", Option::Kind::flag, "the largest first"};
  return {{.name = "sort",
           .help = "Sorts, stably. A function says whether a comes before b.",
           .form = less,
           .inputs = {{"x"}},
           .options = {descending},
           .construct = sort},
          {.name = "sort.by_key",
           .help = "Sorts the keys, and moves the values with them.",
           .form = less,
           .inputs = {{"keys"}, {"values", Input::Elements::any}},
           .options = {descending},
           .construct = sort}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
