#pragma once

#include <map>

#include <ossicle/detail/registry.hpp>
#include <ossicle/map.hpp>

#include "ready/sources.hpp"
#include "runtime/process.hpp"

namespace ossicle::skeletons {

using AnyMap = detail::registry::Opened<detail::Elementwise>;

/// Makes each at its first use, and keeps it for good.
template <class Key, class Made, class Make>
const Made& remembered(const Key& key, const Make& make) {
  static auto* const known = new std::map<Key, std::unique_ptr<const Made>>;
  const runtime::Lock lock;
  const auto found = known->find(key);
  return *(found != known->end() ? found : known->emplace(key, make()).first)->second;
}

/// Runs a Map whose inputs are Scalars, of which every rank has its own copy.
void run_on_scalars(const AnyMap& map, const detail::Argument& output, detail::Arguments arguments);

/// Runs an operation of `each` into a new container.
detail::Array result_of(const detail::ready::Call& call, Numeric result, int rank,
                        std::initializer_list<detail::Argument> operands);

}  // namespace ossicle::skeletons
