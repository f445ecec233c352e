// A gather is a Map that looks its indices up, and is checked, deferred and fused like any other.

#include <ossicle/rearrange.hpp>

#include <ossicle/context.hpp>

#include "common/each.hpp"
#include "common/own_calls.hpp"
#include "rearrange/rearrange.hpp"
#include "schedule/submit.hpp"
#include "support/text.hpp"

namespace ossicle::detail {
namespace {

/// Whether kernels find a container in buffers of the library's, which are aligned for any word.
bool is_in_own_memory(const Argument& container) {
  const runtime::DeviceSet& devices = *devices_of(Context::current());
  for (std::size_t d = 0; d < devices.size(); ++d) {
    if (devices[d].shares_host_memory()) return false;
  }
  const graph::Value* value = ArrayAccess::value(ArrayAccess::whole(*container.array));
  // Ranks must agree on the function.
  return devices.ranks() == nullptr && (value == nullptr || !value->loan);
}

}  // namespace

void gather(const Argument& result, const Argument& source, const Argument& indices) {
  graph::together(graph::Talks::if_needed, [&] {
    static const auto* const operation =
        new auto(std::make_shared<const graph::Function>("gather"));
    const runtime::Lock lock;
    const Arguments outputs(&result, 1);
    if (indices.array == nullptr || !indices.array->is_unsized()) {
      // So that a mistake is reported by its place in the caller's arguments.
      graph::bind(*operation, outputs, std::array{source, indices}, 2, 0,
                  {.result_shape = *indices.shape, .any_shapes = true});
    }
    // These need no look at the devices.
    if (indices.array == nullptr || source.shape->size() == 0) {
      skeletons::check_indices(**operation, indices, source.shape->size());
    }

    // Every device sees the whole source, whatever its distribution.
    const skeletons::StandIn& element =
        skeletons::StandIn::of(*source.type, is_in_own_memory(source) && is_in_own_memory(result));
    const auto& lookup = skeletons::own_function(
        "gather",
        text(element.declaration, "Element element(", indices.type->name,
             " index, global const Element* source) { return source[index]; }"),
        {{&element.type}, false, {indices.type}}, true);
    const Placement anywhere;
    Argument table = source;
    table.placement = &anywhere;
    table.type = &element.type;
    graph::submit(graph::make_recycled<skeletons::EachNode>(graph::bind(
                      lookup, outputs, std::array{indices, table}, 1, 0, {.takes_unsized = true})),
                  outputs);
  });
}

}  // namespace ossicle::detail
