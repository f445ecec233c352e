#include "schedule/submit.hpp"

#include <ossicle/error.hpp>

#include "schedule/agenda.hpp"
#include "schedule/compute.hpp"
#include "schedule/costs.hpp"
#include "schedule/draft.hpp"
#include "schedule/execution.hpp"
#include "schedule/refusals.hpp"
#include "schedule/showing.hpp"
#include "schedule/spread.hpp"
#include "support/log.hpp"

namespace ossicle::graph {
namespace {

using detail::ArrayAccess;

// Below a Scalar or an unsized call, nothing runs until this many calls are pending.
constexpr std::size_t most_unplanned_calls = 12;

const char* reason_in_function(const Function& function) {
  const Module& module = function.common();
  if (module.effects.work_items) return "uses work-item functions or local memory";
  if (module.effects.side_effects) return "has side effects";
  // The compiler may then round an element in whatever way suits the code around it.
  for (const std::string& option : function.source().options()) {
    if (option == "-cl-fast-relaxed-math" || option == "-cl-unsafe-math-optimizations") {
      return "is built with unsafe maths";
    }
  }
  // Devices limit the number and the total size of these.
  for (const Parameter& parameter : module.parameters) {
    if (parameter.kind == Parameter::Kind::constant) return "has a __constant argument";
  }
  return nullptr;
}

const char* reason_in_value(const Value& value) {
  if (value.loan) return "works on borrowed memory";
  return is_open(value) ? "works on a container whose span from write() is alive" : nullptr;
}

const char* reason_in_output(const Call& call, const Argument& output) {
  if (output.array->is_slice()) return "writes a slice";
  const Value* old = ArrayAccess::value(*output.array);
  if (old == nullptr) return nullptr;
  const auto is_old = [&](const Operand& input) { return input.value.get() == old; };
  if (old->exposed != nullptr && std::ranges::any_of(call.inputs, is_old)) {
    return "works in place on memory that the host has a pointer to";
  }
  return reason_in_value(*old);
}

/// Completes "it ...", or is null if the call can wait.
const char* reason_to_run_now(const Node& node, Arguments outputs) {
  const Call& call = node.call;
  if (node.index_map() != nullptr) return nullptr;
  if (!call.devices->fusion()) return "runs with fusion off";
  if (runtime::exiting()) return "runs after main";
  if (node.pattern.runs_at_once != nullptr) return node.pattern.runs_at_once;
  if (node.pattern.talks && call.ranks != nullptr) return "needs the other ranks";
  const char* reason = reason_in_function(*call.function);
  if (reason == nullptr && call.second) reason = reason_in_function(*call.second);
  if (reason != nullptr) return reason;
  if (call.work_group_size != 0) return "has a fixed work-group size";
  if (outputs.empty() || call.shape.size() == 0 ||
      (!node.pattern.finds_sizes && call.result_shape.size() == 0)) {
    return "has no result";
  }
  for (const Extra& extra : call.extras) {
    if (extra.target != nullptr) return "has an out(...) argument";
    if (extra.parts) return "has a block-distributed extra argument";
  }
  // It could not be fused anyway, and if they are too many, it is this call that must say so.
  if (!leaves_room(call)) return "has too many arguments";
  // It must then fail while every container is as it was. A new one that can be fused away may
  // never need the memory.
  const Pattern& pattern = node.pattern;
  const bool must_store =
      !outputs[0].temporary || (pattern.role == Role::other && !pattern.has_store_hook);
  if (must_store && may_lack_memory(node)) return "may lack memory";
  for (const Argument& output : outputs) {
    if (reason == nullptr) reason = reason_in_output(call, output);
  }
  for_each_value(call, [&](const Value& value) {
    if (reason == nullptr) reason = reason_in_value(value);
    if (reason == nullptr && node.pattern.role != Role::each && value.storage.is_apart()) {
      reason = "reads a container that the host may change at any time";
    }
  });
  return reason;
}

void run_now(Node& node, Arguments outputs) {
  if (node.call.is_unsized) {
    compute(*node.call.inputs[0].value);
    follow_input(node);
  }
  Execution execution(node, outputs);
  node.outputs.assign(execution.results().begin(), execution.results().end());
  if (node.call.ranks != nullptr) let_talk(node);
  run_at_once(node);
  if (node.call.ranks != nullptr) node.meet();
  execution.end();
}

/// Leaves at most one kernel's work pending below a node, which bounds what it keeps alive. A
/// Scalar leaves its folds to find more siblings, and an unsized call spares the host a wait.
void admit(Node& node) {
  const Call& call = node.call;
  const Running admitting(&node);
  node.begin_reading();
  if (node.pattern.role != Role::each) for_each_value(call, std::mem_fn(&Value::check));
  if (node.pattern.role != Role::scalar && !call.is_unsized) {
    bool has_pending = false;
    for_each_value(call,
                   [&](const Value& value) { has_pending |= value.whole().producer != nullptr; });
    if (has_pending) clear_the_way(node);
    if (call.ranks != nullptr && node.pattern.role != Role::each) let_talk(node);
    return;
  }
  for (const Extra& extra : call.extras) {
    if (extra.value) compute(*extra.value);
  }
  SmallVector<Node*, 16> below;
  for (const Operand& input : call.inputs) collect_producers(input, below);
  const auto is_unplanned = [](const Node* other) {
    return other->call.is_unsized || other->pattern.role == Role::scalar;
  };
  if (std::ranges::count_if(below, is_unplanned) < std::ptrdiff_t{most_unplanned_calls} - 1) return;
  for (const Operand& input : call.inputs) compute(*input.value);
}

/// The container's own contents if the result can go there, which keeps their memory.
std::shared_ptr<Value> place_for(const Node& node, const Argument& output) {
  const Call& call = node.call;
  if (node.pattern.finds_sizes || (call.is_unsized && node.pattern.keeps_shape)) {
    return Value::unsized(*output.type);
  }
  const std::optional<Share> share = node.result_share();
  std::shared_ptr<Value> old = ArrayAccess::share(*output.array);
  const bool is_free = old && ArrayAccess::has_shape(*output.array, call.result_shape) &&
                       old->share == share && old->readers.empty() && !old->failure &&
                       (!old->producer || old->producer->runner == std::thread::id());
  return is_free ? old : Value::make(*output.type, call.result_shape.size(), share);
}

void defer(const std::shared_ptr<Node>& node, Arguments outputs) {
  const Call& call = node->call;
  node->outputs.resize(outputs.size());
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const std::shared_ptr<Value> value = place_for(*node, outputs[k]);
    ArrayAccess::replace(*outputs[k].target, value, call.result_shape);
    // An unsized call may have turned out to have no elements.
    if (value) {
      value->set_producer(node, node->outputs[k]);
      value->named = true;
      value->enter_in(node->ledger);
    }
    if (node->pattern.role != Role::fold)
      ArrayAccess::inherit(*outputs[k].target, call.distribution);
  }
  pending_nodes().push_back(*node);
}

void enrol(Node& node) {
  static std::uint64_t calls = 0;
  node.number = ++calls;
  node.ledger = Agenda::own();
}

}  // namespace

