#include "common/own_calls.hpp"

#include <bit>
#include <map>
#include <numeric>

#include <ossicle/detail/registry.hpp>
#include <ossicle/detail/viewing.hpp>
#include <ossicle/reduce.hpp>
#include <ossicle/sort.hpp>

#include "common/each.hpp"
#include "function/faults.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
using detail::type_of;

void apply(const std::shared_ptr<const graph::Function>& function, Arguments outputs,
           Arguments arguments) {
  graph::together(graph::Talks::if_needed, [&] {
    graph::Call call = graph::bind(function, outputs, arguments,
                                   function->signature().inputs.size(), 0, {.takes_unsized = true});
    graph::submit(graph::make_recycled<EachNode>(std::move(call)), outputs);
  });
}

const Type& unsigned_of(std::size_t bytes) {
  const std::array types{&type_of<std::uint8_t>(), &type_of<std::uint16_t>(),
                         &type_of<std::uint32_t>(), &type_of<std::uint64_t>()};
  return *types[std::countr_zero(bytes)];
}

const Type& unsigned_for(std::size_t largest, bool tiny) {
  return unsigned_of(
      std::bit_ceil(std::max<std::size_t>(divide_up(std::bit_width(largest), 8), tiny ? 1 : 4)));
}

const StandIn& StandIn::of(const Type& type, bool wide) {
  const std::size_t alignment =
      wide ? std::max(type.alignment, std::gcd(type.size, std::size_t{16})) : type.alignment;
  static auto* const known = new std::map<std::pair<std::size_t, std::size_t>, StandIn>;
  const auto [found, is_new] = known->try_emplace({type.size, alignment});
  if (is_new) {
    const std::size_t word = std::min<std::size_t>(alignment, 16);
    found->second = {{Type::Kind::opaque, {}, 1, type.size, alignment, "Element", {}},
                     text("typedef struct { ", word == 16 ? "uint4" : unsigned_of(word).name,
                          " words[", type.size / word, "]; } Element; ")};
  }
  return found->second;
}

const std::shared_ptr<const graph::Function>& own_function(const char* operation,
                                                           const std::string& text,
                                                           const detail::Signature& signature,
                                                           bool checked) {
  using Key = std::tuple<std::string_view, std::string, const Type*>;
  static auto* const known = new std::map<Key, std::shared_ptr<const graph::Function>>;
  auto& function =
      (*known)[{operation, text, signature.results.empty() ? nullptr : signature.results[0]}];
  if (!function) {
    Source source = graph::own_source + text;
    function = std::make_shared<graph::Function>(operation, checked ? source : source.unchecked(),
                                                 signature);
  }
  return function;
}

Array own_map(const char* operation, const Type& result, const std::string& text,
              std::initializer_list<Argument> inputs, std::initializer_list<Argument> extras) {
  detail::Signature signature{{&result}, false, {}};
  for (const Argument& input : inputs) signature.inputs.push_back(input.type);
  const Argument& first = *inputs.begin();
  Array made(result,
             graph::Shape::empty(first.array != nullptr ? first.array->rank() : first.shape->rank));
  apply(own_function(operation, text, signature), std::array{detail::writing(made, true)},
        all_of(followed_by(inputs, {extras.begin(), extras.size()})));
  return made;
}

void own_total(const char* text, const Argument& input, void* total) {
  using Fold = detail::registry::Opened<detail::Reduction>;
  static auto* const known = new std::map<std::string_view, Fold>;
  auto found = known->find(text);
  if (found == known->end()) {
    found = known
                ->try_emplace(text, Source(text), *input.type, nullptr,
                              ReduceOptions{.commutative = true})
                .first;
  }
  found->second.run({&input, 1}).get(0, total);
}

void sort_pairs(Arguments outputs, const Argument& keys, const Argument& values) {
  static auto* const known = new std::map<const Type*, detail::registry::Opened<detail::Sorting>>;
  known->try_emplace(keys.type, *keys.type, SortOptions{})
      .first->second.run(outputs, std::array{keys, values});
}

void sort_pairs_by_top(Arguments outputs, const Argument& keys, const Argument& values,
                       std::size_t shift) {
  const std::string source =
      text("uint top(", keys.type->name, " key) { return (uint)key >> ", shift, "; }");
  detail::registry::Opened<detail::Sorting>(
      own_function("Sort", source, {{&unsigned_of(4)}, false, {keys.type}}))
      .run(outputs, std::array{keys, values});
}

void copy_into(const char* operation, const Argument& output, const Argument& input) {
  const StandIn& element = StandIn::of(*input.type);
  apply(own_function(operation, element.declaration + "Element copy(Element e) { return e; }",
                     {{&element.type}, false, {&element.type}}),
        {&output, 1}, {&input, 1});
}

void inherit(Arguments outputs, const Distribution& distribution) {
  for (const Argument& output : outputs) detail::ArrayAccess::inherit(*output.target, distribution);
}

Argument Intermediates::indices(const graph::Shape& shape) {
  static const auto* const anywhere = new detail::Placement;
  return {.kind = Argument::Kind::indices,
          .type = shape.rank == 1 ? &type_of<Index>() : &type_of<IndexPoint>(),
          .shape = &shapes_.emplace_back(shape),
          .placement = anywhere};
}

Argument Intermediates::positions(const graph::Shape& shape, const Type& type) {
  const char* rest = shape.rank == 1 ? " position(Index i, Index rows, Index columns) { return i; }"
                                     : " position(IndexPoint p, Index rows, Index columns) { "
                                       "return (p.z * rows + p.y) * columns + p.x; }";
  return last_use(own_map("indices", type, type.name + rest, {indices(shape)},
                          {detail::argument(shape.rows), detail::argument(shape.columns)}));
}

Argument Intermediates::container(const Argument& input) {
  if (input.array != nullptr) return input;
  const std::string& name = input.type->name;
  return detail::reading(keep(own_map(
      "indices", *input.type, text(name, " position(", name, " p) { return p; }"), {input})));
}

Argument Intermediates::flat(const Argument& input) {
  if (input.shape->rank == 1) return container(input);
  const Argument elements = container(input);
  return last_use(
      detail::Viewing(*elements.array, true).mapped({0, {{input.shape->size(), 1}}}).elements());
}

Array& Intermediates::copy_of(const Argument& container) {
  const Argument copy = result(*container.type, container.shape->rank);
  copy_into("copy", copy, detail::reading(*container.array));
  const auto& [distribution, chosen] = *container.placement;
  if (chosen) copy.target->distribute(distribution);
  return *copy.target;
}

Argument Intermediates::unchanging(const Argument& input, Arguments extras) {
  return std::ranges::any_of(extras, &Argument::target) ? detail::reading(copy_of(container(input)))
                                                        : container(input);
}

SmallVector<Argument, 8> Intermediates::rehearsed(Arguments extras) {
  SmallVector<Argument, 8> all(extras.begin(), extras.end());
  for (Argument& extra : all) {
    if (extra.target == nullptr) continue;
    const std::string_view name = extra.name;
    extra = detail::writing(copy_of(extra));
    extra.name = name;
  }
  return all;
}

SmallVector<Argument, 8> followed_by(std::initializer_list<Argument> inputs, Arguments extras) {
  SmallVector<Argument, 8> all(inputs.begin(), inputs.end());
  all.insert(all.end(), extras.begin(), extras.end());
  return all;
}

}  // namespace ossicle::skeletons
