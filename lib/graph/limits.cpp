#include "graph/limits.hpp"

#include "graph/extras.hpp"
#include "support/text.hpp"

namespace ossicle::graph {
namespace {

// A pointer and an offset.
constexpr std::size_t bytes_of_a_container = 16;
// The most that a skeleton's kernel takes for sizes and places.
constexpr std::size_t bytes_of_the_kernel = 136;

std::size_t argument_bytes(const Call& call) {
  const std::size_t containers = call.inputs.size() + call.function->signature().results.size();
  std::size_t bytes = bytes_of_the_kernel + containers * bytes_of_a_container;
  for (const Extra& extra : call.extras) {
    bytes += extra.kind == Extra::Kind::bytes ? extra.bytes.size() : bytes_of_a_container;
  }
  return bytes;
}

}  // namespace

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
  limit(argument_bytes(call), traits.max_parameter_bytes, "bytes of arguments",
        "Gather some in a struct or a container");
}

}  // namespace ossicle::graph