void attach(const detail::Array& slice, std::size_t devices, bool writing) {
  const std::size_t first = ArrayAccess::first_in_whole(slice, writing);
  if (slice.shape().size() == 0) return;
  Value& whole = *ArrayAccess::value(ArrayAccess::whole(slice));
  // The call may add to an update.
  if (!whole.producer || whole.producer->pattern.role != Role::update) compute(whole);
  ArrayAccess::attach(slice, first, devices);
}

Call check_call(const std::shared_ptr<const Function>& function, Arguments outputs,
                Arguments arguments, std::size_t input_count, std::size_t work_group_size,
                const Form& form) {
  const std::shared_ptr<runtime::DeviceSet>& devices = devices_of(Context::current());
  fit_views(arguments.first(input_count));
  for (const Arguments& list : {outputs, arguments}) {
    for (const Argument& argument : list) {
      if (argument.target != nullptr) leave_shown_elements(*argument.target);
    }
  }
  for (const Arguments& list : {outputs, arguments}) {
    for (const Argument& argument : list) {
      if (argument.array == nullptr || !argument.array->is_slice()) continue;
      attach(*argument.array, devices->size(), argument.target != nullptr);
    }
  }
  return make_call(function, outputs, arguments, input_count, work_group_size, form);
}

Call bind(const std::shared_ptr<const Function>& function, Arguments outputs, Arguments arguments,
          std::size_t input_count, std::size_t work_group_size, const Form& form) {
  Call call = check_call(function, outputs, arguments, input_count, work_group_size, form);
  if (call.ranks != nullptr) gather_arguments(call, outputs, form);
  return call;
}

void submit(const std::shared_ptr<Node>& node, Arguments outputs) {
  enrol(*node);
  for (const Argument& output : outputs) node->result_types.push_back(output.type);
  if (node->call.is_unsized) follow_input(*node);
  const char* reason = reason_to_run_now(*node, outputs);
  try {
    if (reason != nullptr) {
      log("not deferred: ", node->call.function->description(), ' ', reason);
      run_now(*node, outputs);
    } else {
      admit(*node);
      defer(node, outputs);
    }
  } catch (const Error&) {
    postpone_failure(node->call, outputs);
  }
  for (const Argument& output : outputs) {
    if (output.view) output.view->deliver();
  }
  free_orphans();
}

void submit_update(const std::shared_ptr<Node>& node, Value& target) {
  enrol(*node);
  node->outputs.resize(1);
  target.set_producer(node, node->outputs[0]);
  target.enter_in(nullptr);
  pending_nodes().push_back(*node);
}

void postpone_failure(const Call& call, Arguments outputs) {
  if (call.ranks == nullptr || call.ranks->is_talking()) throw;
  call.ranks->postpone_failure();
  for (const Argument& output : outputs) {
    const Shape& shape = call.result_shape;
    ArrayAccess::replace(*output.target,
                         Value::make(*output.type, shape.size(), call.share_of(shape)), shape);
    if (Value* result = ArrayAccess::value(*output.array))
      result->failure = std::current_exception();
  }
  for (const Extra& extra : call.extras) {
    if (extra.target != nullptr && extra.value) extra.value->failure = std::current_exception();
  }
}

}  // namespace ossicle::graph
