#pragma once

#include "launch/conveyor.hpp"
#include "launch/describe.hpp"
#include "launch/kernels.hpp"

namespace ossicle::graph {

/// Where a launch leaves the totals of its folds.
struct FoldPlaces {
  /// For each fold, one total for each group, at `range`. None if one group finishes them.
  std::span<const std::shared_ptr<Value>> partials;
  Range range;
  /// See `Launch::buffer`.
  Range extent = {};
  /// Null if every group has elements for every fold.
  Value* flags = nullptr;
  /// The launch also folds its groups' totals into the results.
  bool finishes = false;
  /// If it finishes several, the bytes of their Bundle.
  Value* bundle = nullptr;
};

/// One kernel on one part of a call. The planner gives it each name of its KernelFile.
class Launch {
 public:
  Launch(const storage::Part& part, const KernelSpec& spec);

  std::size_t max_work_group_size() { return kernel_.max_work_group_size(); }
  runtime::Device& device() const { return *device_; }
  std::size_t groups() const { return grid_.groups[0]; }

  Launch& number(std::string_view name, std::uint64_t value);
  /// With an `extent`, the range lies in a buffer that has room for all of that, so that several
  /// launches can fill one buffer. The value may be null.
  Launch& buffer(std::string_view name, Value* value, Range range, Access access,
                 Range extent = {});
  /// For a value of which the kernel reads only a range, but by the elements' own numbers.
  Launch& table(std::string_view name, Value* value, Range range);
  /// Says that what goes into a buffer depends only on the twin with this number, from 1.
  Launch& of_twin(std::string_view name, std::size_t twin);
  Launch& folds(const FoldPlaces& places);
  Launch& grid(std::size_t groups, std::size_t group_size);
  Launch& grid(const runtime::Grid& grid);

 private:
  friend class Runner;
  friend void build(std::span<Launch> launches);
  using Binding = KernelArguments::Binding;

  std::size_t give(std::span<const char* const> names, std::string_view name,
                   std::size_t first_bit);
  void await_turn() const;
  void prepare();
  void enqueue();
  void weigh_doubts();

  runtime::Device* device_;
  const Call* call_;
  const KernelFile* file_;
  const Pipeline* folding_;
  LazyKernel kernel_;
  runtime::Grid grid_;
  KernelArguments arguments_;
  /// Where the file's bindings and numbers begin; each buffer's offset comes before its numbers.
  std::size_t named_bindings_ = 0;
  std::size_t named_numbers_ = 0;
  /// The file's buffers and then its numbers that have not been given, one bit each.
  std::uint32_t missing_ = 0;
  /// Those of what it has written, with the places of their bindings.
  SmallVector<std::pair<std::size_t, runtime::Doubts>, 1> doubts_;
};

/// Builds the new kernels ahead of `run`, for a call that must fail before it has written anything.
void build(std::span<Launch> launches);

/// Builds the new kernels, moves what each launch lacks, then enqueues them all. If a build, a
/// transfer or an allocation fails, no container has changed. It lets go of the Lock for what it
/// has to wait for first. For a call in chunks, it moves and enqueues for one launch at a time.
void run(std::span<Launch> launches);

/// Collects a call's launches, with room for the usual few.
class Launches : public SmallVector<Launch, 2> {
 public:
  void build() { graph::build(std::span(data(), size())); }
  void run() { graph::run(std::span(data(), size())); }
};

}  // namespace ossicle::graph
