#pragma once

#include "codegen/description.hpp"
#include "runtime/kernel.hpp"

namespace ossicle::graph {

struct KernelText;

/// The kernel of a launch. A new one has its text generated at once, but is built only when it is
/// needed, so that several can be built side by side.
class LazyKernel {
 public:
  LazyKernel() = default;
  /// The call gets the blame if it cannot be built.
  LazyKernel(const Description& description, const Call& call, runtime::Device& device);

  bool is_built() const { return built_ != nullptr; }
  runtime::Kernel& built() { return is_built() ? *built_ : build(); }
  runtime::Device& device() const { return *device_; }
  /// Whether both are new, and one build will do for them.
  bool shares_build_with(const LazyKernel& other) const;

  /// Builds it if only the driver can tell.
  std::size_t max_work_group_size();

 private:
  runtime::Kernel& build();

  runtime::Kernel* built_ = nullptr;
  const Call* call_ = nullptr;
  runtime::Device* device_ = nullptr;
  std::shared_ptr<const KernelText> text_;
};

}  // namespace ossicle::graph
