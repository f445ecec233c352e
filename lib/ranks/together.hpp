#pragma once

#include "runtime/process.hpp"
#include "runtime/ranks.hpp"

namespace ossicle::graph {

using runtime::Talks;

/// Those of the current context, or null if it is one process. It never makes a context.
runtime::Ranks* current_ranks();

/// Runs the body of a call that every rank makes; see `Ranks::run`.
template <class Body>
void together(Talks talks, const Body& body) {
  runtime::Ranks* ranks = current_ranks();
  if (ranks == nullptr) return body();
  const runtime::Lock lock;
  ranks->run(talks, std::cref(body));
}

}  // namespace ossicle::graph
