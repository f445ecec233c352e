#pragma once

#include "runtime/kernel.hpp"
#include "runtime/opencl.hpp"
#include "support/digest.hpp"

namespace ossicle::runtime {

/// Stands for all that a kernel's binary depends on.
Digest key_of(const Hardware& hardware, const KernelSource& source);

/// Whether a build is in a place where `Unlocked` is allowed.
enum class Building : std::uint8_t { unlocked, locked };

/// Takes the kernel from the disk cache, else builds it. The driver gets `suffix` after its text.
cl::Kernel build_kernel(Device& device, const KernelSource& source, Building how,
                        std::string_view suffix = "");

}  // namespace ossicle::runtime
