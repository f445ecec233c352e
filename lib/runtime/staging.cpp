#include "runtime/staging.hpp"

#include <utility>

#include "runtime/copy_team.hpp"
#include "runtime/hardware.hpp"
#include "runtime/trace.hpp"

namespace ossicle::runtime {
namespace {

// Pinning costs about 0.6 ms a MiB, so the blocks are small and are kept.
constexpr std::size_t block_bytes = std::size_t{16} << 20;

/// Cuts each move into at least so many pieces, so that copying and the bus overlap.
std::vector<Move> pieces_of(std::span<const Move> moves, std::size_t fewest) {
  std::vector<Move> pieces;
  for (const Move& move : moves) {
    const std::size_t total = move.to.bytes.size();
    const std::size_t size = std::min(block_bytes, round_up(divide_up(total, fewest), 4096));
    for (std::size_t done = 0; done < total; done += size) {
      const Range bytes{done, std::min(done + size, total)};
      Move& piece = pieces.emplace_back(move);
      piece.from.bytes = bytes.moved(0, move.from.bytes.begin);
      piece.to.bytes = bytes.moved(0, move.to.bytes.begin);
    }
  }
  return pieces;
}

}  // namespace

void Staging::Block::wait() {
  if (in_flight() != nullptr) check(std::exchange(in_flight, {}).wait(), "transfer data");
}

Staging::Block& Staging::free_block(Device& device, Queue& queue, std::size_t number) {
  Block& block = blocks_[number];
  if (block.data == nullptr) {
    cl_int status = CL_SUCCESS;
    block.buffer = cl::Buffer(device.hardware().context(), CL_MEM_ALLOC_HOST_PTR, block_bytes,
                              nullptr, &status);
    check(status, "allocate pinned memory");
    block.data = static_cast<std::byte*>(
        queue.commands().enqueueMapBuffer(block.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                          block_bytes, nullptr, nullptr, &status));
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

void Staging::move(Device& device, const Lane& up, const Lane& down) {
  // Between chunks, the bus still has the last one to carry, so a chunk can go in one piece.
  const bool is_chunk = up.queue != nullptr && down.queue != nullptr;
  const std::vector<Move> rising = pieces_of(up.moves, is_chunk ? 1 : 4);
  const std::vector<Move> falling = pieces_of(down.moves, rising.empty() ? 4 : 2);
  // A trace has a span for each piece, unless they are all of one move.
  const bool is_one = up.moves.size() + down.moves.size() == 1;
  const auto enqueue = [&](const Lane& lane, const Move& piece, Block& block) {
    const cl::CommandQueue& queue = lane.queue->commands();
    const std::size_t size = piece.to.bytes.size();
    cl_event* const traced = trace::event();
    if (&lane == &up) {
      check(queue.enqueueWriteBuffer(cl::Buffer(piece.to.memory->buffer(), true), CL_FALSE,
                                     piece.to.bytes.begin, size, block.data, nullptr,
                                     &block.in_flight),
            "upload data");
    } else {
      check(queue.enqueueReadBuffer(cl::Buffer(piece.from.memory->buffer(), true), CL_FALSE,
                                    piece.from.bytes.begin, size, block.data, nullptr,
                                    &block.in_flight),
            "download data");
    }
    if (traced != nullptr) clRetainEvent(*traced = block.in_flight());
    if (traced != nullptr && !is_one) trace::copied(device, *lane.queue, piece.from, piece.to);
    lane.queue->start();
  };
  const auto falling_block = [&](std::size_t k) -> Block& {
    return free_block(device, *down.queue,
                      k % blocks_in_lane + (rising.empty() ? 0 : blocks_in_lane));
  };

  CopyTeam team;
  for (std::size_t k = 0, asked = 0; k < std::max(rising.size(), falling.size()); ++k) {
    for (; asked < std::min(k + blocks_in_lane, falling.size()); ++asked) {
      enqueue(down, falling[asked], falling_block(asked));
    }
    if (k < rising.size()) {
      const Region& from = rising[k].from;
      Block& block = free_block(device, *up.queue, k % blocks_in_lane);
      CopyTeam::copy(block.data, from.memory->host() + from.bytes.begin, from.bytes.size());
      enqueue(up, rising[k], block);
    }
    if (k < falling.size()) {
      const Region& to = falling[k].to;
      CopyTeam::copy(to.memory->host() + to.bytes.begin, falling_block(k).data, to.bytes.size());
    }
  }
  if (!is_one || !trace::on()) return;
  const Lane& lane = rising.empty() ? down : up;
  trace::copied(device, *lane.queue, lane.moves[0].from, lane.moves[0].to);
}

}  // namespace ossicle::runtime
