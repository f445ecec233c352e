#include <ossicle/context.hpp>

#include "graph/deferral.hpp"
#include "graph/exit.hpp"
#include "runtime/process.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

thread_local Context::Scope* innermost_scope = nullptr;

}  // namespace

Context::Context() : Context("") {}

Context::Context(std::string_view devices, const ContextOptions& options)
    : devices_(std::make_shared<runtime::DeviceSet>(
          devices.empty() ? environment("OSSICLE_DEVICES") : devices, options)) {
  graph::finish_at_exit();
}

Context& Context::current() {
  if (innermost_scope != nullptr) return innermost_scope->context_;
  // Never destroyed, so that globals can use it after `main`. The Lock, not a static's own guard,
  // orders its construction: callers may already hold the Lock.
  static Context* default_context = nullptr;
  const runtime::Lock lock;
  if (default_context == nullptr) default_context = new Context;
  return *default_context;
}

std::size_t Context::device_count() const { return devices_->size(); }

const std::vector<DeviceInfo>& Context::devices() const { return devices_->infos(); }

void Context::finish() const {
  {
    const runtime::Lock lock;
    graph::compute_all(devices_.get());
  }
  runtime::wait_for(devices_->pending_work());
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
