#include "launch/limits.hpp"

#include "support/text.hpp"

namespace ossicle::graph {

void blame_arguments(const Call& call, const runtime::Device& device, const DeviceError& error) {
  const auto limit = [&](std::size_t wanted, std::size_t most, const char* what,
                         const char* advice) {
    if (wanted <= most) return;
    refuse(*call.function, text("it has ", wanted, ' ', what, ", but ", device.info().name,
                                " allows ", most, ". ", advice, ". The failure: ", error.what()));
  };
  std::size_t constants = 0;
  std::size_t constant_bytes = 0;
  for (const Extra& extra : call.extras) {
    if (extra.parameter->kind != Parameter::Kind::constant) continue;
    ++constants;
    constant_bytes += extra.shape.size() * extra.type->size;
  }
  const runtime::Traits& traits = device.traits();
  const char* use_global = "Declare some as __global const";
  limit(constants, traits.max_constant_arguments, "__constant arguments", use_global);
  limit(constant_bytes, traits.max_constant_bytes, "bytes of __constant memory", use_global);
}

void check_argument_bytes(const Call& call, const runtime::Device& device, std::size_t bytes) {
  const std::size_t most = device.traits().max_parameter_bytes;
  if (bytes <= most) return;
  refuse(*call.function, text("the arguments take ", bytes, " bytes, but ", device.info().name,
                              " allows ", most, ". Gather some in a struct or a container"));
}

std::size_t extra_bytes(const Call& call) {
  std::size_t alignment = 8;
  for (const Extra& extra : call.extras) {
    alignment = std::max(alignment, extra.bytes.size() & -extra.bytes.size());
  }
  std::size_t bytes = 0;
  for (const Extra& extra : call.extras) {
    bytes += round_up(std::max<std::size_t>(extra.bytes.size(), 1), alignment);
    if (extra.kind != Extra::Kind::container && extra.kind != Extra::Kind::stored) continue;
    const std::size_t rank = extra.parameter->view_rank;
    bytes += 8 * (1 + std::max<std::size_t>(rank, 1) + (rank > 1 ? 1 : 0));  // its offset and sizes
  }
  return bytes;
}

}  // namespace ossicle::graph
