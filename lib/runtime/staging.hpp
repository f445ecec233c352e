#pragma once

#include <array>

#include "runtime/memory.hpp"
#include "runtime/opencl.hpp"

namespace ossicle::runtime {

/// Moves large ranges between pageable memory and a device through a few pinned blocks. A driver
/// stages pageable memory on one thread, at a fraction of the bus's speed; here several threads
/// copy one block while another is on the bus. Only the caller's thread talks to the driver.
class Staging {
 public:
  /// The moves in one direction, and their queue.
  struct Lane {
    Queue* queue = nullptr;
    std::span<const Move> moves = {};
  };

  /// On return it has read all that goes `up`, of which the last blocks may still be on the bus,
  /// and has written all that comes `down`.
  void move(Device& device, const Lane& up, const Lane& down);

  /// Frees the pinned blocks, through any queue of their context.
  void release(const cl::CommandQueue& queue);

 private:
  struct Block {
    cl::Buffer buffer;
    std::byte* data = nullptr;
    cl::Event in_flight;

    void wait();
  };
  static constexpr std::size_t blocks_in_lane = 3;

  /// The block with this number, once it is off the bus.
  Block& free_block(Device& device, Queue& queue, std::size_t number);

  std::array<Block, 2 * blocks_in_lane> blocks_;
};

}  // namespace ossicle::runtime
