#include <ossicle/detail/registry.hpp>
#include <ossicle/reduce.hpp>
#include <ossicle/segments.hpp>

namespace ossicle::detail::registry {
namespace {

struct Fold : Opened<Reduction> {
  Fold(const Request& request, const Type& type)
      : Opened(request.function->source, type, pointer_to(request.value("start", type)),
               ReduceOptions{.associative = request.has("associative")}) {}
  using Reduction::run_by_index;
  using Reduction::run_by_key;
  using Reduction::run_on;
  using Reduction::run_on_segments;
};

Prepared whole(const Request& request) {
  const Type* type = request.inputs[0].type;
  return {{{type, 0}}, [fold = Fold(request, *type)](Arguments outputs, Arguments arguments) {
            *outputs[0].target = fold.run(arguments);
          }};
}

template <Lines Each>
Prepared lines(const Request& request) {
  const Type* type = request.inputs[0].type;
  return {{{type, 1}}, [fold = Fold(request, *type)](Arguments outputs, Arguments arguments) {
            fold.run_on(Each, outputs, arguments);
          }};
}

Prepared by_key(const Request& request) {
  const Type* type = request.inputs[1].type;
  return {{{request.inputs[0].type, 1}, {type, 1}},
          std::bind_front(&Fold::run_by_key, Fold(request, *type))};
}

Prepared segments(const Request& request) {
  const Type* type = request.inputs[0].type;
  return {{{type, 1}}, [fold = Fold(request, *type)](Arguments outputs, Arguments given) {
            std::vector arguments(given.begin(), given.end());
            const Segmentation segments = take_segments(arguments);
            fold.run_on_segments(outputs, arguments, segments);
          }};
}

Prepared by_index(const Request& request) {
  const Type* type = request.inputs[1].type;
  return {{{type, 1}},
          [fold = Fold(request, *type), count = *request.count("bins")](Arguments outputs,
                                                                        Arguments arguments) {
            fold.run_by_index(outputs, arguments, count);
          }};
}

std::vector<Operation> describe() {
  const std::vector options{start_option(), associative_option()};
  const Input matrix{.name = "matrix", .least_rank = 2, .most_rank = 2};
  return {
      {.name = "reduce",
       .help = "Folds all elements with an associative function.",
       .form = fold_form,
       .inputs = {{"x"}},
       .options = options,
       .construct = whole},
      {.name = "reduce.rows",
       .help = "Gives one total for each row.",
       .form = fold_form,
       .inputs = {matrix},
       .options = options,
       .construct = lines<Lines::rows>},
      {.name = "reduce.columns",
       .help = "Gives one total for each column.",
       .form = fold_form,
       .inputs = {matrix},
       .options = options,
       .construct = lines<Lines::columns>},
      {.name = "reduce.by_key",
       .help = "Gives the key and the total of each run of equal neighbouring keys.",
       .form = fold_form,
       .inputs = {{"keys", Input::Elements::any}, {"values"}},
       .options = options,
       .construct = by_key},
      {.name = "reduce.segments",
       .help =
           "Gives one total for each segment. Segment k is from offsets[k] up to offsets[k + 1].",
       .form = fold_form,
       .inputs = {{.name = "x", .least_rank = 1, .most_rank = 1}, offsets_input},
       .options = options,
       .construct = segments},
      {.name = "reduce.by_index",
       .help = "Gives one total for each bin, of the values that have its index.",
       .form = fold_form,
       .inputs = {{"indices", Input::Elements::integers}, {"values"}},
       .options = {bins_option(), start_option(), associative_option()},
       .construct = by_index}};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
