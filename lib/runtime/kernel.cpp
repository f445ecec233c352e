#include "runtime/kernel.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include <ossicle/detail/rehearsal.hpp>
#include <ossicle/error.hpp>

#include "runtime/build.hpp"
#include "runtime/hardware.hpp"
#include "runtime/process.hpp"
#include "runtime/stack.hpp"
#include "runtime/trace.hpp"
#include "runtime/turns.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

// Some drivers hold commands back until a flush, which costs more than a small kernel gains by it.
constexpr std::size_t work_items_worth_a_flush = std::size_t{1} << 16;

/// What a rehearsal does in place of a launch.
void write_zeros(Device& device, std::span<const std::pair<Region, Use>> regions) {
  Queue& queue = device.queue();
  for (const auto& [region, use] : regions) {
    Memory& memory = *region.memory;
    if (use == Use::read || memory.image() || region.bytes.empty()) continue;
    const cl_uchar zero = 0;
    const Memory::Window window = memory.window(device, region.bytes);
    check(clEnqueueFillBuffer(queue.commands()(), window.buffer, &zero, sizeof zero, window.offset,
                              region.bytes.size(), 0, nullptr, nullptr),
          "fill a buffer");
    memory.record(queue.submitted(), region.bytes, use);
  }
}

}  // namespace

Kernel& Kernel::get(Device& device, const KernelSource& source) {
  Hardware& hardware = device.hardware();
  const Digest key = key_of(hardware, source);
  // An empty place is that of a kernel which another thread is building.
  auto& kernels = hardware.kernels();
  for (auto known = kernels.find(key); known != kernels.end(); known = kernels.find(key)) {
    if (known->second) return *known->second;
    require_drivers();
    Lock::wait();
  }
  const auto place = kernels.try_emplace(key).first;
  try {
    place->second = std::make_unique<Kernel>(device, source);
  } catch (...) {
    kernels.erase(place);
    Lock::notify();
    throw;
  }
  Lock::notify();
  return *place->second;
}

Kernel* Kernel::find(const Device& device, std::string_view key) {
  const auto& known = device.hardware().described_kernels();
  const auto found = known.find(key);
  return found != known.end() ? found->second : nullptr;
}

void Kernel::file_under(const Device& device, std::string_view key) {
  device.hardware().described_kernels().emplace(key, this);
}

std::optional<std::size_t> Kernel::foreseen_group_size(const Device& device,
                                                       const KernelSource& source) {
  const Hardware& hardware = device.hardware();
  if (!hardware.quirks().takes_any_group) return std::nullopt;
  return items_with_room(source, hardware.info(), hardware.quirks().groups_share_a_stack);
}

Kernel::Kernel(Device& device, const KernelSource& source)
    : hardware_(device.hardware()),
      description_(source.description),
      items_with_room_(
          items_with_room(source, hardware_.info(), hardware_.quirks().groups_share_a_stack)) {
  const Quirks& quirks = hardware_.quirks();
  if (quirks.miscounts_kernel_users) turns_ = std::make_unique<Turns>(device, source);
  if (quirks.drops_launches) trial_ = std::make_shared<Trial>(Trial{description_});
  const cl::Kernel built =
      turns_ ? turns_->first() : build_kernel(device, source, Building::unlocked);
  max_work_group_size_ = items_with_room_;
  if (!quirks.takes_any_group) {
    max_work_group_size_ = std::min(
        items_with_room_, built.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(hardware_.device()));
  }
  values_.resize(built.getInfo<CL_KERNEL_NUM_ARGS>());
  kernel_ = built();
  clRetainKernel(kernel_);
}

Kernel::~Kernel() {
  if (!exiting()) clReleaseKernel(kernel_);
}

void Kernel::restart() {
  hardware_.require_driver();
  next_ = 0;
  regions_.clear();
}

void Kernel::set_next(std::size_t size, const void* value) {
  check(clSetKernelArg(kernel_, next_, size, value), "set a kernel's argument");
  if (turns_) turns_->remember(next_, size, value);
  ++next_;
}

void Kernel::change_next(std::string_view identity, std::size_t size, const void* value) {
  std::string& last = values_.at(next_);
  if (last == identity) {
    ++next_;
  } else {
    last.clear();
    set_next(size, value);
    last = identity;
  }
}

void Kernel::add_value(const void* value, std::size_t size) {
  change_next({static_cast<const char*>(value), size}, size, value);
}

void Kernel::add_local(std::size_t size) { set_next(size, nullptr); }

std::uint64_t Kernel::add_region(const Device& device, const Region& region, Use use) {
  Memory::Window window{};
  if (region.memory != nullptr) {
    window = region.memory->window(device, region.bytes);
    regions_.emplace_back(region, use);
  }
  change_next({reinterpret_cast<const char*>(&window.serial), sizeof window.serial}, sizeof(cl_mem),
              static_cast<const void*>(&window.buffer));
  return window.offset;
}

void Kernel::require_room(const Grid& grid) const {
  const std::size_t items = grid.group_size[0] * grid.group_size[1] * grid.group_size[2];
  if (items <= items_with_room_) return;
  throw ArgumentError(text(description_, ": ", hardware_.info().name,
                           " has room for the private arrays of ",
                           count_of(items_with_room_, "work-item"), ", but a group has ", items,
                           ". Make the arrays smaller, or raise `ulimit -s`"));
}

void Kernel::launch(Device& device, const Grid& grid) {
  require_room(grid);
  Queue& queue = device.queue();
  for (const auto& [region, use] : regions_) region.memory->order(queue, region.bytes, use);
  if (detail::Rehearsal::current() != nullptr) return write_zeros(device, regions_);

  std::array<std::size_t, 3> items{};
  for (std::size_t d = 0; d < 3; ++d) items[d] = grid.groups[d] * grid.group_size[d];
  const cl_uint needed = items[2] > 1 ? 3 : items[1] > 1 ? 2 : 1;
  // A driver knows neither of a context's lower limit nor of its stack's.
  const std::size_t most = device.info().max_work_group_size <= items_with_room_
                               ? device.info().max_work_group_size
                               : std::bit_floor(items_with_room_);
  const bool is_limited = most < hardware_.info().max_work_group_size;
  std::array<std::size_t, 3> group = grid.group_size;
  if (grid.any_groups && is_limited) group[0] = std::gcd(items[0], most);
  cl_kernel kernel = turns_ ? turns_->take(device) : kernel_;
  const std::size_t* group_size = grid.any_groups && !is_limited ? nullptr : group.data();
  const bool is_on_trial = trial_ && !trial_->passed;
  cl::Event watched;
  cl_event* const traced = trace::event();
  cl_event* const event = is_on_trial ? &watched() : traced;
  check(clEnqueueNDRangeKernel(queue.commands()(), kernel, std::max(needed, grid.dimensions),
                               grid.offset.data(), items.data(), group_size, 0, nullptr, event),
        "launch a kernel");
  if (traced != nullptr) {
    if (is_on_trial) clRetainEvent(*traced = watched());
    trace::launched(device, *this, kernel_, items, group_size);
  }
  if (is_on_trial) queue.watch(std::move(watched), trial_);
  ++device.stats()->launches;

  const Fence fence = queue.submitted();
  for (const auto& [region, use] : regions_) region.memory->record(fence, region.bytes, use);
  if (turns_) turns_->launched(fence);
  if (items[0] * items[1] * items[2] >= work_items_worth_a_flush) queue.start();
}

}  // namespace ossicle::runtime
