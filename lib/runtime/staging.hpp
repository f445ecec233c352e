#pragma once

#include <array>

#include "runtime/opencl.hpp"
#include "support/range.hpp"

namespace ossicle::runtime {

class Device;

/// Moves large ranges between pageable memory and a device through a few pinned blocks. A driver
/// stages pageable memory on one thread, at a fraction of the bus's speed; here several threads
/// copy one block while another is on the bus. Only the caller's thread talks to the driver.
class Staging {
 public:
  /// Has read all of `from` on return; the last blocks may still be on the bus.
  void upload(Device& device, const std::byte* from, const cl::Buffer& to, Range bytes);
  /// Has written all of `to` on return.
  void download(Device& device, const cl::Buffer& from, Range bytes, std::byte* to);

  /// Frees the pinned blocks, through any queue of their context.
  void release(const cl::CommandQueue& queue);

 private:
  struct Block {
    cl::Buffer buffer;
    std::byte* data = nullptr;
    cl::Event in_flight;

    void wait();
  };

  /// The block for the piece with this number, once it is off the bus.
  Block& free_block(Device& device, std::size_t piece);

  std::array<Block, 3> blocks_;
};

}  // namespace ossicle::runtime
