#pragma once

#include "launch/launch.hpp"

namespace ossicle::skeletons {

/// How many elements make whole 16-byte words, if that takes at most 64 bytes; otherwise 1.
std::size_t gpu_pack(std::size_t element_size);

/// The elements in each of a CPU's chunks: a multiple of `step`, at least `least`, and few enough
/// to give each core `chunks_per_core` chunks.
std::size_t cpu_chunk(const storage::Part& part, std::size_t step, std::size_t least,
                      std::size_t chunks_per_core);

/// Adds a launch with the call's fixed work-group size, or else with the largest up to `preferred`
/// that the device and the built kernel allow. The kernel gets it as OSC_GROUP, and it is returned.
std::size_t add_grouped(graph::Launches& launches, const storage::Part& part,
                        graph::KernelSpec spec, std::size_t preferred);

}  // namespace ossicle::skeletons
