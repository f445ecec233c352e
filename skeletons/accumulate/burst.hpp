#pragma once

#include "launch/launch.hpp"

namespace ossicle::skeletons {

/// OpenCL promises a kernel this many images.
inline constexpr std::size_t largest_burst = 128;

/// How many frames like that of `call` one launch takes: at most `wanted`, unless that is 0.
std::size_t burst_size(const graph::Call& call, std::size_t wanted);

/// The launches that fold the first `frames` of the `burst` sets of extras in `call`. The call's
/// cells begin at element `offset` of `target`.
graph::Launches plan_burst(const graph::Call& call, std::size_t burst, std::size_t frames,
                           graph::Value& target, std::size_t offset);

}  // namespace ossicle::skeletons
