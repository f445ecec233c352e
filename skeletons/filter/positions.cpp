// `find` and `by_key`. The predicate runs as a Map, whose verdicts turn into positions.

#include <ossicle/filter.hpp>
#include <ossicle/rearrange.hpp>

#include "common/checks.hpp"
#include "common/own_calls.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

/// For each element its position if it passes, and otherwise the largest of the type.
Argument passing(skeletons::Intermediates& made,
                 const std::shared_ptr<const graph::Function>& predicate, Arguments arguments,
                 const Type& position) {
  graph::fit_views(arguments.first(1));
  const Shape shape = *arguments[0].shape;
  const Argument verdicts = made.result(type_of<bool>(), shape.rank);
  skeletons::apply(predicate, {&verdicts, 1}, arguments);
  skeletons::refuse_work_items(*predicate);
  const std::string& name = position.name;
  return made.last_use(skeletons::own_map(
      "Filter", position,
      text(name, " position(bool passes, ", name, " i) { return passes ? i : ~(", name, ")0; }"),
      {reading(*verdicts.array, true), made.positions(shape, position)}));
}

}  // namespace

std::optional<Index> Selection::run_find(Arguments arguments) const {
  Index first = -1;
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    skeletons::Intermediates made;
    const Argument positions = passing(made, function(), arguments, type_of<std::uint64_t>());
    if (positions.shape->size() > 0)
      skeletons::own_total("ulong first(ulong a, ulong b) { return min(a, b); }", positions,
                           &first);
  });
  return first >= 0 ? std::optional(first) : std::nullopt;
}

void Selection::run_by_key(Arguments outputs, Arguments arguments) const {
  graph::together(graph::Talks::always, [&] {
    const runtime::Lock lock;
    const graph::Call call =
        graph::check_call(function(), outputs, arguments, 2, 0, {.late_results = true});
    skeletons::Intermediates made;
    const Type& position = skeletons::unsigned_for(call.shape.size());
    const std::array inputs{made.unchanging(arguments[0], arguments.subspan(2)),
                            made.unchanging(arguments[1], arguments.subspan(2))};
    // The keys are read again afterwards.
    const Argument positions = passing(made, function(),
                                       skeletons::all_of(skeletons::followed_by(
                                           {reading(*inputs[0].array)}, arguments.subspan(2))),
                                       position);
    static const auto* const narrow =
        new Selection("bool passes(uint i) { return i != UINT_MAX; }", type_of<std::uint32_t>());
    static const auto* const wide =
        new Selection("bool passes(ulong i) { return i != ULONG_MAX; }", type_of<std::uint64_t>());
    const Argument order = made.result(position);
    (position.size == sizeof(std::uint32_t) ? narrow : wide)->run({&order, 1}, {&positions, 1});

    // An `out` may be either input, so both are read before one is written.
    const bool are_new = outputs[0].temporary;
    const std::array kept{are_new ? outputs[0] : made.result(*inputs[0].type),
                          are_new ? outputs[1] : made.result(*inputs[1].type)};
    for (std::size_t k = 0; k < 2; ++k) {
      if (!are_new) graph::check_resizable(call, outputs[k], *order.shape);
      gather(kept[k], inputs[k], reading(*order.array));
    }
    for (std::size_t k = 0; !are_new && k < 2; ++k)
      skeletons::copy_into("Filter", outputs[k], reading(*kept[k].array, true));
    skeletons::inherit(outputs, call.distribution);
  });
}

}  // namespace ossicle::detail
