#include "runtime/memory.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>

#include <ossicle/error.hpp>

#include "runtime/hardware.hpp"
#include "runtime/image_objects.hpp"
#include "runtime/process.hpp"
#include "support/log.hpp"

namespace ossicle::runtime {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t widest_type = 128;
// Enough that a transfer of a part's edge need not wait for a later kernel on its interior.
constexpr int ranges_told_apart = 4;
// More than a kernel can have arguments.
constexpr int most_views = 256;

}  // namespace

std::unique_ptr<Memory> Memory::on_host(std::size_t size) {
  const bool huge = size >= 2 * huge_page;
  // Large arrays that a kernel walks side by side must not all meet in the same sets of the caches.
  static std::atomic<std::size_t> count = 0;
  const std::size_t shift = size >= 64 * page ? count++ * (page + widest_type) % (16 * page) : 0;
  const std::size_t alignment = huge ? huge_page : size >= page ? page : widest_type;
  void* data = nullptr;
  if (posix_memalign(&data, alignment, shift + size) != 0) {
    return nullptr;
  }
#ifdef MADV_HUGEPAGE
  if (huge) madvise(data, shift + size, MADV_HUGEPAGE);
#endif
  return foreign(static_cast<std::byte*>(data) + shift, size,
                 std::shared_ptr<void>(data, &std::free));
}

std::unique_ptr<Memory> Memory::foreign(std::byte* data, std::size_t size,
                                        std::shared_ptr<void> owner) {
  return std::unique_ptr<Memory>(new Memory(data, size, std::move(owner)));
}

std::unique_ptr<Memory> Memory::on_device(Device& device, std::size_t size, const Layout& image) {
  cl_int status = CL_SUCCESS;
  const cl::Memory buffer(image ? create_image(device, *image, status)
                                : clCreateBuffer(device.hardware().context()(), CL_MEM_READ_WRITE,
                                                 size, nullptr, &status),
                          false);
  const bool migrates = device.info().kind == DeviceKind::gpu;
  if (status == CL_SUCCESS && migrates) {
    // GPU drivers allocate on first use. Doing it here keeps a failure out of the middle of a call.
    status = device.queue().commands().enqueueMigrateMemObjects(
        {buffer}, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  }
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
      status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE) {
    return nullptr;
  }
  check(status, image ? "create an image" : "create a buffer");
  std::unique_ptr<Memory> memory = around(buffer(), device, size, image);
  // The migration may discard what another queue has written before it.
  if (migrates) memory->record(device.queue().submitted(), {0, size}, Use::write);
  return memory;
}

std::unique_ptr<Memory> Memory::around(_cl_mem* object, Device& device, std::size_t size,
                                       const Layout& image) {
  std::unique_ptr<Memory> memory(new Memory(nullptr, size, nullptr));
  memory->image_ = image;
  memory->views_.push_back({&device.hardware(), object, {0, size}});
  clRetainMemObject(object);
  return memory;
}

Memory::~Memory() {
  // A driver keeps its own buffers for as long as commands use them, but not the host's memory.
  if (host_ != nullptr) {
    try {
      wait_for(conflicts({0, size_}, Use::write));
    } catch (const Error& error) {
      log("while freeing memory: ", error.what());
    }
  }
  if (exiting()) return;
  while (!views_.empty()) forget(*views_.back().hardware);
}

void Memory::forget(const Hardware& hardware) {
  for (auto view = views_.begin(); view != views_.end();) {
    if (view->hardware != &hardware) {
      ++view;
      continue;
    }
    if (auto* guests = view->hardware->guests()) guests->erase(this);
    clReleaseMemObject(view->buffer);
    view = views_.erase(view);
  }
}

std::uint64_t Memory::next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

// Some drivers share only whole pages, so a buffer begins on one.
Memory::Window Memory::window(const Device& device, Range bytes) {
  bytes = bytes.moved(0, reinterpret_cast<std::uintptr_t>(host_) % page);
  const auto known = std::ranges::find_if(views_, [&](const View& view) {
    return view.hardware == &device.hardware() && view.bytes.contains(bytes);
  });
  const View& view = known != views_.end() ? *known : share(device, bytes);
  return {view.buffer, view.serial, bytes.begin - view.bytes.begin};
}

const Memory::View& Memory::share(const Device& device, Range bytes) {
  const std::size_t shift = reinterpret_cast<std::uintptr_t>(host_) % page;
  const std::size_t end = round_up(shift + size_, 64), most = device.info().max_allocation;
  const std::size_t first = end <= most ? 0 : bytes.begin / page * page;
  const Range shown{first, std::min(end, std::max(first + most, round_up(bytes.end, 64)))};
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(device.hardware().context()(), CL_MEM_USE_HOST_PTR,
                                 std::min(shown.size(), device.hardware().info().max_allocation),
                                 host_ - shift + first, &status);
  check(status, "share host memory with a device");
  if (std::ranges::count(views_, &device.hardware(), &View::hardware) == most_views) {
    const auto oldest = std::ranges::find(views_, &device.hardware(), &View::hardware);
    clReleaseMemObject(oldest->buffer);
    views_.erase(oldest);
  }
  if (auto* guests = device.hardware().guests()) guests->insert(this);
  return views_.emplace_back(View{&device.hardware(), buffer, shown});
}

Fences Memory::conflicts(Range bytes, Use use) {
  Fences fences;
  for (const Pending& pending : pending_) {
    if ((use == Use::write || pending.use == Use::write) && pending.bytes.overlaps(bytes) &&
        !pending.fence.passed()) {
      fences.push_back(pending.fence);
    }
  }
  return fences;
}

void Memory::order(Queue& queue, Range bytes, Use use) {
  for (const Fence& fence : conflicts(bytes, use)) queue.after(fence);
}

void Memory::record(const Fence& fence, Range bytes, Use use) {
  const auto is_alike = [&](const Pending& p) {
    return p.fence.queue == fence.queue && p.use == use;
  };
  pending_.erase(std::remove_if(pending_.begin(), pending_.end(),
                                [&](const Pending& p) {
                                  return p.fence.passed() ||
                                         (is_alike(p) && bytes.contains(p.bytes));
                                }),
                 pending_.end());
  if (std::ranges::count_if(pending_, is_alike) >= ranges_told_apart) {
    const auto oldest = std::ranges::find_if(pending_, is_alike);
    const auto next = std::find_if(oldest + 1, pending_.end(), is_alike);
    next->bytes = hull(oldest->bytes, next->bytes);
    pending_.erase(oldest);
  }
  pending_.push_back({fence, bytes, use});
}

}  // namespace ossicle::runtime
