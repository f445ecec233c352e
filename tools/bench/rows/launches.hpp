#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include <ossicle/context.hpp>

#include "trial.hpp"

namespace bench {

/// For a row that divides its time by a number of launches: the Trial fails if its last run made
/// fewer, as it would if calls were dropped or shared a kernel.
inline Trial launching(std::uint64_t launches, const Trial& trial) {
  const auto so_far = [] { return ossicle::Context::current().stats().launches; };
  const auto before = std::make_shared<std::uint64_t>();
  Trial counted = trial;
  counted.prepare = [=] {
    if (trial.prepare) trial.prepare();
    *before = so_far();
  };
  counted.result = [=] {
    if (const std::uint64_t made = so_far() - *before; made < launches) {
      throw std::runtime_error("the timed run made " + std::to_string(made) + " launches, not " +
                               std::to_string(launches));
    }
    return trial.result();
  };
  return counted;
}

}  // namespace bench
