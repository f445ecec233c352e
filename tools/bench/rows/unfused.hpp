#pragma once

#include <functional>

#include <ossicle/context.hpp>

#include "contest.hpp"

namespace bench {

/// Ossicle with fusion off, as a peer. `set_up` and the steps of its Trial run in a context of
/// their own, so it should make its own containers.
inline Contender unfused(const std::function<Trial()>& set_up) {
  using ossicle::Context;
  const auto in_own_context = [set_up] {
    const Context context{Context::current().devices().front().selector, {.fusion = false}};
    const auto inside = [&]<class Result>(const std::function<Result()>& step) {
      if (!step) return step;
      return std::function<Result()>([context, step] {
        const Context::Scope use{context};
        return step();
      });
    };
    const Trial trial = inside(set_up)();
    return Trial{inside(trial.run), inside(trial.result), inside(trial.prepare),
                 inside(trial.note)};
  };
  return {"Ossicle, fusion off", in_own_context};
}

}  // namespace bench
