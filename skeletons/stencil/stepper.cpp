#include "stencil/stepper.hpp"

#include "graph/fusion.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Operand;
using graph::Pipeline;

// Halos make a kernel compute a fused element up to about three times.
constexpr std::size_t most_fused_cost = 32;

/// Whether any device may stand in for another, to compute a cell of its halo.
bool is_alike_everywhere(const graph::Call& call) {
  return std::ranges::all_of(call.partition, [&](const storage::Part& part) {
    const runtime::Device& first = *call.partition[0].device;
    return part.device == &first ||
           (call.function->on(*part.device).digest == call.function->on(first).digest &&
            std::ranges::none_of(call.extras,
                                 [](const graph::Extra& e) { return e.parts.has_value(); }));
  });
}

/// Completes "the producer ... the consumer", or is null.
const char* reason_to_store(const graph::Value& input) {
  std::size_t cost = 0;
  for (const graph::Call* call : graph::deferred_calls(input)) {
    if (!is_alike_everywhere(*call)) return " differs between the devices of ";
    cost += call->function->common().effects.cost;
  }
  return input.recipe->computed_before || cost > most_fused_cost ? " is worth storing before "
                                                                 : nullptr;
}

}  // namespace

Stepper::Stepper(const graph::Call& call, const Windows& windows, bool iterating)
    : call_(call),
      window_(windows.resolve(*call.function)),
      fills_(windows.fills(*call.function)),
      glue_(windows.glue()),
      iterating_(iterating),
      layouts_(call.devices->size()) {
  const auto choose = [&](bool many_steps) {
    for (const storage::Part& part : call.partition) {
      const StencilLayout layout = stencil_layout(call, window_, *part.device, many_steps);
      layouts_[part.device->index()] = layout;
      most_steps_ = std::min(most_steps_, layout.steps);
    }
  };
  choose(iterating && is_alike_everywhere(call));
  // The devices go in step, so one that cannot do several steps a pass decides for all.
  if (iterating && most_steps_ == 1) choose(false);
  store_inputs();
}

void Stepper::store_inputs() const {
  const runtime::Device& first = *call_.partition[0].device;
  const char* reason = iterating_ ? " is iterated on by " : nullptr;
  for (const storage::Part& part : call_.partition) {
    if (layouts_[part.device->index()].kind == StencilLayout::Kind::items) {
      reason = " would be computed at every read of ";
    } else if (&part.device->hardware() != &first.hardware()) {
      reason = " might round differently in the halos of ";
    } else if (window_.border == Border::wrap && part.device != &first) {
      reason = " would have to wrap around several devices for ";
    }
  }
  for (const Operand& input : call_.inputs) {
    if (!input.value->recipe) continue;
    if (const char* why = reason != nullptr ? reason : reason_to_store(*input.value)) {
      graph::store(*input.value, why, call_);
    }
  }
}

void Stepper::pass(std::span<const Operand> inputs, std::span<graph::Value* const> outputs,
                   std::size_t steps) {
  const StencilPass pass{call_, window_, fills_, glue_, outputs, steps};
  const Pipeline pipeline(call_, inputs, graph::Keep::nothing);
  const SmallVector<Piece> pieces = split_parts(call_, window_, steps);
  const bool overlaps = iterating_ && pieces.size() > call_.partition.size();

  // The edges go first, so that they can travel to the neighbours while the interiors are computed.
  graph::Launches edges;
  graph::Launches rest;
  for (const Piece& piece : pieces) {
    if (overlaps && piece.is_edge) prefetch_halos(piece, inputs);
    add(overlaps && piece.is_edge ? edges : rest, pass, piece, inputs, pipeline);
  }
  if (overlaps) {
    edges.run();
    for (const storage::Part& part : call_.partition) runtime::branch_off(*part.device);
  }
  rest.run();
  pipeline.commit();
  seams_.clear();
}

Range Stepper::elements(Range slabs) const {
  return {slabs.begin * call_.shape.slab_size(), slabs.end * call_.shape.slab_size()};
}

void Stepper::prefetch_halos(const Piece& piece, std::span<const Operand> inputs) const {
  if (piece.reads.end > call_.shape.slabs()) return;
  const Range read = elements(piece.reads);
  storage::RangeSet halos(read);
  halos.remove(piece.part.range);
  for (const Operand& input : inputs) {
    for (const Range& halo : halos) input.value->storage.prefetch(*piece.part.device, halo, read);
  }
}

void Stepper::add(graph::Launches& launches, const StencilPass& pass, const Piece& piece,
                  std::span<const Operand> inputs, const Pipeline& pipeline) {
  runtime::Device& device = *piece.part.device;
  const StencilLayout& layout = layouts_[device.index()];
  const Range read = elements(piece.reads);
  const std::size_t size = call_.shape.size();
  if (read.end <= size) return add_stencil_launches(launches, pass, layout, piece, pipeline, read);

  const Range all{0, read.size()};
  for (const Operand& input : inputs) {
    input.value->check();
    Operand& seam = seams_.emplace_back(input);
    seam.value = graph::Value::make(*input.type, all.end);
    std::size_t place = 0;
    for (const Range& range : {Range{read.begin, size}, Range{0, read.end - size}}) {
      const bool aside = iterating_ && !range.overlaps(piece.part.range);
      seam.value->storage.receive(device, all, place, input.value->storage, range,
                                  aside ? runtime::Route::aside : runtime::Route::in_line);
      place += range.size();
    }
  }
  const Pipeline joined(call_, std::span(seams_).last(inputs.size()), graph::Keep::nothing);
  add_stencil_launches(launches, pass, layout, piece, joined, all);
}

}  // namespace ossicle::skeletons
