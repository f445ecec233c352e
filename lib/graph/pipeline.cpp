#include "graph/pipeline.hpp"

#include "support/log.hpp"

namespace ossicle::graph {
namespace {

// About where computing an element takes longer than writing it and reading it back.
constexpr std::size_t expensive_on_gpu = 64;
constexpr std::size_t expensive_on_cpu = 24;

/// What computing one element again would take.
struct Effort {
  std::size_t cost = 0;
  std::size_t bytes = 0;
};

bool fits(const Value& value, const Call& call, std::size_t share_of_memory) {
  return std::ranges::all_of(call.partition, [&](const storage::Part& part) {
    const DeviceInfo& info = part.device->info();
    const std::size_t count =
        (info.shares_host_memory ? value.held(call.shape.size()) : part.range).size();
    return count * value.storage.element_size() <=
           std::min(info.memory / share_of_memory, info.max_allocation);
  });
}

bool is_worth_storing(const Value& value, const Effort& effort, bool has_other_readers) {
  const Recipe& recipe = *value.recipe;
  const bool on_gpu = recipe.call.first_device().wants_gpu_shapes();
  const bool is_expensive = effort.cost >= (on_gpu ? expensive_on_gpu : expensive_on_cpu);
  if (has_other_readers || (value.owned && recipe.computed_before)) {
    return (is_expensive || effort.bytes > value.storage.element_size()) &&
           fits(value, recipe.call, 3);
  }
  return is_expensive && value.owned && value.named && fits(value, recipe.call, 8);
}

}  // namespace

Pipeline::Pipeline(const Call& call, std::span<Value* const> outputs, Keep keep)
    : shape_(call.shape) {
  const std::uint32_t last = add(call, nullptr);
  choose_sinks(call, keep);
  for (std::uint32_t k = 0; k < outputs.size(); ++k) {
    if (outputs[k] != nullptr) sinks_.push_back({{true, last, k}, outputs[k]});
  }
}

Pipeline::Pipeline(const Call& consumer, const Operand& input)
    : Pipeline(consumer, {&input, 1}, Keep::worthwhile) {}

Pipeline::Pipeline(const Call& consumer, std::span<const Operand> inputs, Keep keep)
    : shape_(inputs[0].shape) {
  for (const Operand& input : inputs) results_.push_back({add(input), input.type, input.parameter});
  choose_sinks(consumer, keep);
}

Pipeline::Port Pipeline::add(const Operand& input) {
  Value* value = input.value.get();
  if (value != nullptr && value->recipe) {
    return {true, add(value->recipe->call, value->recipe),
            static_cast<std::uint32_t>(value->output)};
  }
  const auto index = std::ranges::find(leaves_, value, &Leaf::value) - leaves_.begin();
  if (index == std::ssize(leaves_)) leaves_.push_back({value, input.type});
  return {false, static_cast<std::uint32_t>(index), 0};
}

std::uint32_t Pipeline::add(const Call& call, std::shared_ptr<Recipe> recipe) {
  const auto known = std::ranges::find(stages_, &call, &Stage::call);
  if (known != stages_.end()) return static_cast<std::uint32_t>(known - stages_.begin());
  SmallVector<Port, 2> inputs;
  for (const Operand& input : call.inputs) inputs.push_back(add(input));
  stages_.push_back({&call, {inputs.begin(), inputs.end()}, std::move(recipe)});
  return static_cast<std::uint32_t>(stages_.size() - 1);
}

void Pipeline::choose_sinks(const Call& consumer, Keep keep) {
  const auto is_outside = [&](const Recipe* reader) {
    return std::ranges::find(stages_, &reader->call, &Stage::call) == stages_.end();
  };
  SmallVector<Effort, 16> efforts;
  std::vector<std::string> fused;
  for (std::uint32_t s = 0; s < stages_.size() && stages_[s].recipe; ++s) {
    const Stage& stage = stages_[s];
    Effort effort{stage.call->function->common().effects.cost, 0};
    for (const Extra& extra : stage.call->extras) {
      if (extra.kind == Extra::Kind::container || extra.kind == Extra::Kind::image) {
        effort.bytes += extra.type->size;
      }
    }
    for (auto input = stage.inputs.begin(); input != stage.inputs.end(); ++input) {
      if (std::find(stage.inputs.begin(), input, *input) != input) continue;
      if (input->is_stage) {
        effort.cost += efforts[input->index].cost;
        effort.bytes += efforts[input->index].bytes;
      } else if (leaves_[input->index].value != nullptr) {
        effort.bytes += leaves_[input->index].type->size;
      }
    }
    efforts.push_back(effort);

    const std::size_t sinks_before = sinks_.size();
    for (std::uint32_t k = 0; k < stage.recipe->outputs.size(); ++k) {
      Value* value = stage.recipe->outputs[k];
      if (value == nullptr || keep == Keep::nothing) continue;
      if ((keep == Keep::all_live && value->owned) ||
          is_worth_storing(*value, effort, std::ranges::any_of(value->readers, is_outside))) {
        sinks_.push_back({{true, s, k}, value});
        efforts.back() = {0, value->storage.element_size()};
      }
    }
    if (logging()) {
      fused.push_back(stage.call->function->description() +
                      (sinks_.size() > sinks_before ? " (stored too)" : ""));
    }
  }
  if (!fused.empty()) log("fused ", join(fused, ", "), " into ", consumer.function->description());
}

std::size_t Pipeline::widest_element() const {
  std::size_t widest = 0;
  for (const Leaf& leaf : leaves_) {
    if (leaf.value != nullptr) widest = std::max(widest, leaf.type->size);
  }
  for (const Sink& sink : sinks_) widest = std::max(widest, sink.value->storage.element_size());
  return widest;
}

std::size_t Pipeline::cost() const {
  std::size_t sum = 0;
  for (const Stage& stage : stages_) sum += stage.call->function->common().effects.cost;
  return sum;
}

bool Pipeline::has_loops() const {
  return std::ranges::any_of(
      stages_, [](const Stage& stage) { return stage.call->function->common().effects.loops; });
}

void Pipeline::commit() const {
  for (const Stage& stage : stages_) {
    if (stage.recipe) stage.recipe->computed_before = true;
  }
  for (const Sink& sink : sinks_) sink.value->drop_recipe();
}

}  // namespace ossicle::graph
