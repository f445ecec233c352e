#include "stencil/stepper.hpp"

#include "common/totals.hpp"
#include "ranks/exchange.hpp"
#include "runtime/trace.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Operand;
using graph::Pipeline;

// Halos make a kernel compute a fused element up to about three times.
constexpr std::size_t most_fused_cost = 32;

/// Whether any device of any rank may stand in for another, to compute a cell of its halo.
bool is_alike_on_all_ranks(const graph::Call& call) {
  const bool alike = graph::is_alike_on(call, call.partition);
  if (call.ranks == nullptr) return alike;
  const auto has_parts = [](const graph::Extra& extra) { return extra.parts.has_value(); };
  const std::uint64_t own = alike && std::ranges::none_of(call.extras, has_parts)
                                ? call.function->on(call.first_device()).digest.low
                                : 0;
  const std::vector<std::uint64_t> all = graph::numbers_from_each(call, {&own, 1}).all;
  return own != 0 && std::ranges::count(all, own) == std::ssize(all);
}

}  // namespace

const char* why_not_in_halos(const graph::Call& call, Border border,
                             std::span<graph::Node* const> nodes) {
  if (call.ranks != nullptr) return " has halos on other ranks in ";
  const runtime::Device& first = call.first_device();
  for (const storage::Part& part : call.partition) {
    if (&part.device->hardware() != &first.hardware())
      return " might round differently in the halos of ";
    if (border == Border::wrap && part.device != &first) {
      return " would have to wrap around several devices for ";
    }
  }
  for (const graph::Node* node : nodes) {
    if (!graph::is_alike_on(node->call, call.partition)) return " differs between the devices of ";
  }
  return nullptr;
}

Stepper::Stepper(const graph::Call& call, const Windows& windows, bool iterating)
    : call_(call),
      window_(windows.resolve(*call.function)),
      fills_(windows.fills(*call.function)),
      glue_(windows.glue()),
      iterating_(iterating),
      layouts_(call.devices->size()) {
  choose_layouts(iterating && is_alike_on_all_ranks(call));
  if (iterating) {
    // The devices go in step, so one that cannot do several steps a pass decides for all.
    const std::uint64_t own = most_steps_;
    most_steps_ = std::ranges::min(graph::numbers_from_each(call, {&own, 1}).all);
    if (most_steps_ == 1) choose_layouts(false);
  }
}

void Stepper::choose_layouts(bool many_steps) {
  for (const storage::Part& part : call_.partition) {
    const StencilLayout layout = stencil_layout(call_, window_, *part.device, many_steps);
    layouts_[part.device->index()] = layout;
    most_steps_ = std::min(most_steps_, layout.steps);
  }
}

void Stepper::connect(std::size_t fields, std::size_t passes) {
  if (call_.ranks == nullptr) return;
  const SmallVector<Piece> pieces = split_parts(call_, window_, most_steps_);
  halos_.emplace(call_, std::span(pieces.data(), pieces.size()), fields, passes);
  if (passes == 0) halos_.reset();
}

graph::Loads Stepper::loads() const {
  const auto needs_stored = [&](const storage::Part& part) {
    return layouts_[part.device->index()].needs_stored_inputs();
  };
  return std::ranges::any_of(call_.partition, needs_stored) ? graph::Loads::stored
                                                            : graph::Loads::again;
}

const char* Stepper::refuses(const graph::Producers& producers) const {
  if (const char* reason = why_not_in_halos(call_, window_.border, producers.nodes)) return reason;
  return producers.nodes[0]->computed_before || producers.cost > most_fused_cost
             ? " is worth storing before "
             : nullptr;
}

bool Stepper::takes_folds(const graph::FoldDemands& demands) const {
  const bool is_stored = std::ranges::none_of(
      call_.inputs, [](const Operand& input) { return input.value->producer != nullptr; });
  return std::ranges::all_of(call_.partition, [&](const storage::Part& part) {
    return skeletons::takes_folds(layouts_[part.device->index()], call_, *part.device, is_stored,
                                  demands);
  });
}

void Stepper::pass(std::span<const Operand> inputs, const Pipeline& load, const Pipeline& store,
                   std::size_t steps) {
  const StencilPass pass{call_, window_, fills_, glue_, store, steps};
  SmallVector<Piece> pieces = split_parts(call_, window_, steps);
  if (!store.folds.empty())
    std::ranges::sort(pieces, {}, [](const Piece& piece) { return piece.slabs.begin; });
  seams_.clear();
  const auto run = [&](bool edges, bool interiors) {
    graph::Launches launches;
    for (const Piece& piece : pieces) {
      if (piece.is_edge ? edges : interiors) add(launches, pass, piece, inputs, load);
    }
    run_with_folds(launches, store);
  };

  if (halos_) {
    // Other ranks' slabs arrive while the interiors are computed.
    halos_->load(inputs);
    run(false, true);
    halos_->deliver();
    run(true, false);
  } else if (iterating_ && pieces.size() > call_.partition.size()) {
    // The edges go first, so that they can travel to the neighbours while the interiors are
    // computed.
    for (const Piece& piece : pieces) {
      if (piece.is_edge) prefetch_halos(piece, inputs);
    }
    run(true, false);
    for (const storage::Part& part : call_.partition) runtime::branch_off(*part.device);
    run(false, true);
  } else {
    run(true, true);
  }
  seams_.clear();
}

void Stepper::pass(const Piece& piece, std::span<const Operand> inputs, const Pipeline& load,
                   const Pipeline& store, std::size_t steps) {
  graph::Launches launches;
  add(launches, {call_, window_, fills_, glue_, store, steps}, piece, inputs, load);
  launches.run();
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
  const runtime::trace::Cause cause("halo");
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
  const runtime::trace::Cause cause("halo");
  for (const Operand& input : inputs) {
    input.value->check();
    Operand& seam = seams_.emplace_back(input);
    seam.value = graph::Value::make(*input.type, all.end);
    std::size_t place = 0;
    for (const Range& range : {Range{read.begin, size}, Range{0, read.end - size}}) {
      const bool aside =
          iterating_ && !halos_ && !graph::is_streaming() && !range.overlaps(piece.part.range);
      seam.value->storage.receive(device, all, place, input.value->storage, range,
                                  aside ? runtime::Route::aside : runtime::Route::in_line);
      place += range.size();
    }
  }
  const Pipeline joined = Pipeline::loading(std::span(seams_).last(inputs.size()));
  add_stencil_launches(launches, pass, layout, piece, joined, all);
}

}  // namespace ossicle::skeletons
