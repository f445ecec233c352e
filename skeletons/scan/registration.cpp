#include <ossicle/detail/registry.hpp>
#include <ossicle/scan.hpp>

namespace ossicle::detail::registry {
namespace {

struct Totals : Opened<Prefixes> {
  using Opened::Opened;
  using Prefixes::run_by_key;
};

/// The values are the last input, after the keys if there are any.
Prepared scan(const Request& request) {
  const Type* type = request.inputs.back().type;
  const Totals totals(request.function->source, *type, ScanOptions{request.has("associative")});
  const auto run = request.inputs.size() == 1 ? &Totals::run : &Totals::run_by_key;
  return {like_first_input(request, {&type, 1}),
          [=, start = request.value("start", *type)](Arguments outputs, Arguments arguments) {
            (totals.*run)(outputs, arguments, pointer_to(start));
          }};
}

std::vector<Operation> describe() {
  const std::vector<Option> options{
      {"start", Option::Kind::value, "a start value, which makes it exclusive"},
      associative_option()};
  return {{.name = "scan",
           .help = "Gives the running totals of an associative function.",
           .form = fold_form,
           .inputs = {{"x"}},
           .options = options,
           .construct = scan},
          {.name = "scan.by_key",
           .help = "Begins the totals anew with each run of equal neighbouring keys.",
           .form = fold_form,
           .inputs = {{"keys", Input::Elements::any}, {"values"}},
           .options = options,
           .construct = scan}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
