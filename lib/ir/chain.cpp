#include "ir/chain.hpp"

#include <map>

namespace ossicle::graph {
namespace {

using Port = Pipeline::Port;
using StepKind = Chain::Step::Kind;

constexpr std::size_t kinds = 3;

Link link_of(const Pipeline::Stage& stage) { return stage.node->pattern.link; }

class Cutter {
 public:
  Cutter(const Pipeline& all, const CanShare& can_share)
      : all_(all),
        can_share_(can_share),
        along_rows_(std::ranges::count(all.stages, Link::window, link_of) == 0) {
    find_levels();
    for (std::size_t k = 0; k < kinds * (chain_.last_level + 1); ++k) {
      const auto kind = static_cast<StepKind>(k % kinds);
      chain_.steps.push_back(
          {k / kinds, kind,
           Pipeline(kind == StepKind::cells ? all.shape : Shape{.columns = all.shape.rows})});
    }
  }

  Chain cut() {
    for (std::size_t level = 0; level < chain_.last_level; ++level) {
      for (std::size_t s = 0; s < all_.stages.size(); ++s) {
        if (link_of(all_.stages[s]) != Link::none && stage_levels_[s] == level) add_joint(s);
      }
    }
    Chain::Step& last = step(chain_.last_level, StepKind::cells);
    for (Pipeline::Sink sink : all_.sinks) {
      // A view of totals has cells, but their port.
      const bool by_row = is_by_row(sink.from) && sink.value->storage.capacity() == all_.shape.rows;
      Chain::Step& writer = by_row ? step(chain_.last_level, StepKind::row_results) : last;
      sink.from = fetch(sink.from, writer);
      writer.hook.sinks.push_back(sink);
    }
    for (Pipeline::Fold fold : all_.folds) {
      fold.from = fetch(fold.from, last);
      last.hook.folds.push_back(fold);
    }
    std::erase_if(chain_.steps, [](const Chain::Step& each) {
      return each.hook.sinks.empty() && each.hook.folds.empty();
    });
    return std::move(chain_);
  }

 private:
  using Key = std::tuple<Port::Kind, std::uint16_t, std::uint16_t>;

  static Key key_of(const Port& port) { return {port.kind, port.index, port.output}; }

  bool is_by_row(const Port& port) const {
    return along_rows_ && port.kind == Port::Kind::stage &&
           all_.stages[port.index].node->call.result_shape.rank == 1;
  }

  const Type* type_of(const Port& port) const {
    return port.kind == Port::Kind::leaf ? all_.leaves[port.index].type
                                         : all_.stages[port.index].node->result_types[port.output];
  }

  Chain::Step& step(std::size_t level, StepKind kind) {
    return chain_.steps[kinds * level + static_cast<std::size_t>(kind)];
  }

  void find_levels() {
    std::vector<std::size_t> ready;
    for (const Pipeline::Stage& stage : all_.stages) {
      std::size_t level = 0;
      for (const Port& input : stage.inputs) {
        if (input.kind == Port::Kind::stage) level = std::max(level, ready[input.index]);
      }
      ready.push_back(link_of(stage) == Link::none ? level : level + 1);
      chain_.last_level = std::max(chain_.last_level, ready.back());
    }
    stage_levels_.assign(all_.stages.size(), chain_.last_level);
    leaf_levels_.assign(all_.leaves.size(), chain_.last_level);
    for (std::size_t s = all_.stages.size(); s-- > 0;) {
      const Pipeline::Stage& stage = all_.stages[s];
      if (link_of(stage) != Link::none) stage_levels_[s] = ready[s] - 1;
      for (const Port& input : stage.inputs) {
        if (input.kind == Port::Kind::leaf && stage.node->call.shape != all_.shape) continue;
        std::size_t& level =
            (input.kind == Port::Kind::leaf ? leaf_levels_ : stage_levels_)[input.index];
        level = std::min(level, stage_levels_[s]);
      }
    }
  }

  std::uint16_t add_slot(const Type* type, bool by_row, std::size_t level) {
    chain_.slots.push_back({type, by_row, level, level});
    return narrow(chain_.slots.size() - 1);
  }

  std::uint16_t write(const Port& port, Chain::Step& writer) {
    const Port from = fetch(port, writer);
    const std::uint16_t slot = add_slot(type_of(port), writer.kind == StepKind::rows, writer.level);
    writer.hook.sinks.push_back({.from = from, .value = nullptr, .slot = slot});
    if (is_by_row(port) == chain_.slots[slot].by_row) kept_.emplace(key_of(port), slot);
    return slot;
  }

