#include "launch/kernels.hpp"

#include <unordered_map>

#include "codegen/generate.hpp"
#include "launch/describe.hpp"
#include "launch/limits.hpp"
#include "runtime/trace.hpp"

namespace ossicle::graph {

struct KernelText {
  std::string key;
  Generated generated;
  /// For the trace.
  std::string functions;
};

namespace {

/// The texts of kernels that are not built yet. The many launches of one call often have the same,
/// and a planner may try out a launch at each call, and never run it.
std::unordered_map<std::string_view, std::shared_ptr<const KernelText>>& waiting_texts() {
  static std::unordered_map<std::string_view, std::shared_ptr<const KernelText>> texts;
  return texts;
}

std::shared_ptr<const KernelText> text_of_kernel(const Description& description,
                                                 std::string_view key) {
  if (const auto known = waiting_texts().find(key); known != waiting_texts().end())
    return known->second;
  auto made = std::make_shared<const KernelText>(
      KernelText{std::string(key), generate(description), functions_in(description)});
  waiting_texts().emplace(made->key, made);
  return made;
}

}  // namespace

LazyKernel::LazyKernel(const Description& description, const Call& call, runtime::Device& device)
    : call_(&call), device_(&device) {
  const Description::Key bytes = description.key();
  const std::string_view key(bytes.data(), bytes.size());
  built_ = runtime::Kernel::find(device, key);
  if (is_built()) {
    if (runtime::trace::on()) runtime::trace::subject_of(*built_) = functions_in(description);
    return;
  }
  text_ = text_of_kernel(description, key);
  // A Stencil's many fields are left to the driver, which may take more than it promises.
  const std::size_t fields = description.load.leaves.size() + description.store.sinks.size();
  const std::size_t all = text_->generated.argument_bytes;
  check_argument_bytes(call, device, all - std::min(all, fields * buffer_argument_bytes));
}

bool LazyKernel::shares_build_with(const LazyKernel& other) const {
  return !is_built() && text_ == other.text_ && &device_->hardware() == &other.device_->hardware();
}

std::size_t LazyKernel::max_work_group_size() {
  if (!is_built()) {
    if (const auto most = runtime::Kernel::foreseen_group_size(*device_, text_->generated.source))
      return *most;
  }
  return built().max_work_group_size();
}

runtime::Kernel& LazyKernel::build() {
  waiting_texts().erase(text_->key);
  const runtime::trace::Cause cause(nullptr, &text_->functions);
  runtime::Kernel* kernel = runtime::Kernel::find(*device_, text_->key);
  try {
    if (kernel == nullptr) kernel = &runtime::Kernel::get(*device_, text_->generated.source);
  } catch (const DeviceError& error) {
    blame_arguments(*call_, *device_, error);
    check_argument_bytes(*call_, *device_, text_->generated.argument_bytes);
    throw;
  }
  kernel->file_under(*device_, text_->key);
  if (runtime::trace::on()) runtime::trace::subject_of(*kernel) = text_->functions;
  built_ = kernel;
  text_.reset();
  return *kernel;
}

}  // namespace ossicle::graph
