#include <ossicle/detail/registry.hpp>
#include <ossicle/scan.hpp>
#include <ossicle/segments.hpp>

namespace ossicle::detail::registry {
namespace {

struct Totals : Opened<Prefixes> {
  Totals(const Request& request, const Type& type)
      : Opened(request.function->source, type, ScanOptions{request.has("associative")}) {}
  using Prefixes::run_by_key;
  using Prefixes::run_on_rows;
  using Prefixes::run_on_segments;
};

/// The values are the last input, after the keys if there are any.
template <auto Run>
Prepared scan(const Request& request) {
  const Type* type = request.inputs.back().type;
  const Totals totals(request, *type);
  return {like_first_input(request, {&type, 1}),
          [=, start = request.value("start", *type)](Arguments outputs, Arguments arguments) {
            (totals.*Run)(outputs, arguments, pointer_to(start));
          }};
}

Prepared segments(const Request& request) {
  const Type* type = request.inputs[0].type;
  return {like_first_input(request, {&type, 1}),
          [totals = Totals(request, *type), start = request.value("start", *type)](
              Arguments outputs, Arguments given) {
            std::vector arguments(given.begin(), given.end());
            const Segmentation segments = take_segments(arguments);
            totals.run_on_segments(outputs, arguments, segments, pointer_to(start));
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
           .construct = scan<&Totals::run>},
          {.name = "scan.rows",
           .help = "Begins the totals anew with each row.",
           .form = fold_form,
           .inputs = {{.name = "matrix", .least_rank = 2, .most_rank = 2}},
           .options = options,
           .construct = scan<&Totals::run_on_rows>},
          {.name = "scan.segments",
           .help = "Begins the totals anew with each segment.",
           .form = fold_form,
           .inputs = {{.name = "x", .least_rank = 1, .most_rank = 1}, offsets_input},
           .options = options,
           .construct = segments},
          {.name = "scan.by_key",
           .help = "Begins the totals anew with each run of equal neighbouring keys.",
           .form = fold_form,
           .inputs = {{"keys", Input::Elements::any}, {"values"}},
           .options = options,
           .construct = scan<&Totals::run_by_key>}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