  Port read(std::uint16_t slot, Chain::Step& reader) {
    chain_.slots[slot].last = std::max(chain_.slots[slot].last, reader.level);
    return reader.hook.add_leaf({.value = nullptr, .type = chain_.slots[slot].type, .slot = slot});
  }

  Port carry(const Port& port, Chain::Step& home, Chain::Step& reader) {
    const auto known = kept_.find(key_of(port));
    const bool is_ready = known != kept_.end() &&
                          (is_by_row(port) || chain_.slots[known->second].first < reader.level);
    return read(is_ready ? known->second : write(port, home), reader);
  }

  /// Gives a step what is at a port of the whole.
  Port fetch(const Port& port, Chain::Step& reader) {
    if (port.kind == Port::Kind::leaf) {
      const Pipeline::Leaf& leaf = all_.leaves[port.index];
      const bool is_kept = along_rows_ && reader.kind == StepKind::cells && leaf.value != nullptr &&
                           (leaf.map == nullptr || !repeats(*leaf.map)) &&
                           leaf_levels_[port.index] < reader.level;
      return is_kept ? carry(port, step(leaf_levels_[port.index], StepKind::cells), reader)
                     : reader.hook.add_leaf(leaf);
    }
    const Pipeline::Stage& stage = all_.stages[port.index];
    const bool is_joint = link_of(stage) != Link::none;
    Chain::Step& home = step(stage_levels_[port.index] + (is_joint ? 1 : 0),
                             is_by_row(port) ? StepKind::rows : StepKind::cells);
    if (is_joint && (&home == &reader || is_by_row(port))) {
      const auto joint = std::ranges::find(chain_.joints, stage.node, &Chain::Joint::node);
      return read(joint->outputs[port.output], reader);
    }
    if (&home != &reader) return carry(port, home, reader);

    auto& stages = reader.hook.stages;
    std::size_t index =
        std::ranges::find(stages, stage.node, &Pipeline::Stage::node) - stages.begin();
    if (index == stages.size()) {
      Pipeline::Stage own{stage.node, {}};
      for (const Port& input : stage.inputs) own.inputs.push_back(fetch(input, reader));
      index = stages.size();
      stages.push_back(std::move(own));
    }
    return {Port::Kind::stage, 0, narrow(index), port.output};
  }

  std::uint16_t input_slot(const Chain::Joint& joint, const Port& port) {
    for (const auto& [other, from, slot] : taken_) {
      if (from == port && chain_.slots[slot].first == joint.level && other != joint.node &&
          is_built_in(*type_of(port)) && can_share_ && can_share_(*other, *joint.node)) {
        return slot;
      }
    }
    const std::uint16_t slot = write(port, step(joint.level, StepKind::cells));
    taken_.emplace_back(joint.node, port, slot);
    return slot;
  }

  void add_joint(std::size_t index) {
    const auto& [node, inputs] = all_.stages[index];
    Chain::Joint joint{node, node->pattern.link, stage_levels_[index]};
    joint.constants = node->constants();
    for (const Port& input : inputs) joint.inputs.push_back(input_slot(joint, input));
    for (const Type* type : node->result_types) {
      joint.outputs.push_back(add_slot(type, joint.link == Link::row_fold, joint.level + 1));
    }
    chain_.joints.push_back(std::move(joint));
  }

  const Pipeline& all_;
  const CanShare& can_share_;
  bool along_rows_;
  Chain chain_;
  /// A leaf's is the first in which a cell needs it.
  std::vector<std::size_t> stage_levels_;
  std::vector<std::size_t> leaf_levels_;
  std::map<Key, std::uint16_t> kept_;
  /// The inputs of joints so far.
  std::vector<std::tuple<const Node*, Port, std::uint16_t>> taken_;
};

}  // namespace

std::optional<std::size_t> Chain::find(std::size_t level, Step::Kind kind) const {
  const auto found = std::ranges::find_if(
      steps, [&](const Step& step) { return step.level == level && step.kind == kind; });
  return found != steps.end() ? std::optional(found - steps.begin()) : std::nullopt;
}

Chain chain_of(const Pipeline& all, const CanShare& can_share) {
  return Cutter(all, can_share).cut();
}

}  // namespace ossicle::graph
