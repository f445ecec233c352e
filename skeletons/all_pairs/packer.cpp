#include "all_pairs/packer.hpp"

#include "common/tiling.hpp"
#include "embedded/all_pairs_pack_cl.hpp"

namespace ossicle::skeletons {
namespace {

using graph::Call;

constexpr graph::KernelFile pack_kernel{"osc_pack",
                                        {&embedded::all_pairs_pack_cl},
                                        {"panels"},
                                        {"first", "lines", "depth", "line_step", "depth_step",
                                         "width", "across", "items", "run", "spread", "span"}};

struct Constants {
  std::size_t gpu_group = 256;
  std::size_t gpu_slice = 8;
  std::size_t gpu_spread = 4;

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
    : call_(stand_in(call, call.inputs[input])),
      pipeline_(graph::Pipeline::loading(call_.inputs[0])) {}

void Packer::pack(graph::Launches& launches, const storage::Part& part, const Lines& lines,
                  const Tile::Side& side, graph::Value& panels) const {
  if (lines.depth == 0) return;
  const bool gpu = part.device->wants_gpu_shapes();
  const std::size_t slice = gpu ? fixed.gpu_slice : fixed.cpu_slice;
  const std::size_t group =
      add_grouped(launches, part, {&pack_kernel, &call_, &pipeline_, 1, {{"OSC_SLICE", slice}}},
                  gpu ? fixed.gpu_group : 1);
  const std::size_t spread =
      gpu && lines.depth_step == 1 && lines.depth >= slice ? fixed.gpu_spread : 1;
  const std::size_t span = gpu ? group : fixed.cpu_panels * side.size();
  const std::size_t across = divide_up(round_up(lines.count, side.size()) * spread, span);
  launches.back()
      .buffer("panels", &panels, {0, panels.storage.capacity()}, graph::Access::overwrite)
      .number("first", lines.first)
      .number("lines", lines.count)
      .number("depth", lines.depth)
      .number("line_step", lines.line_step)
      .number("depth_step", lines.depth_step)
      .number("width", side.size())
      .number("across", across)
      .number("items", side.items)
      .number("run", side.run)
      .number("spread", spread)
      .number("span", span)
      .grid(across * divide_up(lines.depth, slice * spread), group);
}

const char* why_unpackable(const Call& call, std::size_t input) {
  // Each device would compute it anew, and might round differently.
  if (input == 1 && call.partition.size() > 1) return " is needed whole on each device of ";
  return call.function->options() != no_function()->options()
             ? " has build options, unlike the packing of "
             : nullptr;
}

}  // namespace ossicle::skeletons
