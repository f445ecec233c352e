#include <ossicle/context.hpp>

#include <utility>

#include "ranks/together.hpp"
#include "runtime/selection.hpp"
#include "schedule/compute.hpp"
#include "schedule/exit.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

thread_local Context::Scope* innermost_scope = nullptr;

// Never destroyed at exit, so that globals can use it after `main`. The Lock, not a static's own
// guard, orders its construction: callers may already hold the Lock.
std::atomic<Context*> default_context = nullptr;

std::string list_or_default(std::string_view devices) {
  return std::string(devices.empty() ? environment("OSSICLE_DEVICES") : devices);
}

}  // namespace

runtime::Ranks* graph::current_ranks() {
  if (innermost_scope != nullptr) return devices_of(Context::current())->ranks();
  const runtime::Lock lock;
  return default_context != nullptr ? devices_of(*default_context)->ranks() : nullptr;
}

Context::Context() : Context("") {}

Context::Context(std::string_view devices, const ContextOptions& options)
    : Context(devices, options, {}) {}

Context::Context(std::string_view devices, const ContextOptions& options,
                 const detail::Membership& ranks)
    : Context(std::make_shared<runtime::DeviceSet>(list_or_default(devices), options, ranks)) {}

Context::Context(std::shared_ptr<runtime::DeviceSet> devices) : devices_(std::move(devices)) {
  graph::finish_at_exit();
}

Context& Context::current() {
  if (innermost_scope != nullptr) return innermost_scope->context_;
  if (Context* known = default_context) return *known;
  const runtime::Lock lock;
  if (default_context == nullptr) default_context = new Context;
  return *default_context;
}

void Context::set_default(const std::optional<Context>& context) {
  const runtime::Lock lock;
  delete default_context.exchange(context ? new Context(*context) : nullptr);
}

std::vector<DeviceInfo> Context::find(std::string_view devices) {
  const runtime::Lock lock;
  return runtime::describe_hardware(list_or_default(devices));
}

std::size_t Context::device_count() const { return devices_->size(); }

const std::vector<DeviceInfo>& Context::devices() const { return devices_->infos(); }

void Context::finish() const {
  const auto finish = [this] {
    {
      const runtime::Lock lock;
      graph::compute_all(devices_.get(), &graph::Value::is_owned);
      runtime::FaultLog::ask_all(devices_.get());
    }
    runtime::wait_for(devices_->pending_work());
    const runtime::Lock lock;
    runtime::FaultLog::throw_unreported(*devices_);
  };
  const Scope use(*this);
  graph::together(graph::Talks::always, finish);
}

Stats Context::stats() const {
  const runtime::Lock lock;
  return devices_->stats();
}

void Context::reset_stats() const {
  const runtime::Lock lock;
  Stats& stats = devices_->stats();
  stats = {.bytes_allocated = stats.bytes_allocated, .peak_bytes_allocated = stats.bytes_allocated};
}

Context::Scope::Scope(const Context& context) : context_(context), outer_(innermost_scope) {
  innermost_scope = this;
}

// Scopes on the heap may end in any order.
Context::Scope::~Scope() {
  Scope** link = &innermost_scope;
  while (*link != nullptr && *link != this) link = &(*link)->outer_;
  if (*link == this) *link = outer_;
}

}  // namespace ossicle
