#pragma once

#include "launch/spec.hpp"

namespace ossicle::graph {

/// The functions of a kernel, one bit for each record, and last the kernel's own work. A result is
/// not to blame for a failed check of a step that it does not depend on.
using Steps = std::uint64_t;
inline constexpr Steps own_step = Steps{1} << 63;

/// What one launch gives a kernel.
struct KernelArguments {
  /// One that is not a number.
  struct Binding {
    enum class Kind : std::uint8_t { bytes, local, buffer, image, counter, log };

    Kind kind;
    Access access = Access::read;
    /// The place of a buffer's offset among the numbers.
    std::uint16_t offset = 0;
    std::size_t size = 0;
    const void* bytes = nullptr;
    /// May be null.
    Value* value = nullptr;
    Range range = {};
    Range extent = {};
    runtime::Region region = {};
    /// The kernel counts elements from 0, and not from the beginning of the range.
    bool is_absolute = false;
    /// The steps that read it, and those that what is written to it depends on.
    Steps read_by = own_step;
    Steps depends_on = 0;
  };
  /// A function with checks.
  struct Checked {
    std::size_t record;
    const std::shared_ptr<const runtime::FaultLog::Explainer>* explainer;
  };

  SmallVector<Binding, 8> bindings;
  SmallVector<std::uint64_t, 32> numbers;
  SmallVector<Checked, 1> checked;
  /// What the kernel's work for its first function depends on, and then for each twin.
  SmallVector<Steps, 1> own_sources;
  /// Where those for the folds begin: two bindings for each, then the flags, the word for what was
  /// found, the counter and, for several folds, their Bundle; and the number that says whether the
  /// launch finishes them.
  std::size_t fold_bindings = 0;
  std::size_t fold_number = 0;
};

/// Lists a kernel's parameters and this launch's arguments for them, side by side. The names of the
/// KernelFile are not among them.
Description describe(const storage::Part& part, const KernelSpec& spec, KernelArguments& arguments);

/// Such as `Zip "mul" + Reduce "add"`, in the order in which an element meets them.
std::string functions_in(const Description& kernel);

}  // namespace ossicle::graph
