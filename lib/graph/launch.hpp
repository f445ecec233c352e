#pragma once

#include <string_view>

#include "graph/pipeline.hpp"
#include "runtime/kernel.hpp"

namespace ossicle::graph {

/// A skeleton's kernel. Each is a constant, so its address identifies it.
struct KernelFile {
  const char* name;
  /// The building blocks that it uses, then its own file.
  std::array<const std::string_view*, 4> texts;
};

/// A macro for the kernel, such as a tile's size. It must not depend on a call's values or sizes.
struct Define {
  const char* name;
  std::size_t value;
};

/// Everything that a kernel's text depends on. See `generate` for what the kernel can then use.
struct KernelSpec {
  const KernelFile* file = nullptr;
  /// The call that is being run.
  const Call* call = nullptr;
  const Pipeline* pipeline = nullptr;
  /// The number of elements that `osc_load_pack` handles.
  std::size_t pack = 1;
  SmallVector<Define> defines = {};
  /// A value of the function's first parameter type, for a pipeline with a result.
  const Extra* start = nullptr;
};

/// One kernel on one part of a call. The kernel's parameters are `OSC_PARAMETERS` and then its own,
/// which the planner adds in order.
class Launch {
 public:
  /// Builds the kernel if it is new.
  Launch(const storage::Part& part, const KernelSpec& spec);

  std::size_t max_work_group_size() const { return kernel_->max_work_group_size(); }

  /// For a `ulong` parameter.
  Launch& number(std::uint64_t value);
  /// For an `OSC_BUFFER` parameter.
  Launch& buffer(Value* value, Range range, Access access);
  Launch& grid(std::size_t groups, std::size_t group_size);

  /// Moves what each launch lacks, then enqueues them all. If a transfer or an allocation fails,
  /// no container has changed.
  friend void run(std::span<Launch> launches);

 private:
  struct Binding {
    enum class Kind : std::uint8_t { number, bytes, local, buffer, end_of_generated };

    Kind kind;
    Access access = Access::read;
    std::uint64_t number = 0;  // or the size in bytes
    const void* bytes = nullptr;
    Value* value = nullptr;
    Range range = {};
    runtime::Region region = {};
  };

  void bind_pipeline(const Pipeline& pipeline, Range part);
  void bind_extras(const Call& call);
  void bind_extra(const Extra& extra, const Parameter& parameter);
  void enqueue();
  template <class Visit>
  void for_each_buffer(const Visit& visit);

  runtime::Device* device_;
  const Call* call_;
  runtime::Kernel* kernel_;
  runtime::Grid grid_;
  SmallVector<Binding, 16> bindings_;
};

void run(std::span<Launch> launches);

/// Whether a CPU should write this part of an output past its caches. That saves reading each line
/// first, unless it was just read as an input.
bool should_stream(const Pipeline& pipeline, const Value& output, Range part);

/// Collects a call's launches, with room for the usual few.
class Launches : public SmallVector<Launch, 2> {
 public:
  void run() { graph::run(std::span(data(), size())); }
};

}  // namespace ossicle::graph
