#include "stencil/chains.hpp"

#include "common/tiling.hpp"
#include "common/totals.hpp"
#include "embedded/folds_cl.hpp"
#include "embedded/lanes_cl.hpp"
#include "embedded/shuffle_cl.hpp"
#include "embedded/stencil_chain_cl.hpp"
#include "embedded/stencil_chain_spot_cl.hpp"
#include "embedded/stencil_common_cl.hpp"
#include "embedded/window_cl.hpp"
#include "function/fields.hpp"
#include "schedule/costs.hpp"
#include "stencil/launches.hpp"
#include "stencil/stepper.hpp"
#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Chain;
using graph::Node;
using graph::Pipeline;

constexpr graph::KernelFile chain_kernel{
    "osc_chain_stencils",
    {&embedded::window_cl, &embedded::shuffle_cl, &embedded::lanes_cl, &embedded::folds_cl,
     &embedded::stencil_common_cl, &embedded::stencil_chain_cl},
    {},
    {"columns", "rows", "planes", "first", "first_slab", "end_slab", "across", "down"},
    &embedded::stencil_chain_spot_cl};

std::string listed(const Axes& axes) { return text(axes[0], ", ", axes[1], ", ", axes[2]); }

/// Writes what stencil_chain.cl needs to know of a chain.
class GlueWriter {
 public:
  GlueWriter(const Chain& chain, const ChainTile& tile) : chain_(chain), tile_(tile) {}

  const std::string* glue() const {
    std::string code, kept = "#define OSC_EACH_KEPT(X)", results = "#define OSC_EACH_RESULT(X)";
    for (std::size_t k = 0; k < chain_.slots.size(); ++k) {
      const Chain::Slot& slot = chain_.slots[k];
      (slot.is_in_memory ? kept : results) += text(" X(", k, ", ", slot.first, ')');
      code += text("#define OSC_SLOT", k, "(k) ", slot.is_in_memory ? "OSC_KEPT(" : "OSC_RESULT(",
                   k, ", ", slot.first, ", k)\n");
    }
    std::string levels = "#define OSC_EACH_LEVEL(X)";
    for (std::size_t level = 0; level < tile_.levels.size(); ++level) {
      const auto& [margin, box, block] = tile_.levels[level];
      levels += text(" X(", level, ", ", listed(margin.before), ", ", listed(box), ", ", block[1],
                     ", ", block[0], ')');
      code += text("#define OSC_APPLY", level, "(k)", applications(level), "\n#define OSC_BORDERS",
                   level, borders(level), '\n');
    }
    return graph::intern(text(code, kept, '\n', results, '\n', levels, "\n#define OSC_LAST_LEVEL ",
                              chain_.last_level, '\n'));
  }

 private:
  static bool is_window(const Chain::Joint& joint, std::size_t input) {
    return joint.node->call.function->common().parameters[input].kind ==
           graph::Parameter::Kind::window;
  }

  /// The joints of the level before, for the kth cell of a pack.
  std::string applications(std::size_t level) const {
    std::string code;
    for (std::size_t j = 0, siblings = 0; j < chain_.joints.size(); ++j) {
      const Chain::Joint& joint = chain_.joints[j];
      if (joint.level + 1 != level) continue;
      const Window& window = window_of(*joint.node);
      std::string frame = text(window.checked);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        frame += text(", ", window.reach.before[axis], ", ", window.reach.after[axis]);
      }
      std::vector<std::string> arguments;
      for (const std::uint16_t slot : joint.inputs) {
        const std::string cell = text("OSC_APART(OSC_SLOT", slot, "(k), ", siblings, ')');
        arguments.push_back(is_window(joint, arguments.size())
                                ? text("OSC_WINDOW(osc_joint", j, "_parameter", arguments.size(),
                                       ", ", cell, ", k, ", joint.level, ", ", frame, ')')
                                : '*' + cell);
      }
      ++siblings;
      code += text(" { const osc_joint", j, "_result result = osc_joint", j, '(',
                   join(arguments, ", "), ");");
      const graph::Function& function = *joint.node->call.function;
      for (std::size_t k = 0; k < joint.outputs.size(); ++k) {
        code += text(
            " OSC_SLOT", joint.outputs[k], "(k) = result",
            function.signature().tuple ? '.' + function.common().result.type.members[k].name : "",
            ';');
      }
      code += " }";
    }
    return code;
  }

  /// For each slot that a window of this level looks into.
  std::string borders(std::size_t level) const {
    std::string code;
    SmallVector<std::uint16_t> done;
    for (std::size_t j = 0; j < chain_.joints.size(); ++j) {
      const Chain::Joint& joint = chain_.joints[j];
      const Window& window = window_of(*joint.node);
      for (std::size_t k = 0; joint.level == level && k < joint.inputs.size(); ++k) {
        const std::uint16_t slot = joint.inputs[k];
        if (!is_window(joint, k) || std::ranges::count(done, slot) > 0) continue;
        done.push_back(slot);
        code += text(" OSC_RENEW_BORDER(", slot, ", ", level, ", ", static_cast<int>(window.border),
                     ", (int3)(", listed(window.halo.before), "), (int3)(",
                     listed(window.halo.after), "), ",
                     window.border == Border::constant ? text("osc_joint", j, "_constant", k)
                                                       : text("OSC_SLOT", slot, "(0)"),
                     ')');
      }
    }
    return code;
  }

  const Chain& chain_;
  const ChainTile& tile_;
};

