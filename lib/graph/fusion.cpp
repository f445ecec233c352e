#include "graph/fusion.hpp"

#include "graph/deferral.hpp"
#include "graph/spans.hpp"
#include "runtime/process.hpp"
#include "support/log.hpp"

namespace ossicle::graph {
namespace {

// Longer kernels gain little: the traffic that is left is a small share of what was saved.
constexpr std::size_t most_calls = 16;
constexpr std::size_t most_arrays = 12;
// Every device with images takes this many samplers, and more images.
constexpr std::size_t most_images_and_samplers = 16;
constexpr std::size_t buffer_argument_bytes = 16;
constexpr std::size_t view_size_bytes = 24;

/// At most what a kernel takes for a call's results and extras.
std::size_t own_argument_bytes(const Call& call) {
  std::size_t bytes = call.function->signature().results.size() * buffer_argument_bytes;
  for (const Extra& extra : call.extras) {
    // Rounding up twice covers the padding before a wide argument.
    bytes += extra.kind == Extra::Kind::bytes
                 ? round_up(extra.bytes.size(), 8) * (extra.bytes.size() > 8 ? 2 : 1)
                 : buffer_argument_bytes + view_size_bytes;
  }
  return bytes;
}

/// What a kernel for some calls and all that is deferred below them would take.
struct Footprint {
  SmallVector<const Call*, most_calls> calls;
  SmallVector<const Value*, most_arrays> arrays;
  std::size_t argument_bytes = 0;
  std::size_t images_and_samplers = 0;

  void add(const Call& call) {
    if (std::ranges::find(calls, &call) != calls.end()) return;
    calls.push_back(&call);
    argument_bytes += own_argument_bytes(call);
    for (const Extra& extra : call.extras) {
      if (extra.kind == Extra::Kind::image || extra.kind == Extra::Kind::sampler) {
        ++images_and_samplers;
      }
    }
    for (const Operand& input : call.inputs) {
      if (!input.value) continue;
      if (input.value->recipe) {
        add(input.value->recipe->call);
      } else if (std::ranges::find(arrays, input.value.get()) == arrays.end()) {
        arrays.push_back(input.value.get());
        argument_bytes += buffer_argument_bytes;
      }
    }
  }
};

Footprint footprint(const Call& call) {
  Footprint result;
  result.add(call);
  return result;
}

bool leaves_room(const Call& call, std::size_t argument_bytes) {
  return std::ranges::all_of(call.partition, [&](const storage::Part& part) {
    return argument_bytes <= part.device->traits().max_parameter_bytes / 2;
  });
}

bool fits_one_kernel(const Call& call) {
  const Footprint taken = footprint(call);
  return taken.calls.size() <= most_calls && taken.arrays.size() <= most_arrays &&
         taken.images_and_samplers <= most_images_and_samplers &&
         leaves_room(call, taken.argument_bytes);
}

/// Whether a consumer's devices might fetch each other's elements from a host copy that has changed
/// since the producer's call.
bool would_see_host(const Call& producer, const Call& consumer) {
  const bool keeps_to_part =
      consumer.function->signature().reads == detail::Signature::Reads::elements &&
      !consumer.second;
  return consumer.partition.size() > 1 && !keeps_to_part &&
         std::ranges::any_of(footprint(producer).arrays,
                             [](const Value* array) { return array->storage.is_apart(); });
}

/// Completes "the producer ... the consumer".
const char* reason_not_to_fuse(const Call& producer, const Call& consumer) {
  const storage::Partition& parts = producer.partition;
  if (runs_item_by_item(consumer)) return " cannot join the fixed work-items of ";
  if (producer.function->options() != consumer.function->options() ||
      (consumer.second && producer.function->options() != consumer.second->options())) {
    return " has other build options than ";
  }
  if (would_see_host(producer, consumer)) return " has inputs that the host may change before ";
  // Another device might round differently.
  const bool same_parts = producer.shape == consumer.shape
                              ? parts == consumer.partition
                              : parts.size() == 1 && consumer.partition.size() == 1 &&
                                    parts[0].device == consumer.partition[0].device;
  return same_parts ? nullptr : " has other devices or parts than ";
}

}  // namespace

std::vector<const Call*> deferred_calls(const Value& value) {
  const Footprint taken = footprint(value.recipe->call);
  return {taken.calls.begin(), taken.calls.end()};
}

void store(Value& value, const char* reason, const Call& consumer) {
  if (!value.recipe) return;
  log("not fused: ", value.recipe->call.function->description(), reason,
      consumer.function->description());
  compute(value);
}

bool runs_item_by_item(const Call& call) {
  return call.function->common().effects.work_items || call.work_group_size != 0;
}

const char* reason_to_run_now(const Call& call, Arguments outputs) {
  const Module& module = call.function->common();
  if (!call.devices->fusion()) return "runs with fusion off";
  if (runtime::exiting()) return "runs after main";
  if (module.effects.work_items) return "uses work-item functions or local memory";
  if (module.effects.side_effects) return "has side effects";
  // The compiler may then round an element in whatever way suits the code around it.
  for (const std::string& option : call.function->source().options()) {
    if (option == "-cl-fast-relaxed-math" || option == "-cl-unsafe-math-optimizations") {
      return "is built with unsafe maths";
    }
  }
  if (call.work_group_size != 0) return "has a fixed work-group size";
  if (outputs.empty() || call.shape.size() == 0) return "has no result";
  if (!outputs[0].temporary) return "has a leading out(...)";
  for (const Extra& extra : call.extras) {
    if (extra.target != nullptr) return "has an out(...) argument";
    if (extra.parts) return "has a block-distributed extra argument";
  }
  // Devices limit the number and the total size of these.
  for (const Parameter& parameter : module.parameters) {
    if (parameter.kind == Parameter::Kind::constant) return "has a __constant argument";
  }
  // It could not be fused anyway, and if they are too many, it is this call that must say so.
  if (!leaves_room(call, own_argument_bytes(call) + call.inputs.size() * buffer_argument_bytes)) {
    return "has too many arguments";
  }
  const char* reason = nullptr;
  for_each_value(call, [&](const Value& value) {
    if (value.loan) reason = "works on borrowed memory";
    if (is_open(value)) reason = "works on a container whose span from write() is alive";
  });
  return reason;
}

void store_unfusable(const Call& call) {
  for_each_value(call, settle);
  for (const Extra& extra : call.extras) {
    if (extra.value && extra.value->recipe) store(*extra.value, " is an extra argument of ", call);
  }
  for (const Operand& input : call.inputs) {
    if (!input.value || !input.value->recipe) continue;
    if (const char* reason = reason_not_to_fuse(input.value->recipe->call, call)) {
      store(*input.value, reason, call);
    }
  }
  const auto depth = [](const Operand& input) {
    return input.value && input.value->recipe ? footprint(input.value->recipe->call).calls.size()
                                              : 0;
  };
  while (!fits_one_kernel(call)) {
    const Operand& largest = *std::ranges::max_element(call.inputs, {}, depth);
    if (depth(largest) == 0) break;
    store(*largest.value, " would make too large a kernel with ", call);
  }
}

}  // namespace ossicle::graph
