#include "runtime/stack.hpp"

#include <pthread.h>

#include <algorithm>

#include <ossicle/error.hpp>

#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

/// Far more than a GPU has. Intel's CPU runtime never ends the build of much larger arrays.
constexpr std::size_t most_private_bytes = std::size_t{16} << 20;

/// An eighth is left for the driver's own frames, and for variables that are no arrays.
std::size_t room_on_a_stack() {
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes - bytes / 8;
}

}  // namespace

std::size_t items_with_room(const KernelSource& source, const DeviceInfo& device, bool on_a_stack) {
  const std::size_t room = on_a_stack ? room_on_a_stack() : most_private_bytes;
  const auto [alone, in_a_group] = source.private_bytes;
  if (alone > room) {
    throw ArgumentError(text(source.description, ": its arrays take ", alone,
                             " bytes of private memory, but ", device.name, " has ", room,
                             ". Keep them in a container",
                             on_a_stack ? ", or raise `ulimit -s`" : ""));
  }
  if (!on_a_stack) return device.max_work_group_size;
  return std::clamp<std::size_t>(room / std::max<std::size_t>(in_a_group, 1), 1,
                                 device.max_work_group_size);
}

}  // namespace ossicle::runtime
