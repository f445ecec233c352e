#include "segments/entries.hpp"

#include <bit>

#include "common/tiling.hpp"

namespace ossicle::skeletons {
namespace {

constexpr std::size_t most_local_bytes = 40960;

}  // namespace

EntryType::EntryType(const graph::Call& call) : call_(call), element_(*call.inputs.back().type) {
  type_.alignment = std::max(element_.alignment, sizeof(std::uint32_t));
  type_.size = round_up(element_.size, type_.alignment) + type_.alignment;
}

graph::KernelSpec EntryType::spec(const graph::KernelFile& file, const graph::Pipeline* load,
                                  const graph::Extra* start) const {
  return {.file = &file,
          .call = &call_,
          .load = load,
          .defines = {{"OSC_ENTRY_BYTES", type_.size}, small_elements(element_)},
          .start = start};
}

std::size_t EntryType::add(graph::Launches& launches, const storage::Part& part,
                           const graph::KernelSpec& spec, std::size_t most,
                           std::size_t bytes) const {
  const runtime::Device& device = *part.device;
  if (!device.wants_gpu_shapes()) return add_grouped(launches, part, spec, 1);
  bytes += type_.size;
  folding_group(call_, bytes, device);
  const std::size_t room = std::min(most_local_bytes, device.info().local_memory);
  most = std::min({most, room / bytes, device.info().max_work_group_size});
  return add_grouped(launches, part, spec, std::bit_floor(std::max<std::size_t>(most, 1)));
}

}  // namespace ossicle::skeletons
