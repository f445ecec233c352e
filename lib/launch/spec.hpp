#pragma once

#include "codegen/description.hpp"
#include "ir/chain.hpp"

namespace ossicle::graph {

/// An output that is larger than this has left the caches before it is read again.
inline constexpr std::size_t bytes_worth_streaming = std::size_t{16} << 20;

/// Up to this size, a fill's element travels as an argument.
inline constexpr std::size_t largest_filling = 32;

/// A store hook, and the elements that a launch hands it.
struct Stored {
  const Pipeline* hook = nullptr;
  Range range = {};
  /// If given, the sinks' buffers have room for this, so that several launches can fill one.
  Range extent = {};
};

/// What a planner asks of a kernel. See `generate` for what the kernel can then use.
struct KernelSpec {
  const KernelFile* file = nullptr;
  /// The call that is being run.
  const Call* call = nullptr;
  /// Null for a kernel that reads only buffers of its own.
  const Pipeline* load = nullptr;
  /// The number of elements that the hooks take as a pack.
  std::size_t pack = 1;
  SmallVector<Define, 8> defines = {};
  /// A value of the first parameter type of the call's second function, or else of its only one.
  const Extra* start = nullptr;
  Stored store = {};
  /// The store hook is given elements of the input, and not results of the function.
  bool passes_input = false;
  /// The kernel reads its inputs through OSC_STORED.
  bool reads_buffers = false;
  /// One value for each of the function's inputs, or none.
  std::span<const Extra> fills = {};
  /// Generated code for the kernel, from `intern`.
  const std::string* glue = nullptr;
  /// If not 0, the call holds this many sets of the function's extras.
  std::size_t burst = 0;
  std::span<Node* const> twins = {};
  /// In place of the two hooks: the first steps of a chain, and the joints up to the last of those.
  const Chain* chain = nullptr;
  std::span<const Stored> steps = {};
  /// The hooks find their own positions, although the file has a spot.
  bool packs_cross_rows = false;
  /// What the store hook is given ends in an addition, which no compiler contracts with later ones.
  bool gives_sums = false;
  /// If not 0, the registers that a work-item may take on a GPU whose compiler can be told.
  std::uint8_t most_registers = 0;

  bool locates_hooks() const { return file->spot != nullptr && !packs_cross_rows; }

  /// The hook that feeds folds, if any does.
  const Pipeline* folding() const {
    if (load != nullptr && !load->folds.empty()) return load;
    const Pipeline* hook = last().hook;
    return hook != nullptr && !hook->folds.empty() ? hook : nullptr;
  }
  const Stored& last() const { return steps.empty() ? store : steps.back(); }
};

/// The one lasting copy of this text, so that its address identifies it. Needs the Lock.
const std::string* intern(const std::string& text);

}  // namespace ossicle::graph