bool wraps(const Node* joint) { return window_of(*joint).border == Border::wrap; }

}  // namespace

bool can_chain_windows(const graph::Call& call, std::span<Node* const> members) {
  if (graph::lacks_parallelism(call)) return false;
  SmallVector<Node*> joints, folds;
  Node* last = nullptr;
  Pipeline all(call.shape);
  for (Node* node : members) {
    if (node->pattern.link == graph::Link::window) joints.push_back(node);
    if (node->pattern.role == graph::Role::fold) folds.push_back(node);
    if (last == nullptr || node->number > last->number) last = node;
  }
  const auto has_fields = [](const Node* joint) {
    return graph::count_fields(joint->call.function->common()) > 0;
  };
  const graph::FoldDemands demands = graph::demands_of({folds.data(), folds.size()});
  // Beyond a border that wraps, cells are computed like any others, which needs all to wrap.
  if (joints.size() < 2 || std::ranges::any_of(joints, has_fields) || demands.ordered ||
      std::ranges::any_of(joints, wraps) != std::ranges::all_of(joints, wraps) ||
      !graph::have_room(demands, call.partition) ||
      why_not_in_halos(call, window_of(*joints[0]).border, members) != nullptr) {
    return false;
  }

  all.sinks.push_back({folds.empty() ? all.add(*last) : all.add(last->call.inputs[0]), nullptr});
  const Chain usual = window_chain(all);
  // Any of its results may have to be stored.
  for (std::uint16_t s = 0; s < graph::narrow(all.stages.size()); ++s) {
    for (std::uint16_t k = 0; k < graph::narrow(all.stages[s].node->result_types.size()); ++k) {
      all.sinks.push_back({{Pipeline::Port::Kind::stage, 0, s, k}, nullptr});
    }
  }
  const Chain largest = window_chain(all);
  const std::size_t spare = folds.empty() ? 0 : demands.bytes;
  return std::ranges::all_of(call.partition, [&](const storage::Part& part) {
    const std::optional<ChainTile> tile = choose_chain_tile(usual, *part.device, spare);
    return tile && is_faster_than_apart(usual, *tile, part.device->wants_gpu_shapes()) &&
           choose_chain_tile(largest, *part.device, spare);
  });
}

void run_window_chain(const graph::Call& call, const Pipeline& all) {
  const Chain chain = window_chain(all);
  const Pipeline& last = chain.steps.back().hook;
  const std::size_t spare = last.folds.empty() ? 0 : graph::demands_of(last).bytes;
  const std::size_t slab = call.shape.slab_size();
  graph::Launches launches;
  for (const storage::Part& part : call.partition) {
    const ChainTile tile = choose_chain_tile(chain, *part.device, spare).value();
    const Margin& margin = tile.levels[0].margin;
    const Window window{wraps(chain.joints[0].node) ? Border::wrap : Border::clamp, margin, margin};
    graph::KernelSpec spec{.file = &chain_kernel,
                           .call = &call,
                           .pack = tile.pack,
                           .defines = defines_for(call.shape, window),
                           .glue = GlueWriter(chain, tile).glue(),
                           .chain = &chain};
    for (const Piece& piece : split_parts(call, window, 1)) {
      if (piece.part != part) continue;
      const Range read{piece.reads.begin * slab, piece.reads.end * slab};
      std::vector<graph::Stored> steps;
      steps.reserve(chain.steps.size());
      for (const Chain::Step& step : chain.steps) steps.push_back({&step.hook, read});
      steps.back() = {&last, {piece.slabs.begin * slab, piece.slabs.end * slab}, part.range};
      spec.steps = steps;
      const std::size_t group = add_grouped(launches, {part.device, read}, spec, tile.group);
      cover_piece(bind_piece(launches.back(), call.shape, piece), cells_of(call.shape, piece),
                  tile.cells(), group);
    }
  }
  run_with_folds(launches, last);
}

}  // namespace ossicle::skeletons
