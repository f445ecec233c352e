#pragma once

#include <memory>

#include "runtime/memory.hpp"

namespace ossicle::storage {

// Only a trace needs to know whether the host has made devices' copies old, so that is kept beside
// the storage, by its main copy on the host. Both need the Lock.

void set_rewritten(const std::shared_ptr<runtime::Memory>& host, bool rewritten);
bool is_rewritten(const std::shared_ptr<runtime::Memory>& host);

}  // namespace ossicle::storage
