// A view is a call that is always deferred, and that a kernel takes in as a leaf with an index map.

#include <ossicle/detail/viewing.hpp>

#include <map>

#include "common/each.hpp"
#include "common/on_host.hpp"
#include "launch/conveyor.hpp"
#include "ranks/exchange.hpp"
#include "schedule/compute.hpp"
#include "schedule/spread.hpp"
#include "schedule/submit.hpp"
#include "value/spans.hpp"

namespace ossicle::skeletons {
namespace {

using graph::IndexMap;
using graph::Value;

const std::shared_ptr<const graph::Function>& operation(const char* name) {
  static auto* const known = new std::map<std::string_view, std::shared_ptr<const graph::Function>>;
  auto& function = (*known)[name];
  if (!function) function = std::make_shared<const graph::Function>(name);
  return function;
}

class ViewNode final : public EachNode {
 public:
  ViewNode(graph::Call&& bound, IndexMap map) : EachNode(std::move(bound)), map_(std::move(map)) {}

  const IndexMap* index_map() const override { return &map_; }

  void run(graph::Group& group) override {
    if (graph::chunking() != graph::Chunking::on_host) return EachNode::run(group);
    rearrange_on_host(*group.load.sinks[0].value, call.shape.size(), *call.extras[0].value, map_);
  }

 private:
  IndexMap map_;
};

/// Makes the call's last input its extra argument, with the elements that this rank's part shows.
void take_source(graph::Call& call, const IndexMap& map) {
  static const auto* const table = new graph::Parameter();
  graph::Operand source = std::move(call.inputs.back());
  call.inputs.pop_back();
  const graph::Shape& shape = call.shape;
  const bool keeps_slabs =
      source.shape == graph::Shape{.columns = shape.slabs()} &&
      map == graph::simplified({0, {{shape.slabs(), 1}, {shape.slab_size(), 0}}});
  if (source.value->is_spread() && !keeps_slabs) {
    call.ranks->note(map.offset);
    for (const IndexMap::Axis& axis : map.axes) call.ranks->note(axis.stride);
    call.ranks->will_talk();
    graph::compute(*source.value);
    const std::size_t size = source.shape.size();
    source.value = graph::fetched(call.ranks, *source.type, size,
                                  graph::reach_of(map, call.share_of(shape)->own),
                                  {source.value.get(), source.value->held(size)});
  }
  graph::Extra& extra = call.extras.emplace_back();
  extra.kind = graph::Extra::Kind::container;
  extra.parameter = table;
  extra.value = std::move(source.value);
  extra.type = source.type;
  extra.shape = source.shape;
}

/// Writes its input to some columns of its result, which keeps the others.
class BlockNode final : public graph::Node {
 public:
  BlockNode(graph::Call&& bound, Value& old, IndexMap map)
      : Node(std::move(bound), {.runs_at_once = "keeps its target's other elements"}),
        old_(old),
        map_(std::move(map)) {}

  graph::Splitting splitting() const override { return {graph::Splitting::Unit::slab}; }

  void run(graph::Group& group) override {
    Value& result = *group.results[0];
    graph::carry_over(call, old_, result, *result_types[0]);
    graph::Pipeline hook = group.load;
    hook.sinks.push_back({hook.results[0].from, &result, &map_});
    hook.results.clear();
    run_each(call, hook, call.partition);
  }

 private:
  Value& old_;
  IndexMap map_;
};

}  // namespace
}  // namespace ossicle::skeletons

namespace ossicle::detail {

Array Viewing::elements() const {
  const Shape own = shape();
  Array result(source_->type(), own.size() == 0 ? own : Shape::empty(own.rank));
  if (own.size() == 0) return result;
  graph::together(graph::Talks::if_needed, [&] {
    const runtime::Lock lock;
    IndexMap map = graph::simplified(map_);
    if (source_->is_slice()) map.offset += ArrayAccess::first_in_whole(*source_, false);
    const Array* source = &ArrayAccess::whole(*source_);

    // The host may change these at any time, so the view shows a copy of the slabs that it needs.
    std::optional<Array> copy;
    if (const graph::Value& value = *ArrayAccess::value(*source); value.loan || is_open(value)) {
      const std::size_t slab = source->shape().slab_size();
      const Range reach = graph::reach_of(map, {0, own.size()});
      const std::size_t first = value.is_spread() ? 0 : reach.begin / slab;
      const Array slabs = source->slice(first, divide_up(reach.end, slab) - first, true);
      source = &copy.emplace(value.is_spread() ? *source : slabs);
      map.offset -= first * slab;
    }

    const std::array outputs{writing(result, true)};
    const std::array inputs{Argument{.kind = Argument::Kind::indices,
                                     .type = &type_of<Index>(),
                                     .shape = &own,
                                     .placement = &source->placement()},
                            reading(*source, !source_->is_slice())};
    graph::Call call =
        graph::bind(skeletons::operation(name_), outputs, inputs, 2, 0, {.any_shapes = true});
    skeletons::take_source(call, map);
    graph::submit(graph::make_recycled<skeletons::ViewNode>(std::move(call), std::move(map)),
                  outputs);
  });
  return result;
}

void Viewing::assign(const Array& elements) const {
  if (elements.shape().size() == 0) return;
  graph::together(graph::Talks::if_needed, [&] {
    const runtime::Lock lock;
    const std::size_t width = source_->shape().columns;
    Array rows = source_->slice(map_.offset / width, elements.shape().rows, false);
    const std::array outputs{writing(rows)};
    graph::Call call =
        graph::bind(skeletons::operation(name_), outputs, std::array{reading(elements, true)}, 1, 0,
                    {.result_shape = rows.shape()});
    graph::Value& old = *ArrayAccess::value(rows);
    graph::compute(old);
    if (old.loan) old.take_loan();
    graph::submit(graph::make_recycled<skeletons::BlockNode>(
                      std::move(call), old, graph::simplified({map_.offset % width, map_.axes})),
                  outputs);
  });
}

}  // namespace ossicle::detail
