#include "runtime/staging.hpp"

#include <cstring>
#include <future>
#include <thread>

#include "runtime/hardware.hpp"

namespace ossicle::runtime {
namespace {

// Pinning costs about 0.6 ms a MiB, so the blocks are small and are kept.
constexpr std::size_t block_bytes = std::size_t{4} << 20;
constexpr std::size_t most_lanes = 8;

}  // namespace

void Staging::Block::wait() {
  if (in_flight() != nullptr) check(std::exchange(in_flight, {}).wait(), "transfer data");
}

template <class Work>
void Staging::in_parallel(Device& device, std::size_t bytes, const Work& work) {
  const std::size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::size_t lanes = std::min({most_lanes, cores, divide_up(bytes, block_bytes)});
  while (lanes_.size() < lanes) {
    Lane lane;
    for (Block& block : lane) {
      cl_int status = CL_SUCCESS;
      block.buffer = cl::Buffer(device.hardware().context(), CL_MEM_ALLOC_HOST_PTR, block_bytes,
                                nullptr, &status);
      check(status, "allocate pinned memory");
      block.data = device.queue().commands().enqueueMapBuffer(
          block.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, block_bytes, nullptr, nullptr,
          &status);
      check(status, "map pinned memory");
    }
    lanes_.push_back(lane);
  }

  std::atomic<std::size_t> handed_out{0};
  const auto next_piece = [&] {
    const std::size_t begin = handed_out.fetch_add(block_bytes);
    return intersection({begin, begin + block_bytes}, {0, bytes});
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t lane = 1; lane < lanes; ++lane) {
    helpers.push_back(std::async([&, lane] { work(lanes_[lane], next_piece); }));
  }
  work(lanes_[0], next_piece);
  for (std::future<void>& helper : helpers) helper.get();
}

void Staging::upload(Device& device, const std::byte* from, const cl::Buffer& to, Range bytes) {
  const cl::CommandQueue& queue = device.queue().commands();
  in_parallel(device, bytes.size(), [&](Lane& lane, const auto& next_piece) {
    for (Range piece = next_piece(); !piece.empty(); piece = next_piece()) {
      Block& block = lane[0];
      block.wait();
      std::memcpy(block.data, from + piece.begin, piece.size());
      check(queue.enqueueWriteBuffer(to, CL_FALSE, bytes.begin + piece.begin, piece.size(),
                                     block.data, nullptr, &block.in_flight),
            "upload data");
      check(queue.flush(), "upload data");
      std::swap(lane[0], lane[1]);
    }
  });
}

void Staging::download(Device& device, const cl::Buffer& from, Range bytes, std::byte* to) {
  const cl::CommandQueue& queue = device.queue().commands();
  in_parallel(device, bytes.size(), [&](Lane& lane, const auto& next_piece) {
    const auto request = [&](Block& block) {
      const Range piece = next_piece();
      if (piece.empty()) return piece;
      block.wait();
      check(queue.enqueueReadBuffer(from, CL_FALSE, bytes.begin + piece.begin, piece.size(),
                                    block.data, nullptr, &block.in_flight),
            "download data");
      check(queue.flush(), "download data");
      return piece;
    };
    for (Range piece = request(lane[0]); !piece.empty();) {
      const Range following = request(lane[1]);
      lane[0].wait();
      std::memcpy(to + piece.begin, lane[0].data, piece.size());
      std::swap(lane[0], lane[1]);
      piece = following;
    }
  });
}

}  // namespace ossicle::runtime
