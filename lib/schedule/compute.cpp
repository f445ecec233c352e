#include "schedule/compute.hpp"

#include <ranges>

#include <ossicle/error.hpp>

#include "runtime/process.hpp"
#include "runtime/ranks.hpp"
#include "schedule/agenda.hpp"
#include "schedule/chunks.hpp"
#include "schedule/planner.hpp"
#include "support/log.hpp"

namespace ossicle::graph {
namespace {

using Keep = Wishes::Keep;

// What pending calls may keep alive beyond what they save.
constexpr std::ptrdiff_t most_excess_bytes = 1 << 20;
// With this many steps of a loop, or this many Maps side by side, the program may never make the
// same combination again.
constexpr std::ptrdiff_t many_steps = 4;
constexpr std::size_t many_ends = 4;

Wishes modest() { return {Keep::nothing, false}; }

bool is_pending(const Node& node) { return std::ranges::any_of(node.outputs, std::identity()); }

bool has_folds(const Group& group) {
  return !group.load.folds.empty() || !group.store.folds.empty();
}

std::span<Node* const> members_of(const Group& group) {
  return {group.members.data(), group.members.size()};
}

void remove(const Obstacle& obstacle) {
  if (obstacle.is_busy) return await_other_thread();
  const std::shared_ptr<Value> value = obstacle.value->whole().shared_from_this();
  log("not fused: ", value->producer->call.function->description(), obstacle.reason,
      obstacle.consumer->call.function->description());
  compute(*value);
}

void follow_size(Value& value) {
  SmallVector<std::shared_ptr<Node>> waiting;
  for (const Reading& reading : value.readers) {
    const Call& call = reading.node->call;
    if (call.is_unsized && call.inputs[0].value.get() == &value) {
      waiting.push_back(reading.node->shared_from_this());
    }
  }
  for (const std::shared_ptr<Node>& node : waiting) follow_input(*node);
}

void commit(const Group& group) {
  for (Node* node : group.members) node->computed_before = true;
  for (const auto& [value, donor] : group.outputs) {
    if (donor) std::swap(value->storage, donor->storage);
    value->drop_producer();
  }
  for (const Group::Output& output : group.outputs) {
    if (std::exchange(output.value->is_unsized, false)) follow_size(*output.value);
  }
}

void launch(Group& group, Chunks& chunks) {
  if (logging()) {
    for (const std::string& line : listing(group)) log(line);
  }
  SmallVector<std::uint64_t, 2> writes;
  for (const auto& [value, donor] : group.outputs)
    writes.push_back(donor ? donor->storage.writes() : 0);
  try {
    const storage::Job job;
    chunks.run([&] { group.lead->run(group); });
  } catch (const Error&) {
    // Nothing can be computed again from an input that is half overwritten.
    for (std::size_t k = 0; const auto& [value, donor] : group.outputs) {
      if (donor && donor->storage.writes() != writes[k]) donor->failure = std::current_exception();
      ++k;
    }
    throw;
  }
}

/// A result that the program has named and then replaced, as in `x = step(x)`.
bool is_step(const Node* node) {
  return node->pattern.role == Role::each && !node->call.is_unsized &&
         std::ranges::any_of(node->outputs, [](const Value* value) {
           return value != nullptr && value->named && !value->is_owned();
         });
}

void run(Node& wanted, Wishes wishes, bool at_once = false);

/// Runs a part of the group, or narrows the wishes, if its kernel is not worth a build. That leaves
/// the folds together, since the order of a float total must not depend on the past.
bool avoids_build(const Group& group, Wishes& wishes) {
  const Role role = group.lead->pattern.role;
  const bool is_long = (role == Role::each || role == Role::fold) && group.source == nullptr &&
                       std::ranges::count_if(group.members, is_step) >= many_steps;
  const bool is_wide = role == Role::each && group.ends >= many_ends;
  if ((!is_long && !is_wide) || Agenda::of(*group.lead).is_worth_a_build(members_of(group))) {
    return false;
  }
  if (is_wide) {
    wishes.companions = false;
    return true;
  }
  SmallVector<std::weak_ptr<Node>, 16> steps;
  if (role == Role::fold) wishes.companions = false;
  for (Node* node : group.members) {
    if (node->pattern.role == Role::fold) wishes.folds.push_back(node->shared_from_this());
    if (is_step(node)) steps.push_back(node->weak_from_this());
  }
  for (const std::weak_ptr<Node>& step : steps) {
    if (const std::shared_ptr<Node> node = step.lock()) run(*node, modest());
  }
  return true;
}

/// Stores a part of the group, or narrows the wishes, if it could not run in chunks as it is.
bool prepares_chunks(const Node& wanted, const Group& group, const Chunks& chunks, Wishes& wishes) {
  Node* first = chunks.obstacle();
  if (first == nullptr) return false;
  if (group.is_generous || first == &wanted) {
    wishes = modest();
  } else {
    log("not fused: ", first->call.function->description(), " is stored for the chunks of ",
        group.lead->call.function->description());
    run(*first, modest());
  }
  return true;
}

/// Whether a group that has failed has left no trace, so that it may run again.
bool can_repeat(const Group& group) {
  const auto is_whole = [](const Group::Output& output) {
    return !output.written()->whole().failure;
  };
  return std::ranges::all_of(group.outputs, is_whole) &&
         std::ranges::all_of(group.members, [](const Node* node) {
           return node->call.is_pure() && node->pattern.role != Role::update;
         });
}

void run(Node& wanted, Wishes wishes, bool at_once) {
  const std::shared_ptr<Node> alive = wanted.shared_from_this();
  bool must_stream = false;
  while (at_once || is_pending(wanted)) {
    Group group;
    if (const Obstacle obstacle = plan(wanted, wishes, group)) {
      remove(obstacle);
      continue;
    }
    Chunks chunks(group, must_stream);
    // Chunks set the order of a total too, and another group might be cut differently.
    if (!(has_folds(group) && chunks.is_near()) && avoids_build(group, wishes)) continue;
    if (prepares_chunks(wanted, group, chunks, wishes)) continue;
    const Running running(members_of(group));
    const auto is_computed = [](const Group::Output& output) { return output.value->is_computed; };
    try {
      if (at_once || has_folds(group) || !std::ranges::all_of(group.outputs, is_computed) ||
          std::ranges::any_of(group.outputs,
                              [](const auto& output) { return output.donor != nullptr; })) {
        launch(group, chunks);
      }
      return commit(group);
    } catch (const Error& error) {
      if (!at_once && group.is_generous) {
        wishes = modest();  // what was only taken along must not make the call fail
      } else if (dynamic_cast<const OutOfMemory*>(&error) != nullptr && !must_stream &&
                 chunks.could_stream() && can_repeat(group)) {
        must_stream = true;
      } else {
        throw;
      }
    }
  }
}

/// For a call of a thread that may be about to add consumers or siblings to it. Those would change
/// the order of float totals, so the calls stay pending for them.
void run_for_other_thread(Node& wanted) {
  Group group;
  Obstacle obstacle;
  while ((obstacle = plan(wanted, {Keep::all_live, true, false}, group)).is_busy) {
    await_other_thread();
    if (!is_pending(wanted)) return;
  }
  if (obstacle) return;
  Chunks chunks(group);
  if (chunks.obstacle() != nullptr) return;
  const Running running(members_of(group));
  launch(group, chunks);
  for (const Group::Output& output : group.outputs) output.value->is_computed = true;
}

/// The call that stores what this one computes: a consumer, unless a container waits for it.
Node& last_of_chain(Node& node) {
  const bool can_pass_on = node.pattern.role == Role::each || node.pattern.has_store_hook ||
                           node.pattern.link != Link::none;
  const auto is_owned = [](const Value* value) { return value != nullptr && value->is_owned(); };
  if (!can_pass_on || std::ranges::any_of(node.outputs, is_owned)) return node;
  for (const Value* value : node.outputs) {
    if (value == nullptr || value->readers.empty()) continue;
    Node& reader = *value->readers.back().node;
    if (reader.pattern.role != Role::update && is_pending(reader)) return last_of_chain(reader);
  }
  return node;
}

void free_orphans(Ledger& ledger, std::ptrdiff_t allowed) {
  while (ledger.excess() > allowed && !ledger.orphans.empty()) {
    const std::shared_ptr<Value> orphan = ledger.orphans.front().value->shared_from_this();
    log("running what keeps ", orphan->storage.capacity(), " elements alive");
    compute_readers(*orphan);
    orphan->enter_in(nullptr);
  }
}

}  // namespace

Running::Running(std::span<Node* const> nodes) {
  for (Node* node : nodes) {
    if (node->runner != std::thread::id()) continue;  // by this thread, further out
    node->runner = std::this_thread::get_id();
    nodes_.push_back(node->shared_from_this());
  }
}

Running::~Running() {
  for (const std::shared_ptr<Node>& node : nodes_) node->runner = {};
  runtime::Lock::notify();
}

void await_other_thread() {
  runtime::require_drivers();  // a forked child has no other thread
  runtime::Lock::wait();
}

void follow_input(Node& node) {
  const Value& input = *node.call.inputs[0].value;
  if (!node.call.is_unsized || (input.is_unsized && !input.producer)) return;
  node.take_size();
  for (Value* result : node.outputs) {
    if (result == nullptr || !result->is_unsized) continue;
    if (!node.call.is_unsized && node.pattern.keeps_shape) {
      result->is_unsized = result->is_computed = false;
      result->size = input.size;
      result->make_room(input.size, {0, input.size});
      result->enter_in(node.ledger);
      if (input.size == 0) result->drop_producer();
    }
    follow_size(*result);
  }
}

void compute(Value& value) {
  Value& whole = value.whole();
  while (const std::shared_ptr<Node> node = whole.producer) {
    try {
      run(*node, {});
    } catch (const IndexError&) {
      node->reported = true;
      throw;
    } catch (const Error&) {
      if (runtime::Ranks* ranks = node->call.ranks) ranks->remember_failure();
      throw;
    }
  }
  whole.check();
}

void compute_for_host(Value& value) {
  const std::shared_ptr<Node> node = value.producer;
  if (!node || node->pattern.role != Role::scalar) return compute(value);
  SmallVector<const std::byte*> inputs;
  for (const Operand& input : node->call.inputs) {
    compute_for_host(*input.value);
    inputs.push_back(input.value->on_host({0, 1}, Access::read));
  }
  if (value.producer && node->runner == std::thread::id() && !value.is_computed) {
    const Running running(node.get());
    std::byte* result = value.on_host({0, 1}, Access::overwrite);
    if (node->run_on_host({inputs.data(), inputs.size()}, result)) value.drop_producer();
  }
  compute(value);
}

void compute_readers(Value& value) {
  Value& whole = value.whole();
  if (whole.producer && whole.producer->pattern.role == Role::update) run(*whole.producer, {});
  while (!whole.readers.empty()) {
    const std::shared_ptr<Node> reader = whole.readers.back().node->shared_from_this();
    if (reader->runner != std::thread::id()) {
      await_other_thread();
    } else if (reader->let_go(whole)) {
      continue;
    } else if (!is_pending(*reader)) {
      reader->end_reading();
    } else {
      const std::shared_ptr<Node> last = last_of_chain(*reader).shared_from_this();
      try {
        run(*last, {});
      } catch (const Error&) {
        for (Value* result : last->outputs) {
          if (result != nullptr) result->lose(*last->call.devices);
        }
      }
    }
  }
}

void compute_all(const runtime::DeviceSet* devices,
                 const std::function<bool(const Value&)>& wanted) {
  // The newest first, since they store the older ones on their way.
  SmallVector<std::weak_ptr<Node>, 256> waiting;
  for (Node& node : std::views::reverse(pending_nodes())) {
    if (!node.reported && (devices == nullptr || node.call.devices.get() == devices)) {
      waiting.push_back(node.weak_from_this());
    }
  }
  std::exception_ptr first;
  for (const std::weak_ptr<Node>& next : waiting) {
    const std::shared_ptr<Node> node = next.lock();
    const bool is_foreign = node && devices != nullptr && node->ledger != Agenda::own() &&
                            !Agenda::of(*node).has_ended && node->pattern.role != Role::update;
    const auto is_due = [&](const Value* value) {
      return value != nullptr && wanted(*value) && !(is_foreign && value->is_computed);
    };
    if (!node || std::ranges::none_of(node->outputs, is_due)) continue;
    try {
      is_foreign
          ? run_for_other_thread(*node)
          : run(*node, {devices != nullptr ? Keep::all_live : Keep::nothing, devices != nullptr});
    } catch (const Error&) {
      node->reported = true;
      if (!first) first = std::current_exception();
    }
  }
  if (const std::exception_ptr lost = Value::take_unreported(devices); !first) first = lost;
  if (first) std::rethrow_exception(first);
}

void free_orphans() {
  free_orphans(*Agenda::own(), most_excess_bytes);
  // A thread that has ended makes no next call.
  SmallVector<std::shared_ptr<Ledger>> ended;
  for (Ledger& ledger : Ledger::in_excess()) {
    if (static_cast<Agenda&>(ledger).has_ended) ended.push_back(ledger.shared_from_this());
  }
  for (const std::shared_ptr<Ledger>& ledger : ended) free_orphans(*ledger, 0);
}

void clear_the_way(Node& node) {
  for (;;) {
    Draft draft;
    draft.is_early = true;
    const Obstacle obstacle = draft_for(node, draft);
    if (!obstacle) return;
    remove(obstacle);
  }
}

void let_talk(Node& node) {
  for (Wishes wishes{Keep::nothing, false, false};;) {
    Group group;
    if (const Obstacle obstacle = plan(node, wishes, group)) {
      remove(obstacle);
      continue;
    }
    Chunks chunks(group);
    if (prepares_chunks(node, group, chunks, wishes)) continue;
    const Running running(members_of(group));
    return chunks.run([&] { node.talk(group); });
  }
}

void run_at_once(Node& node) {
  const bool is_sociable = node.call.is_pure() && !node.call.runs_item_by_item() &&
                           (node.pattern.role == Role::fold || node.pattern.role == Role::tally);
  run(node, {Keep::worthwhile, is_sociable, false}, true);
}

}  // namespace ossicle::graph
