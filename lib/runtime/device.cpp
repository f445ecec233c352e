#include "runtime/device.hpp"

#include <algorithm>

#include <ossicle/error.hpp>

#include "runtime/hardware.hpp"
#include "runtime/process.hpp"
#include "runtime/ranks.hpp"
#include "support/byte_size.hpp"
#include "support/text.hpp"

namespace ossicle {

bool DeviceInfo::supports(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

namespace runtime {
namespace {

/// The variable's value, which must be empty or one of two words.
std::string setting(const char* variable, const char* one, const char* other) {
  std::string value = lower_case(environment(variable));
  if (value.empty() || value == one || value == other) return value;
  throw ArgumentError(text(variable, " is `", value, "`, but must be ", one, " or ", other));
}

bool is_on(std::optional<bool> option, const char* variable) {
  return option ? *option : setting(variable, "on", "off") != "off";
}

DeviceKind kind_to_treat_as(const ContextOptions& options, DeviceKind own) {
  if (options.treat_as) return *options.treat_as;
  const std::string kind = setting("OSSICLE_TREAT_AS", "gpu", "cpu");
  return kind.empty() ? own : kind == "gpu" ? DeviceKind::gpu : DeviceKind::cpu;
}

/// 0 if it is unset.
std::size_t size_in(const char* variable) {
  const std::string value = environment(variable);
  if (value.empty()) return 0;
  if (const std::optional<std::uint64_t> bytes = parse_byte_size(value)) return *bytes;
  throw ArgumentError(text(variable, " is `", value, "`, but must be a size such as 500M or 2G"));
}

void limit(std::size_t& value, std::size_t most) {
  if (most != 0) value = std::min(value, most);
}

/// Each sharer gets a run of the devices, or if there are too few, one that others have too.
std::vector<Hardware*> share_out(const std::vector<Hardware*>& all,
                                 const detail::Membership& ranks) {
  const std::size_t first = ranks.sharer * all.size() / ranks.sharers;
  const std::size_t end = std::max((ranks.sharer + 1) * all.size() / ranks.sharers, first + 1);
  return {all.data() + first, all.data() + end};
}

}  // namespace

Device::Device(Hardware& hardware, const ContextOptions& options, std::size_t index,
               std::shared_ptr<Stats> stats, Queue* queue)
    : hardware_(&hardware),
      index_(index),
      info_(hardware.info()),
      traits_(hardware.traits()),
      stats_(std::move(stats)) {
  info_.treated_as = kind_to_treat_as(options, info_.treated_as);
  info_.shares_host_memory = !wants_gpu_shapes() && hardware.shares_host_memory();
  limit(info_.max_work_group_size, options.max_work_group_size);
  limit(info_.memory, options.max_memory != 0 ? options.max_memory : size_in("OSSICLE_MAX_MEMORY"));
  limit(info_.max_allocation, info_.memory);
  limit(info_.max_allocation, size_in("OSSICLE_MAX_ALLOCATION"));
  for (const std::string& hidden : options.hidden_extensions) std::erase(info_.extensions, hidden);
  if (std::ranges::count(options.hidden_extensions, "__opencl_c_images") > 0) {
    traits_.max_read_images = traits_.max_written_images = traits_.max_samplers = 0;
    std::erase(traits_.macros, Macro{"__IMAGE_SUPPORT__", "1"});
  }

  traits_.doubles = info_.supports("cl_khr_fp64");
  traits_.halves = info_.supports("cl_khr_fp16");
  const bool vendor_paths = is_on(options.vendor_paths, "OSSICLE_VENDOR_PATHS");
  traits_.inline_ptx &= vendor_paths && info_.supports("cl_nv_device_attribute_query");
  traits_.threads &= vendor_paths;
  for (const std::string& extension : info_.extensions) traits_.macros.emplace_back(extension, "1");
  queue_ = queue != nullptr ? queue : &hardware.take_queue();
}

Device::~Device() {
  const Lock lock;
  pool_.trim(0);
  counter_.reset();
  hardware_->return_queue(*queue_);
  for (Queue* side : side_queues_) {
    if (side != nullptr) hardware_->return_queue(*side);
  }
}

Queue& Device::side_queue(std::size_t which) {
  if (side_queues_[which] == nullptr) side_queues_[which] = &hardware_->take_queue();
  return *side_queues_[which];
}

Fences Device::pending_work() const {
  Fences fences{queue_->last()};
  for (Queue* side : side_queues_) {
    if (side != nullptr) fences.push_back(side->last());
  }
  return fences;
}

Region Device::counter() {
  constexpr Range bytes{0, sizeof(std::uint32_t)};
  if (!counter_) {
    std::unique_ptr<Memory> word = Memory::on_device(*this, bytes.end, nullptr);
    if (!word) throw OutOfMemory(info_.name + " is out of memory", bytes.end, 0);
    clear({word.get(), this, bytes});
    counter_ = std::move(word);
  }
  return {counter_.get(), this, bytes};
}

void Device::await_turn() const { queue_->await_turn(); }

void Device::require_room(std::size_t bytes, std::size_t free) const {
  const std::size_t available = std::min(free, info_.max_allocation);
  if (bytes <= available) return;
  throw OutOfMemory(text(info_.name, " is out of memory: ", bytes, " bytes are needed, but ",
                         free < info_.max_allocation ? "only " : "one buffer holds at most ",
                         available, free < info_.max_allocation ? " are free" : ""),
                    bytes, available);
}

std::shared_ptr<Memory> Device::allocate(std::size_t bytes, const Layout& image) {
  require_room(bytes, free_bytes());
  const std::size_t size = std::min(Pool::size_class(bytes), info_.max_allocation);
  std::unique_ptr<Memory> memory = pool_.take(size, image);
  // Where a new buffer would push out an idle one, that may serve although it is a little larger.
  const bool is_full = bytes_in_use_ + pool_.bytes() + size > info_.memory;
  for (std::size_t larger = Pool::size_class(size + 1);
       !memory && is_full && !image && larger <= size + size / 4;
       larger = Pool::size_class(larger + 1)) {
    memory = pool_.take(larger);
  }
  if (!memory) {
    const std::size_t room = info_.memory - std::min(info_.memory, bytes_in_use_ + size);
    pool_.make_way(bytes_in_use_, room);
    memory = Memory::on_device(*this, size, image);
  }
  if (!memory) {
    // Other programs may hold memory too, so give back all we can and ask for no more than needed.
    pool_.trim(0);
    wait_for(all_pending_work());
    memory = Memory::on_device(*this, bytes, image);
  }
  if (!memory) {
    const std::size_t free = info_.memory - bytes_in_use_;
    throw OutOfMemory(text(info_.name, " is out of memory: the driver refused ", bytes,
                           " bytes, with ", free, " not in use by this context"),
                      bytes, free);
  }
  return {memory.release(), [device = shared_from_this()](Memory* idle) {
            // A full device, which is probably streaming, soon needs its idle buffers again.
            device->pool_.give(std::unique_ptr<Memory>(idle),
                               std::max(device->info_.memory / 4, device->bytes_in_use_));
          }};
}

Charge::Charge(Device& device, std::size_t bytes)
    : device_(device.shared_from_this()), bytes_(bytes) {
  Stats& stats = *device.stats_;
  device.bytes_in_use_ += bytes;
  stats.bytes_allocated += bytes;
  stats.peak_bytes_allocated = std::max(stats.peak_bytes_allocated, stats.bytes_allocated);
}

Charge& Charge::operator=(Charge&& other) noexcept {
  std::swap(device_, other.device_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

Charge::~Charge() {
  if (!device_) return;
  device_->bytes_in_use_ -= bytes_;
  device_->stats_->bytes_allocated -= bytes_;
}

DeviceSet::DeviceSet(std::string_view list, const ContextOptions& options,
                     const detail::Membership& ranks)
    : DeviceSet(options) {
  transport_ = ranks.transport;
  const Lock lock;
  for (Hardware* hardware : share_out(select_hardware(list), ranks)) add(*hardware, options);
  if (ranks.transport && ranks.transport->size() > 1) {
    const Device& first = *devices_[0];
    ranks_ = std::make_shared<Ranks>(
        ranks.transport, stats_, text(first.traits().compiler, first.wants_gpu_shapes() ? 1 : 0));
  }
}

DeviceSet::DeviceSet(const ContextOptions& options)
    : options_(options), fusion_(is_on(options.fusion, "OSSICLE_FUSION")) {}

void DeviceSet::add(Hardware& hardware, const ContextOptions& options, Queue* queue) {
  devices_.push_back(std::make_shared<Device>(hardware, options, devices_.size(), stats_, queue));
  infos_.push_back(devices_.back()->info());
}

Fences DeviceSet::pending_work() const {
  Fences fences;
  for (const auto& device : devices_) {
    for (const Fence& fence : device->pending_work()) fences.push_back(fence);
  }
  return fences;
}

}  // namespace runtime
}  // namespace ossicle
