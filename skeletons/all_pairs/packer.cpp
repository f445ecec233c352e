#include "all_pairs/packer.hpp"

#include "common/tiling.hpp"
#include "embedded/all_pairs_pack_cl.hpp"
#include "graph/fusion.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;

constexpr graph::KernelFile pack_kernel{"osc_pack", {&embedded::all_pairs_pack_cl}};

struct Constants {
  std::size_t share_of_memory = 8;

  std::size_t gpu_bytes = std::size_t{256} << 20;
  std::size_t gpu_group = 256;
  std::size_t gpu_slice = 8;
  std::size_t gpu_spread = 4;

  /// Small enough for the last cache.
  std::size_t cpu_bytes = std::size_t{16} << 20;
  std::size_t cpu_panels = 16;
  std::size_t cpu_slice = 64;
};
constexpr Constants fixed;

const std::shared_ptr<const graph::Function>& no_function() {
  static const auto* const none = new auto(std::make_shared<const graph::Function>("AllPairs"));
  return *none;
}

Call stand_in(const Call& call, graph::Operand input) {
  Call packing;
  packing.function = no_function();
  packing.devices = call.devices;
  input.parameter.reset();
  packing.inputs.push_back(std::move(input));
  return packing;
}

}  // namespace

Packer::Packer(const Call& call, std::size_t input)
    : call_(stand_in(call, call.inputs[input])), pipeline_(call_, call_.inputs[0]) {}

void Packer::pack(graph::Launches& launches, const storage::Part& part, const Lines& lines,
                  const Tile::Side& side, graph::Value& panels) const {
  if (lines.depth == 0 && !call_.inputs[0].value) return;  // an empty input has no buffer
  const bool gpu = part.device->wants_gpu_shapes();
  const std::size_t slice = gpu ? fixed.gpu_slice : fixed.cpu_slice;
  const std::size_t group =
      add_grouped(launches, part, {&pack_kernel, &call_, &pipeline_, 1, {{"OSC_SLICE", slice}}},
                  gpu ? fixed.gpu_group : 1);
  if (lines.depth == 0) return launches.pop_back();
  const std::size_t spread =
      gpu && lines.depth_step == 1 && lines.depth >= slice ? fixed.gpu_spread : 1;
  const std::size_t span = gpu ? group : fixed.cpu_panels * side.size();
  const std::size_t across = divide_up(round_up(lines.count, side.size()) * spread, span);
  graph::Launch& launch = launches.back();
  launch.buffer(&panels, {0, panels.storage.capacity()}, graph::Access::overwrite);
  for (const std::size_t number : {lines.first, lines.count, lines.depth, lines.line_step,
                                   lines.depth_step, side.size(), across}) {
    launch.number(number);
  }
  gpu ? launch.number(side.items).number(side.run).number(spread) : launch.number(span);
  launch.grid(across * divide_up(lines.depth, slice * spread), group);
}

void store_unpackable(const Call& call) {
  graph::Value* right = call.inputs[1].value.get();
  // Each device would compute it anew, and might round differently.
  if (right != nullptr && call.partition.size() > 1) {
    graph::store(*right, " is needed whole on each device of ", call);
  }
  for (const graph::Operand& input : call.inputs) {
    if (input.value && input.value->recipe &&
        input.value->recipe->call.function->options() != no_function()->options()) {
      graph::store(*input.value, " has build options, unlike the packing of ", call);
    }
  }
}

std::size_t panel_bytes(const runtime::Device& device) {
  return std::min(device.wants_gpu_shapes() ? fixed.gpu_bytes : fixed.cpu_bytes,
                  device.info().memory / fixed.share_of_memory);
}

}  // namespace ossicle::skeletons
