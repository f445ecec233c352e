#include "runtime/stack.hpp"

#include <pthread.h>

#include <algorithm>

#include <ossicle/error.hpp>

#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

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

std::size_t items_on_a_stack(const KernelSource& source, const DeviceInfo& device) {
  const std::size_t room = room_on_a_stack();
  const auto [alone, in_a_group] = source.private_bytes;
  if (alone > room) {
    throw ArgumentError(text(source.description, ": its arrays take ", alone,
                             " bytes of private memory, but ", device.name, " has ", room,
                             ". Keep them in a container, or raise `ulimit -s`"));
  }
  return std::max<std::size_t>(room / std::max<std::size_t>(in_a_group, 1), 1);
}

}  // namespace ossicle::runtime
