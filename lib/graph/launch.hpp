#pragma once

#include <string_view>

#include "graph/pipeline.hpp"
#include "runtime/kernel.hpp"

namespace ossicle::graph {

/// A skeleton's kernel. Each is a constant, so its address identifies it.
struct KernelFile {
  const char* name;
  /// The building blocks that it uses, then its own file.
  std::array<const std::string_view*, 6> texts;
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
  /// Null for a kernel that reads only buffers of its own.
  const Pipeline* pipeline = nullptr;
  /// The number of elements that `osc_load_pack` handles.
  std::size_t pack = 1;
  SmallVector<Define> defines = {};
  /// A value of the first parameter type of the call's second function, or else of its only one.
  const Extra* start = nullptr;
  /// One value for each of the function's inputs, or none.
  std::span<const Extra> fills = {};
  /// Generated code for the kernel, from `intern`.
  const std::string* glue = nullptr;
  /// If not 0, the call holds this many sets of the function's extras.
  std::size_t burst = 0;

  /// Whether the kernel calls the function itself; otherwise that is the pipeline's last stage.
  bool is_consumer() const { return pipeline == nullptr || !pipeline->results().empty(); }
  /// Each stage has a record for failed checks. This one follows them, for the kernel's own
  /// function.
  std::size_t own_record() const { return pipeline != nullptr ? pipeline->stages().size() : 0; }
  /// The types of what the kernel reads: the pipeline's results, or else the call's inputs.
  SmallVector<Pipeline::Result, 2> inputs() const;
};

/// The one lasting copy of this text, so that its address identifies it. Needs the Lock.
const std::string* intern(const std::string& text);

/// One kernel on one part of a call. The kernel's parameters are `OSC_PARAMETERS` and then its own,
/// which the planner adds in order.
class Launch {
 public:
  /// Builds the kernel if it is new.
  Launch(const storage::Part& part, const KernelSpec& spec);

  std::size_t max_work_group_size() const { return kernel_->max_work_group_size(); }

  /// For a `ulong` parameter.
  Launch& number(std::uint64_t value);
  /// For an `OSC_BUFFER` parameter. With an `extent`, the range lies in a buffer that has room for
  /// all of that, so that several launches can fill one buffer.
  Launch& buffer(Value* value, Range range, Access access, Range extent = {});
  /// For an image parameter.
  Launch& image(Value* value, Access access);
  Launch& grid(std::size_t groups, std::size_t group_size);
  Launch& grid(const runtime::Grid& grid);

  /// Moves what each launch lacks, then enqueues them all. If a transfer or an allocation fails,
  /// no container has changed.
  friend void run(std::span<Launch> launches);

 private:
  /// The stages of the pipeline, one bit each, and last the kernel's own work. A result that is
  /// stored on the way is not to blame for a check that fails after it.
  using Steps = std::uint64_t;
  static constexpr Steps own_step = Steps{1} << 63, all_steps = ~Steps{0};

  struct Binding {
    enum class Kind : std::uint8_t { number, bytes, local, buffer, image, log, end_of_generated };

    Kind kind;
    Access access = Access::read;
    std::uint64_t number = 0;  // or the size in bytes
    const void* bytes = nullptr;
    Value* value = nullptr;
    Range range = {};
    Range extent = {};
    runtime::Region region = {};
    /// The steps that read it, and those that what is written to it depends on.
    Steps read_by = own_step;
    Steps depends_on = all_steps;
    runtime::Doubts doubts = {};
  };
  struct Checked {
    std::size_t record;
    Steps step;
    std::shared_ptr<const runtime::FaultLog::Explainer> explainer;
  };

  void bind_pipeline(const Pipeline& pipeline, Range part);
  void bind_extras(const Call& call, Steps step);
  void bind_extra(const Extra& extra);
  void bind_log(const KernelSpec& spec);
  void enqueue();
  void weigh_doubts();
  template <class Visit>
  void for_each_buffer(const Visit& visit);

  runtime::Device* device_;
  const Call* call_;
  runtime::Kernel* kernel_;
  runtime::Grid grid_;
  SmallVector<Binding, 16> bindings_;
  SmallVector<Checked, 1> checked_;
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
