#pragma once

#include <array>
#include <vector>

#include "runtime/opencl.hpp"
#include "support/range.hpp"

namespace ossicle::runtime {

class Device;

/// Moves large ranges between pageable memory and a device through small pinned blocks. A driver
/// stages pageable memory on one thread, at a fraction of the bus's speed; here several threads
/// each copy one block while their other block is on the bus.
class Staging {
 public:
  /// Has read all of `from` on return; the last blocks may still be on the bus.
  void upload(Device& device, const std::byte* from, const cl::Buffer& to, Range bytes);
  /// Has written all of `to` on return.
  void download(Device& device, const cl::Buffer& from, Range bytes, std::byte* to);

 private:
  struct Block {
    cl::Buffer buffer;
    void* data = nullptr;
    cl::Event in_flight;

    void wait();
  };
  using Lane = std::array<Block, 2>;

  /// Calls `work(lane, next_piece)` on one thread a lane.
  template <class Work>
  void in_parallel(Device& device, std::size_t bytes, const Work& work);

  std::vector<Lane> lanes_;
};

}  // namespace ossicle::runtime
