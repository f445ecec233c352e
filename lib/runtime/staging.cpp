#include "runtime/staging.hpp"

#include <utility>

#include "runtime/copy_team.hpp"
#include "runtime/hardware.hpp"
#include "runtime/trace.hpp"

namespace ossicle::runtime {
namespace {

// Pinning costs about 0.6 ms a MiB, so the blocks are small and are kept.
constexpr std::size_t block_bytes = std::size_t{16} << 20;

/// Cuts a transfer into at least four pieces, so that copying and the bus overlap.
struct Pieces {
  explicit Pieces(std::size_t bytes)
      : total(bytes), size(std::min(block_bytes, round_up(divide_up(bytes, 4), 4096))) {}

  std::size_t count() const { return divide_up(total, size); }
  Range operator[](std::size_t k) const { return {k * size, std::min((k + 1) * size, total)}; }

  std::size_t total;
  std::size_t size;
};

}  // namespace

void Staging::Block::wait() {
  if (in_flight() != nullptr) check(std::exchange(in_flight, {}).wait(), "transfer data");
}

Staging::Block& Staging::free_block(Device& device, std::size_t piece) {
  Block& block = blocks_[piece % blocks_.size()];
  if (block.data == nullptr) {
    cl_int status = CL_SUCCESS;
    block.buffer = cl::Buffer(device.hardware().context(), CL_MEM_ALLOC_HOST_PTR, block_bytes,
                              nullptr, &status);
    check(status, "allocate pinned memory");
    block.data = static_cast<std::byte*>(device.queue().commands().enqueueMapBuffer(
        block.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, block_bytes, nullptr, nullptr,
        &status));
    check(status, "map pinned memory");
  }
  block.wait();
  return block;
}

void Staging::release(const cl::CommandQueue& queue) {
  for (const Block& block : blocks_) {
    if (block.data != nullptr) queue.enqueueUnmapMemObject(block.buffer, block.data);
  }
  blocks_ = {};
}

void Staging::upload(Device& device, const std::byte* from, const cl::Buffer& to, Range bytes) {
  const cl::CommandQueue& queue = device.queue().commands();
  const Pieces pieces(bytes.size());
  CopyTeam team(pieces.size);
  for (std::size_t k = 0; k < pieces.count(); ++k) {
    const Range piece = pieces[k];
    Block& block = free_block(device, k);
    team.copy(block.data, from + piece.begin, piece.size());
    cl_event* const traced = trace::event();
    check(queue.enqueueWriteBuffer(to, CL_FALSE, bytes.begin + piece.begin, piece.size(),
                                   block.data, nullptr, &block.in_flight),
          "upload data");
    if (traced != nullptr) clRetainEvent(*traced = block.in_flight());
    device.queue().start();
  }
}

void Staging::download(Device& device, const cl::Buffer& from, Range bytes, std::byte* to) {
  const cl::CommandQueue& queue = device.queue().commands();
  const Pieces pieces(bytes.size());
  CopyTeam team(pieces.size);
  std::size_t requested = 0;
  for (std::size_t k = 0; k < pieces.count(); ++k) {
    for (; requested < std::min(k + blocks_.size(), pieces.count()); ++requested) {
      const Range piece = pieces[requested];
      Block& block = free_block(device, requested);
      cl_event* const traced = trace::event();
      check(queue.enqueueReadBuffer(from, CL_FALSE, bytes.begin + piece.begin, piece.size(),
                                    block.data, nullptr, &block.in_flight),
            "download data");
      if (traced != nullptr) clRetainEvent(*traced = block.in_flight());
      device.queue().start();
    }
    team.copy(to + pieces[k].begin, free_block(device, k).data, pieces[k].size());
  }
}

}  // namespace ossicle::runtime
