#pragma once

#include <functional>

#include <ossicle/context.hpp>

#include "contest.hpp"

namespace bench {

/// `set_up` and the steps of its Trial run in a context of their own, so it should make its own
/// containers.
inline Trial in_own_context(const ossicle::ContextOptions& options,
                            const std::function<Trial()>& set_up) {
  using ossicle::Context;
  const Context context{Context::current().devices().front().selector, options};
  const auto inside = [&]<class Result>(const std::function<Result()>& step) {
    if (!step) return step;
    return std::function<Result()>([context, step] {
      const Context::Scope use{context};
      return step();
    });
  };
  const Trial trial = inside(set_up)();
  return {inside(trial.run), inside(trial.result), inside(trial.prepare), inside(trial.note)};
}

/// Ossicle with fusion off, as a peer.
inline Contender unfused(const std::function<Trial()>& set_up) {
  return {"Ossicle, fusion off", [set_up] { return in_own_context({.fusion = false}, set_up); }};
}

}  // namespace bench
