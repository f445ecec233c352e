#include "schedule/donors.hpp"

namespace ossicle::graph {
namespace {

bool is_stored(const Value* value, const Group& group) {
  return std::ranges::any_of(
      group.outputs, [&](const Group::Output& output) { return output.value.get() == value; });
}

/// Whether only calls of the group hold the value, as an input, and none is left afterwards.
/// `ending` collects those for which that has been shown, since many ways may lead to one.
bool ends_with(const Value& value, const Group& group, SmallVector<const Value*, 16>& ending) {
  if (std::ranges::find(ending, &value) != ending.end()) return true;
  if (value.is_owned()) return false;
  long uses = 0;
  for (const Reading& reading : value.readers) {
    const Node& reader = *reading.node;
    const auto is_it = [&](const Extra& extra) { return extra.value.get() == &value; };
    const auto is_over = [&](const Value* result) {
      return result == nullptr || is_stored(result, group) || ends_with(*result, group, ending);
    };
    if (std::ranges::find(group.members, &reader) == group.members.end() ||
        std::ranges::any_of(reader.call.extras, is_it) ||
        !std::ranges::all_of(reader.outputs, is_over)) {
      return false;
    }
    ++uses;
  }
  if (uses != value.weak_from_this().use_count()) return false;
  ending.push_back(&value);
  return true;
}

bool can_give(const Value* input, const Value& result, const Group& group) {
  const auto has_given = [&](const Group::Output& output) { return output.donor.get() == input; };
  SmallVector<const Value*, 16> ending;
  return input != nullptr && !input->is_owned() && !input->producer && !input->is_fixed() &&
         !input->failure && !(input->exposed != nullptr && input->storage.foreign_memory()) &&
         !input->storage.is_apart() && input->share == result.share &&
         input->storage.element_size() == result.storage.element_size() &&
         input->storage.capacity() == result.storage.capacity() &&
         std::ranges::none_of(group.outputs, has_given) && ends_with(*input, group, ending);
}

/// Redirects `target` to the first input that can give it its memory.
template <class Inputs, class Choose>
void offer(Value*& target, const Inputs& inputs, const Choose& choose, Group& group) {
  if (target == nullptr || !target->producer || target->is_unsized ||
      target->storage.has_memory()) {
    return;
  }
  for (const auto& input : inputs) {
    Value* donor = choose(input);
    if (!can_give(donor, *target, group)) continue;
    const auto is_target = [&](const Group::Output& output) {
      return output.value.get() == target;
    };
    std::ranges::find_if(group.outputs, is_target)->donor = donor->shared_from_this();
    target = donor;
    return;
  }
}

}  // namespace

void find_donors(Group& group) {
  const Pattern& lead = group.lead->pattern;
  const auto any_leaf = [](const Pipeline::Leaf& leaf) { return leaf.value; };
  const auto unless_loaded = [&](const Pipeline::Leaf& leaf) {
    const auto is_it = [&](const Operand& input) { return input.value.get() == leaf.value; };
    const bool is_loaded = leaf.value == nullptr || group.load.reads(*leaf.value) ||
                           std::ranges::any_of(group.lead->call.inputs, is_it);
    return is_loaded ? nullptr : leaf.value;
  };
  if (group.is_chain) {
    // Along rows, only the last level writes, and each cell after the last read of its place.
    const Shape& shape = group.load.shape;
    for (Pipeline::Sink& sink : group.load.sinks) {
      if (lead.link != Link::window && sink.value->storage.capacity() > shape.rows) {
        offer(sink.value, group.load.leaves, any_leaf, group);
      }
    }
    return;
  }
  if (lead.role == Role::each || lead.role == Role::fold || lead.role == Role::tally) {
    for (Pipeline::Sink& sink : group.load.sinks)
      offer(sink.value, group.load.leaves, any_leaf, group);
    return;
  }
  // The inputs that are not hooked may be read at any time.
  const bool has_others = lead.hooked_inputs < group.lead->call.inputs.size();
  for (Pipeline::Sink& sink : group.store.sinks) {
    if (lead.in_place) offer(sink.value, group.load.leaves, any_leaf, group);
    if (!has_others) offer(sink.value, group.store.leaves, unless_loaded, group);
  }
  for (std::size_t k = 0; lead.in_place && k < group.results.size(); ++k) {
    offer(
        group.results[k], std::span(&group.lead->call.inputs[k], 1),
        [](const Operand& input) { return input.value.get(); }, group);
  }
}

}  // namespace ossicle::graph
