#include <numeric>

#include <ossicle/error.hpp>

#include "runtime/copy_team.hpp"
#include "runtime/hardware.hpp"
#include "runtime/memory.hpp"
#include "runtime/process.hpp"
#include "runtime/trace.hpp"
#include "support/repeat.hpp"

namespace ossicle::runtime {
namespace {

// Below this, starting threads costs more than they gain.
constexpr std::size_t smallest_staged_transfer = std::size_t{4} << 20;
// Where many follow each other, pinning the blocks pays sooner.
constexpr std::size_t smallest_staged_chunk = std::size_t{1} << 18;

std::byte* address(const Region& region) { return region.memory->host() + region.bytes.begin; }

cl_mem buffer_of(const Region& region) { return region.memory->buffer(); }

/// Runs `enqueue` on the device's queue between the commands that it must not overtake. A fill
/// gives its one region twice.
template <class Enqueue>
void in_order(Device& device, Route route, const Region& from, const Region& to,
              const Enqueue& enqueue) {
  Queue& queue = route == Route::aside ? device.side_queue() : device.queue();
  from.memory->order(queue, from.bytes, Use::read);
  to.memory->order(queue, to.bytes, Use::write);
  enqueue(queue.commands());
  if (trace::on()) &from == &to ? trace::cleared(to) : trace::copied(device, queue, from, to);
  const Fence fence = queue.submitted();
  if (route == Route::aside) queue.start();
  from.memory->record(fence, from.bytes, Use::read);
  to.memory->record(fence, to.bytes, Use::write);
}

/// Transfers on the queue of `device`, if either side is an image.
bool moved_pixels(Device& device, Route route, const Region& from, const Region& to) {
  if (!from.memory->image() && !to.memory->image()) return false;
  in_order(device, route, from, to,
           [&](const cl::CommandQueue& queue) { enqueue_pixels(queue, from, to); });
  return true;
}

void wait_on_host(const Region& region, Use use) {
  wait_for(region.memory->conflicts(region.bytes, use));
}

bool is_staged(const Region& region) {
  return region.bytes.size() >= smallest_staged_transfer && region.device->wants_gpu_shapes();
}

void move_staged(Device& device, const Staging::Lane& up, const Staging::Lane& down) {
  for (const auto& [from, to] : up.moves) {
    wait_on_host(from, Use::read);
    to.memory->order(*up.queue, to.bytes, Use::write);
  }
  for (const auto& [from, to] : down.moves) {
    wait_on_host(to, Use::write);
    from.memory->order(*down.queue, from.bytes, Use::read);
  }
  const auto record = [&] {
    for (const auto& [from, to] : up.moves)
      to.memory->record(up.queue->submitted(), to.bytes, Use::write);
  };
  try {
    device.hardware().staging().move(device, up, down);
  } catch (const Error&) {
    record();  // the first pieces may be on their way
    throw;
  }
  record();
}

void copy_between_devices(const Region& from, const Region& to, Route route);

void upload(const Region& from, const Region& to, Route route) {
  Device& device = *to.device;
  if (to.memory->bars_host) {
    const std::shared_ptr<Memory> bounce = device.allocate(to.bytes.size());
    const Region via{bounce.get(), &device, {0, to.bytes.size()}};
    upload(from, via, route);
    return copy_between_devices(via, to, route);
  }
  if (moved_pixels(device, route, from, to)) return;
  if (route == Route::in_line && is_staged(to) && !any_queue_awaits_caller()) {
    return move_staged(device, {&device.queue(), std::array{Move{from, to}}}, {});
  }
  in_order(device, route, from, to, [&](const cl::CommandQueue& queue) {
    check(clEnqueueWriteBuffer(queue(), buffer_of(to), CL_FALSE, to.bytes.begin, to.bytes.size(),
                               address(from), 0, nullptr, trace::event()),
          "upload data");
  });
}

void download(const Region& from, const Region& to, Route route) {
  Device& device = *from.device;
  if (from.memory->bars_host) {
    const std::shared_ptr<Memory> bounce = device.allocate(to.bytes.size());
    const Region via{bounce.get(), &device, {0, to.bytes.size()}};
    copy_between_devices(from, via, route);
    return download(via, to, route);
  }
  if (moved_pixels(device, route, from, to)) return;
  if (route == Route::in_line && is_staged(from)) {
    return move_staged(device, {}, {&device.queue(), std::array{Move{from, to}}});
  }
  // Blocking, since NVIDIA's driver takes 0.1 ms longer to end a read that is not.
  in_order(device, route, from, to, [&](const cl::CommandQueue& queue) {
    check(clEnqueueReadBuffer(queue(), buffer_of(from), CL_TRUE, from.bytes.begin,
                              from.bytes.size(), address(to), 0, nullptr, trace::event()),
          "download data");
  });
}

void copy_between_devices(const Region& from, const Region& to, Route route) {
  if (&from.device->hardware() == &to.device->hardware()) {
    if (moved_pixels(*to.device, route, from, to)) return;
    return in_order(*to.device, route, from, to, [&](const cl::CommandQueue& queue) {
      check(clEnqueueCopyBuffer(queue(), buffer_of(from), buffer_of(to), from.bytes.begin,
                                to.bytes.begin, to.bytes.size(), 0, nullptr, trace::event()),
            "copy between buffers");
    });
  }
  // OpenCL has no direct way from one context to another.
  const trace::Cause cause("redistribution");
  const std::shared_ptr<Memory> bounce = allocate_on_host(to.bytes.size());
  const Region via{bounce.get(), nullptr, {0, to.bytes.size()}};
  download(from, via, route);
  upload(via, to, route);
}

/// The widest pattern that OpenCL can fill these bytes with, and that repeats to make the element;
/// or 0.
std::size_t period_of(std::span<const std::byte> element, Range bytes) {
  constexpr std::size_t widest_pattern = 128;
  const std::size_t period = std::gcd(std::gcd(element.size(), bytes.begin), widest_pattern);
  return std::ranges::equal(element.subspan(period), element.first(element.size() - period))
             ? period
             : 0;
}

}  // namespace

Peek::Peek(std::shared_ptr<Memory> memory, const Region& from)
    : memory_(std::move(memory)),
      device_(from.device->shared_from_this()),
      buffer_(memory_->buffer()),
      bytes_(from.bytes) {
  memory_->order(device_->queue(), bytes_, Use::read);
}

Peek::~Peek() {
  const Lock lock;
  if (was_read_) device_->stats()->bytes_downloaded += bytes_.size();
  memory_.reset();
}

void Peek::read(void* to) {
  was_read_ = true;
  Queue& queue = device_->queue();
  queue.wait_with([&] {
    check(clEnqueueReadBuffer(queue.commands()(), buffer_, CL_TRUE, bytes_.begin, bytes_.size(), to,
                              0, nullptr, trace::event()),
          "download data");
  });
  if (trace::on()) trace::copied(*device_, queue, {memory_.get(), device_.get(), bytes_}, {});
}

void fill(const Region& region, std::span<const std::byte> element) {
  if (region.device == nullptr) {
    wait_on_host(region, Use::write);
    return repeat(address(region), region.bytes.size() / element.size(), element);
  }
  if (const std::size_t period = period_of(element, region.bytes); period != 0) {
    return in_order(*region.device, Route::in_line, region, region,
                    [&](const cl::CommandQueue& queue) {
                      check(clEnqueueFillBuffer(queue(), buffer_of(region), element.data(), period,
                                                region.bytes.begin, region.bytes.size(), 0, nullptr,
                                                trace::event()),
                            "fill a buffer");
                    });
  }
  const auto piece = [&](std::size_t first, std::size_t size) {
    return Region{region.memory, region.device,
                  Range{0, size}.moved(0, region.bytes.begin + first)};
  };
  const std::shared_ptr<Memory> one = allocate_on_host(element.size());
  const Region first{one.get(), nullptr, {0, element.size()}};
  fill(first, element);
  transfer(first, piece(0, element.size()));
  for (std::size_t done = element.size(); done < region.bytes.size(); done *= 2) {
    const std::size_t size = std::min(done, region.bytes.size() - done);
    transfer(piece(0, size), piece(done, size));
  }
}

void clear(const Region& region) { fill(region, std::array<std::byte, 4>{}); }

void branch_off(Device& device) { device.side_queue().after(device.queue().last()); }

void transfer(const Region& from, const Region& to, Route route) {
  const std::size_t bytes = to.bytes.size();
  if (from.device == nullptr && to.device == nullptr) {
    wait_on_host(from, Use::read);
    wait_on_host(to, Use::write);
    const trace::HostSpan span;
    CopyTeam::copy(address(to), address(from), bytes);
    if (span) trace::copied_on_host(span, bytes);
  } else if (from.device == nullptr) {
    upload(from, to, route);
    to.device->stats()->bytes_uploaded += bytes;
  } else if (to.device == nullptr) {
    download(from, to, route);
    from.device->queue().check_events();
    from.device->stats()->bytes_downloaded += bytes;
  } else {
    copy_between_devices(from, to, route);
    if (from.device != to.device) to.device->stats()->bytes_between_devices += bytes;
  }
}

void branch_off_both(Device& device) {
  branch_off(device);
  device.download_queue().after(device.queue().last());
}

void exchange(Device& device, std::span<const Move> moves) {
  device.queue().start();
  std::vector<Move> up, down;
  for (const Move& move : moves) {
    const Memory& own = *(move.to.device != nullptr ? move.to : move.from).memory;
    if (move.to.bytes.size() < smallest_staged_chunk || own.image() || own.bars_host ||
        any_queue_awaits_caller()) {
      transfer(move.from, move.to, Route::aside);
    } else {
      (move.to.device != nullptr ? up : down).push_back(move);
    }
  }
  if (up.empty() && down.empty()) return;
  move_staged(device, {&device.side_queue(), up}, {&device.download_queue(), down});
  for (const Move& move : up) device.stats()->bytes_uploaded += move.to.bytes.size();
  for (const Move& move : down) device.stats()->bytes_downloaded += move.to.bytes.size();
  device.queue().check_events();
}

}  // namespace ossicle::runtime
