#include "launch/kernels.hpp"

#include "codegen/generate.hpp"
#include "launch/describe.hpp"
#include "launch/limits.hpp"
#include "runtime/trace.hpp"

namespace ossicle::graph {
namespace {

runtime::Kernel& find_or_build(const Description& description, const Call& call,
                               runtime::Device& device) {
  const Description::Key bytes = description.key();
  const std::string_view key(bytes.data(), bytes.size());
  if (runtime::Kernel* known = runtime::Kernel::find(device, key)) return *known;
  const Generated generated = generate(description);
  // A Stencil's many fields are left to the driver, which may take more than it promises.
  const std::size_t fields = description.load.leaves.size() + description.store.sinks.size();
  check_argument_bytes(call, device,
                       generated.argument_bytes -
                           std::min(generated.argument_bytes, fields * buffer_argument_bytes));
  try {
    runtime::Kernel& kernel = runtime::Kernel::get(device, generated.source);
    kernel.file_under(device, key);
    return kernel;
  } catch (const DeviceError& error) {
    blame_arguments(call, device, error);
    check_argument_bytes(call, device, generated.argument_bytes);
    throw;
  }
}

}  // namespace

runtime::Kernel& kernel_for(const Description& kernel, const Call& call, runtime::Device& device) {
  if (!runtime::trace::on()) return find_or_build(kernel, call, device);
  const std::string functions = functions_in(kernel);
  const runtime::trace::Cause cause(nullptr, &functions);
  runtime::Kernel& found = find_or_build(kernel, call, device);
  runtime::trace::subject_of(found) = functions;
  return found;
}

}  // namespace ossicle::graph
