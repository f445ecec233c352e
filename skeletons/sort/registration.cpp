#include <algorithm>

#include <ossicle/detail/registry.hpp>
#include <ossicle/segments.hpp>
#include <ossicle/sort.hpp>

#include "support/text.hpp"
#include "support/types.hpp"

namespace ossicle::detail::registry {
namespace {

struct Order : Opened<Sorting> {
  using Opened::Opened;
  using Sorting::run_join;
  using Sorting::run_merge;
  using Sorting::run_on_rows;
  using Sorting::run_on_segments;
  using Sorting::run_search;
  using Sorting::run_top;
};

Order order_for(const Request& request) {
  const Type& key = *request.inputs[0].type;
  if (!request.function && (key.kind != Type::Kind::number || is_half(key))) {
    throw MissingFunction(text('`', key.name, "` has no order of its own"));
  }
  const SortOptions options{request.has("descending")};
  return request.function ? Order(request.function->source, key, options) : Order(key, options);
}

/// The second half of the inputs must have the types of the first.
Order order_for_pair(const Request& request) {
  const std::size_t half = request.inputs.size() / 2;
  for (std::size_t k = 0; k < half; ++k) {
    const Operand &first = request.inputs[k], &second = request.inputs[half + k];
    if (!mismatch(*first.type, *second.type)) continue;
    throw ArgumentError(text(second.name, " has `", second.type->name, "` elements, but ",
                             first.name, " has `", first.type->name, '`'));
  }
  return order_for(request);
}

/// A Vector with the type of each of the first inputs.
std::vector<Result> vectors(const Request& request, std::size_t count) {
  std::vector<Result> results;
  for (const Operand& input : std::span(request.inputs).first(count))
    results.push_back({input.type, 1});
  return results;
}

Prepared sort(const Request& request) {
  std::vector<const Type*> types(request.inputs.size());
  std::ranges::transform(request.inputs, types.begin(), &Operand::type);
  return {like_first_input(request, types), running(order_for(request))};
}

Prepared top(const Request& request) {
  return {vectors(request, request.inputs.size()),
          [order = order_for(request), k = *request.count("first")](
              Arguments outputs, Arguments arguments) { order.run_top(outputs, arguments, k); }};
}

Prepared rows(const Request& request) {
  return {
      {{request.inputs[0].type, 2}},
      [order = order_for(request), k = request.count("first")](
          Arguments outputs, Arguments arguments) { order.run_on_rows(outputs, arguments, k); }};
}

Prepared segments(const Request& request) {
  return {vectors(request, 1), [order = order_for(request)](Arguments outputs, Arguments given) {
            std::vector arguments(given.begin(), given.end());
            const Segmentation segments = take_segments(arguments);
            order.run_on_segments(outputs, arguments, segments);
          }};
}

template <Bound Side>
Prepared search(const Request& request) {
  return {{{&type_of<Index>(), request.inputs[1].rank, 1}},
          [order = order_for_pair(request)](Arguments outputs, Arguments arguments) {
            order.run_search(outputs, arguments, Side);
          }};
}

template <Merging Kept>
Prepared merge(const Request& request) {
  return {vectors(request, request.inputs.size() / 2),
          [order = order_for_pair(request)](Arguments outputs, Arguments arguments) {
            order.run_merge(outputs, arguments, Kept);
          }};
}

Prepared join(const Request& request) {
  return {std::vector<Result>(2, {&type_of<Index>(), 1}),
          std::bind_front(&Order::run_join, order_for_pair(request))};
}

std::vector<Operation> describe() {
  using enum Input::Elements;
  const auto operation = [](std::string_view name, std::string_view help, std::vector<Input> inputs,
                            Prepared (*construct)(const Request&), bool takes_first = false) {
    Operation made{.name = name,
                   .help = help,
                   .form = {.spelling = "bool f(T a, T b)",
                            .parameters = 2,
                            .gives = Form::Gives::truth,
                            .alike = true,
                            .optional = true},
                   .inputs = std::move(inputs),
                   .options = {{"descending", Option::Kind::flag, "the largest first"}},
                   .construct = construct};
    if (takes_first) {
      made.options.push_back({.name = "first",
                              .kind = Option::Kind::count,
                              .help = "how many to keep",
                              .required = true,
                              .typical = 16});
    }
    return made;
  };
  const auto list = [](std::string_view name, Input::Elements elements = function) {
    return Input{name, elements, Input::Extents::own, 1, 1};
  };
  const std::vector<Input> keyed{{"keys"}, {"values", any}},
      matrix{{.name = "matrix", .least_rank = 2, .most_rank = 2}};
  const std::vector pair{list("a"), list("b")},
      searched{list("sorted"), {"queries", function, Input::Extents::own}};
  return {
      operation("sort", "Sorts, stably. A function says whether a comes before b.", {{"x"}}, sort),
      operation("sort.by_key", "Sorts the keys, and moves the values with them.", keyed, sort),
      operation("sort.rows", "Sorts each row.", matrix, rows),
      operation("sort.segments", "Sorts each segment.", {list("x"), offsets_input}, segments),
      operation("top", "Gives the first elements of the sort.", {{"x"}}, top, true),
      operation("top.by_key", "Gives the first keys of the sort, and their values.", keyed, top,
                true),
      operation("top.rows", "Gives the first elements of each sorted row.", matrix, rows, true),
      operation("lower_bound", "Counts the sorted elements that come before each query.", searched,
                search<Bound::lower>),
      operation("upper_bound", "Counts those that come before each query or equal it.", searched,
                search<Bound::upper>),
      operation("merge", "Merges two sorted lists.", pair, merge<Merging::all>),
      operation("merge.by_key", "Merges two sorted lists of keys, with their values.",
                {list("keys_a"), list("values_a", any), list("keys_b"), list("values_b", any)},
                merge<Merging::all>),
      operation("set_union", "Gives what is in either of two sorted lists.", pair,
                merge<Merging::set_union>),
      operation("set_intersection", "Gives what is in both.", pair,
                merge<Merging::set_intersection>),
      operation("set_difference", "Gives what is only in the first.", pair,
                merge<Merging::set_difference>),
      operation("set_symmetric_difference", "Gives what is only in one.", pair,
                merge<Merging::set_symmetric_difference>),
      operation("join", "Gives the positions in two sorted lists of all equal pairs.", pair, join)};
}

const Registration registration{describe};

}  // namespace
}  // namespace ossicle::detail::registry
