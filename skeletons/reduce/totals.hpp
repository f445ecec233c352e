#pragma once

#include "graph/launch.hpp"

namespace ossicle::skeletons {

/// What one pass of folding leaves: one total for each share of each part.
struct Totals {
  std::shared_ptr<graph::Value> value;
  /// Where each part's totals are.
  storage::Partition parts;
  /// For each part, the number of elements in a share.
  SmallVector<std::size_t> shares;
};

/// A start value, or none, as an argument for the kernels of a folding function.
class Start {
 public:
  /// `bytes` may be null.
  Start(const graph::Function& function, const void* bytes);

  const graph::Extra* get() const { return extra_ ? &*extra_ : nullptr; }

 private:
  std::optional<graph::Extra> extra_;
};

struct Folding {
  bool commutative = false;
  /// Applied if the pass leaves a single total.
  const graph::Extra* start = nullptr;
  /// Leaves one total a part; otherwise as many as keep the device busy.
  bool one_a_part = false;
  /// Each total must be that of a contiguous share, even for a commutative function.
  bool contiguous = false;
  /// Other ranks have totals too, so the start value must wait.
  bool partial = false;
  /// Every rank folds the same elements and must round alike, whatever its tuning file says.
  bool on_every_rank = false;
};

/// Folds the result of a pipeline, whose elements are of `type`, with the call's function.
Totals fold_pass(const graph::Call& call, const Type& type, const graph::Pipeline& pipeline,
                 const storage::Partition& parts, const Folding& folding);

/// Builds the kernels of such a pass without running it. A small input calls this for the passes
/// that it can do without, so that a larger one later causes no build.
void build_fold_pass(const graph::Call& call, const Type& type, const graph::Pipeline& pipeline,
                     const storage::Partition& parts, const Folding& folding);

/// Parses `T func(T, T, extras...)` for a skeleton with this name, and checks it.
std::shared_ptr<const graph::Function> folding_function(const char* skeleton, const Source& source,
                                                        const Type& type);

/// Refuses a function that cannot fold. A call checks again, for what a device's macros brought in.
void check_folding_function(const graph::Function& function);

/// The same for a call that regroups the operands. It also throws ArgumentError if the function is
/// known not to be associative, unless the user has vouched for it.
void check_fold(const graph::Call& call, bool vouched_for);

/// The size of a group that keeps one element a work-item in local memory. Throws ArgumentError if
/// there is no room for the call's fixed size, or for even one.
std::size_t folding_group(const graph::Call& call, const Type& type, const runtime::Device& device,
                          std::size_t most = 256);

/// How many of a GPU's packs make about this many bytes for a work-item, and at most 32 elements.
std::size_t gpu_loads(std::size_t element_size, std::size_t bytes_per_item);

/// The pack for `fold_cpu.cl`.
std::size_t cpu_folding_pack(std::size_t element_size, bool commutative, std::size_t bytes = 128);

/// Tells a kernel whether its elements are small enough for shuffles.
graph::Define small_elements(const Type& type);

}  // namespace ossicle::skeletons
