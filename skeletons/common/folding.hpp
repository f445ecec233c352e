#pragma once

#include "launch/launch.hpp"

namespace ossicle::skeletons {

/// A start value, or none, as an argument for the kernels of a folding function.
class Start {
 public:
  /// `bytes` may be null.
  Start(const graph::Function& function, const void* bytes);

  const graph::Extra* get() const { return extra_ ? &*extra_ : nullptr; }

 private:
  std::optional<graph::Extra> extra_;
};

/// Parses `T func(T, T, extras...)` for a skeleton with this name, and checks it.
std::shared_ptr<const graph::Function> folding_function(const char* skeleton, const Source& source,
                                                        const Type& type);

/// Refuses a function that cannot fold. A call checks again, for what a device's macros brought in.
void check_folding_function(const graph::Function& function);

/// The same for a call that regroups the operands. It also throws ArgumentError if the function is
/// known not to be associative, unless the user has vouched for it.
void check_fold(const graph::Call& call, bool vouched_for);

/// The size of a group that keeps this many bytes a work-item in local memory. Throws ArgumentError
/// if there is no room for the call's fixed size, or for even one.
std::size_t folding_group(const graph::Call& call, std::size_t bytes, const runtime::Device& device,
                          std::size_t most = 256);

/// How many of a GPU's packs make about this many bytes for a work-item, and at most 32 elements.
std::size_t gpu_loads(std::size_t element_size, std::size_t bytes_per_item);

/// The pack for `lanes.cl`.
std::size_t cpu_folding_pack(std::size_t element_size, bool commutative, std::size_t bytes = 128);

/// Whether a CPU can scan with the call's function by `vector_scan.cl`.
bool scans_in_vectors(const graph::Call& call, const runtime::Device& device);

/// Tells a kernel whether its elements are small enough for shuffles.
graph::Define small_elements(const Type& type);

/// The local memory that a hook's folds take for each work-item, which is 0 if shuffles join them.
std::size_t local_bytes_of_folds(const graph::Pipeline& hook, const runtime::Device& device);

}  // namespace ossicle::skeletons
