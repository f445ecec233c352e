#include "codegen/private_memory.hpp"

namespace ossicle::graph {
namespace {

// A compiler may inline a function at each place where a skeleton's kernel calls it, with arrays of
// its own at each. A kernel that runs one work-item an element has one such place.
constexpr std::size_t most_call_sites = 16;
// An element is loaded, passed on, returned and stored.
constexpr std::size_t copies_of_an_element = 4;

}  // namespace

runtime::PrivateBytes private_bytes(const Description& kernel) {
  runtime::PrivateBytes bytes;
  std::size_t records = 0;
  for (const Description::Use& use : kernel.uses) {
    if (use.record < records) continue;  // a further frame of a burst
    records = use.record + 1;
    const rewriter::Frames& frames = use.code->module.frames;
    const std::size_t elements = copies_of_an_element * frames.elements;
    bytes.alone = std::max(bytes.alone, frames.deepest + elements);
    bytes.in_a_group += kernel.head.is_called_once
                            ? frames.inlined + elements
                            : most_call_sites * (frames.inlined + frames.elements);
  }
  return bytes;
}

}  // namespace ossicle::graph
