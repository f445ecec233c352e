#include <ossicle/detail/progress.hpp>

#include "runtime/fault_log.hpp"
#include "runtime/process.hpp"
#include "schedule/compute.hpp"
#include "schedule/refusals.hpp"

namespace ossicle::detail {
namespace {

/// The host does a Scalar's arithmetic itself.
void compute_on_devices(graph::Value& value) {
  const std::shared_ptr<graph::Node> node = value.producer;
  if (!node || node->pattern.role != graph::Role::scalar) return graph::compute(value);
  for (const graph::Operand& input : node->call.inputs) compute_on_devices(*input.value);
}

}  // namespace

void set_named(const Array& array, bool is_named) {
  const runtime::Lock lock;
  if (graph::Value* value = ArrayAccess::value(array)) value->named = is_named;
}

bool takes_any_shape(const Array& array) {
  const runtime::Lock lock;
  SmallVector<graph::Node*, 16> producers;
  graph::collect_producers({ArrayAccess::share(array)}, producers);
  return std::ranges::all_of(producers, [](const graph::Node* node) {
    return node->pattern.role == graph::Role::each && node->index_map() == nullptr &&
           std::ranges::all_of(node->call.inputs,
                               [](const graph::Operand& input) { return input.value != nullptr; });
  });
}

bool begin_computing(const Array& array) {
  const runtime::Lock lock;
  graph::Value* value = ArrayAccess::value(array);
  if (value == nullptr || value->readable != nullptr) return false;
  compute_on_devices(*value);
  return !std::ranges::all_of(runtime::all_pending_work(), &runtime::Fence::passed);
}

bool begin_computing(const Context& context) {
  const runtime::Lock lock;
  const runtime::DeviceSet& devices = *devices_of(context);
  graph::compute_all(&devices, &graph::Value::is_owned);
  runtime::FaultLog::ask_all(&devices);
  return !std::ranges::all_of(devices.pending_work(), &runtime::Fence::passed);
}

void await_devices(const Context& context) {
  runtime::wait_for(devices_of(context)->pending_work());
}

void abandon_devices() { runtime::abandon_drivers(); }

}  // namespace ossicle::detail
