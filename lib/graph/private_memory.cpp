#include "graph/private_memory.hpp"

#include "graph/fusion.hpp"

namespace ossicle::graph {
namespace {

// A compiler may inline a function at each place where a skeleton's kernel calls it, with arrays of
// its own at each. A kernel that runs one work-item an element has one such place.
constexpr std::size_t most_call_sites = 16;
// An element is loaded, passed on, returned and stored.
constexpr std::size_t copies_of_an_element = 4;

}  // namespace

runtime::PrivateBytes private_bytes(const KernelSpec& spec, const runtime::Device& device) {
  const bool is_called_once = spec.call->function->common().kernel ||
                              (!spec.is_consumer() && runs_item_by_item(*spec.call));
  runtime::PrivateBytes bytes;
  const auto add_function = [&](const Function& function) {
    const rewriter::Frames& frames = function.on(device).module.frames;
    const std::size_t elements = copies_of_an_element * frames.elements;
    bytes.alone = std::max(bytes.alone, frames.deepest + elements);
    bytes.in_a_group += is_called_once ? frames.inlined + elements
                                       : most_call_sites * (frames.inlined + frames.elements);
  };
  const auto add = [&](const Call& call) {
    add_function(*call.function);
    if (call.second) add_function(*call.second);
  };
  if (spec.pipeline != nullptr) {
    for (const Pipeline::Stage& stage : spec.pipeline->stages()) add(*stage.call);
  }
  if (spec.is_consumer()) add(*spec.call);
  return bytes;
}

}  // namespace ossicle::graph
