#include "runtime/hardware.hpp"

#include <atomic>
#include <cstdlib>
#include <map>
#include <utility>

#include <ossicle/error.hpp>

#include "runtime/pocl_cache.hpp"
#include "runtime/trace.hpp"
#include "support/log.hpp"

namespace ossicle::runtime {
namespace {

std::vector<Hardware*>& found_hardware() {
  static auto* const found = new std::vector<Hardware*>;
  return *found;
}

std::vector<Hardware*>& open_hardware() {
  static auto* const open = new std::vector<Hardware*>;
  return *open;
}

std::vector<Hardware*>& closed_hardware() {
  static auto* const closed = new std::vector<Hardware*>;
  return *closed;
}

std::vector<Diagnosis::Problem>& problems_found() {
  static auto* const problems = new std::vector<Diagnosis::Problem>;
  return *problems;
}

/// Tells when the statics that existed at the first call of `watch` are about to be destroyed.
class Statics {
 public:
  void watch() {
    if (std::exchange(watched_, true)) return;
    run_at_exit([](void* self) { static_cast<Statics*>(self)->gone_ = true; }, this);
  }

  void require(const DeviceInfo& device) const {
    if (!gone_) return;
    throw DeviceError(text("the driver of ", device.name,
                           " has shut down, because the process is exiting. Do this before `main` "
                           "ends, or in an object that is constructed after the first result"));
  }

 private:
  bool watched_ = false;
  std::atomic<bool> gone_{false};
};

// Of the one driver that has the quirk `dies_with_its_statics`.
Statics drivers_statics;
Statics compilers_statics;

/// PoCL and NVIDIA's driver still run kernels after these are gone, but crash on a source.
Statics& parsers_statics(const DeviceInfo& device) {
  static auto* const by_platform = new std::map<std::string, Statics>;
  return (*by_platform)[device.platform];
}

/// The loader that comes with CUDA ends the environment's own list of drivers at its first colon.
/// The processes that this one starts would then lack the other drivers, and their GPUs.
std::vector<cl::Platform> list_platforms() {
  char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = drivers != nullptr ? drivers : "";
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  if (drivers != nullptr && whole != drivers) whole.copy(drivers, whole.size());
  return platforms;
}

/// Some drivers pad their strings.
std::string trimmed(const std::string& name) {
  return join(split(name, std::string_view(" \0", 2)), " ");
}

Vendor vendor_of(const std::string& name) {
  const std::string vendor = lower_case(name);
  const auto has = [&](const char* part) { return vendor.find(part) != std::string::npos; };
  if (has("nvidia")) return Vendor::nvidia;
  if (has("amd") || has("advanced micro")) return Vendor::amd;
  return has("intel") ? Vendor::intel : Vendor::other;
}

/// "OpenCL 3.0 CUDA" gives 300.
int version_of(const cl::Device& device) {
  const std::string version = device.getInfo<CL_DEVICE_VERSION>();
  return version.size() < 10 ? 0 : (version[7] - '0') * 100 + (version[9] - '0') * 10;
}

bool is_usable(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_AVAILABLE>() != 0 &&
         device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0 && version_of(device) >= 120;
}

std::vector<Macro> macros_of(const cl::Device& device) {
  std::vector<Macro> macros{{"__OPENCL_VERSION__", text(version_of(device))}};
  const auto define_if = [&](const char* name, bool holds) {
    if (holds) macros.emplace_back(name, "1");
  };
  define_if("__IMAGE_SUPPORT__", device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != 0);
  define_if("__ENDIAN_LITTLE__", device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != 0);
  define_if("__EMBEDDED_PROFILE__", device.getInfo<CL_DEVICE_PROFILE>().starts_with("EMBEDDED"));
  define_if("FP_FAST_FMAF", (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_FMA) != 0);
  define_if("FP_FAST_FMA", (device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() & CL_FP_FMA) != 0);
  return macros;
}

}  // namespace

Hardware::Hardware(cl::Device device, std::size_t platform_index, std::size_t device_index)
    : device_(std::move(device)),
      platform_index_(platform_index),
      type_(device_.getInfo<CL_DEVICE_TYPE>() & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT}),
      integrated_(device_.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0) {
  watch_forks();
  const cl::Platform platform(device_.getInfo<CL_DEVICE_PLATFORM>());
  info_.name = trimmed(device_.getInfo<CL_DEVICE_NAME>());
  info_.vendor = trimmed(device_.getInfo<CL_DEVICE_VENDOR>());
  info_.platform = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
  info_.driver = trimmed(device_.getInfo<CL_DRIVER_VERSION>());
  info_.selector = text(platform_index, ':', device_index);
  info_.accelerator = type_ == CL_DEVICE_TYPE_ACCELERATOR;
  info_.kind = info_.treated_as =
      is(DeviceKind::gpu) || info_.accelerator ? DeviceKind::gpu : DeviceKind::cpu;
  info_.compute_units = device_.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  info_.max_work_group_size = std::min(device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                       device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0));
  info_.memory = device_.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info_.max_allocation = device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info_.local_memory = device_.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  info_.extensions = split(trimmed(device_.getInfo<CL_DEVICE_EXTENSIONS>()), " ");

  quirks_ = quirks_of(info_);
  if (quirks_.is_like_a_gpu) info_.treated_as = DeviceKind::gpu;
  traits_.vendor = vendor_of(info_.vendor);
  traits_.max_parameter_bytes = device_.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>();
  traits_.max_constant_bytes = device_.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>();
  traits_.max_constant_arguments = device_.getInfo<CL_DEVICE_MAX_CONSTANT_ARGS>();
  traits_.max_group_extents = device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  if (device_.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != 0) {
    traits_.max_read_images = device_.getInfo<CL_DEVICE_MAX_READ_IMAGE_ARGS>();
    traits_.max_written_images = device_.getInfo<CL_DEVICE_MAX_WRITE_IMAGE_ARGS>();
    traits_.max_samplers = device_.getInfo<CL_DEVICE_MAX_SAMPLERS>();
  }
  traits_.exact_division =
      (device_.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  traits_.macros = macros_of(device_);
  traits_.compiler = join({info_.platform, trimmed(platform.getInfo<CL_PLATFORM_VERSION>()),
                           info_.name, trimmed(device_.getInfo<CL_DEVICE_VERSION>()), info_.driver},
                          "; ");
  traits_.threads = info_.kind == DeviceKind::cpu &&
                    (info_.platform == pocl_platform || info_.platform.starts_with("Intel"));
  // NVIDIA's own driver only: others, such as PoCL, also run its cards.
  if (info_.supports("cl_nv_device_attribute_query") && info_.platform.starts_with("NVIDIA")) {
    traits_.inline_ptx = device_.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() >= 7;
    // It reports a quarter of the memory, the least that OpenCL allows, and allocates all of it.
    info_.max_allocation = info_.memory;
  }
}

bool Hardware::is(DeviceKind kind) const {
  return (type_ & (kind == DeviceKind::cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU)) != 0;
}

void Hardware::require_driver() const {
  require_drivers();
  if (quirks_.dies_with_its_statics) drivers_statics.require(info_);
}

void Hardware::require_parser() const { parsers_statics(info_).require(info_); }

void Hardware::note_parse() const { parsers_statics(info_).watch(); }

void Hardware::require_compiler() const {
  require_driver();
  if (quirks_.dies_with_its_statics) compilers_statics.require(info_);
}

void Hardware::note_build() const {
  if (quirks_.dies_with_its_statics) compilers_statics.watch();
}

const cl::Context& Hardware::context() {
  require_driver();
  if (context_() == nullptr) {
    cl_int status = CL_SUCCESS;
    context_ = cl::Context(device_, nullptr, nullptr, nullptr, &status);
    check(status, text("open ", info_.name).c_str());
    open_hardware().push_back(this);
    log("opened ", info_.name, " (", info_.platform, ", driver ", info_.driver, ')');
  }
  return context_;
}

bool Hardware::shares_host_memory() {
  if (!shares_host_memory_) shares_host_memory_ = is(DeviceKind::cpu) && probe_sharing();
  return *shares_host_memory_;
}

// OpenCL lets a driver keep its own copy of a CL_MEM_USE_HOST_PTR buffer, so see whether this one
// does: a change on either side must show on the other with no mapping in between. Small containers
// share a page, so that must also hold for buffers that overlap.
bool Hardware::probe_sharing() {
  alignas(4096) cl_uint page[1024] = {1};
  Queue& queue = take_queue();
  cl_int status = CL_SUCCESS;
  const cl::Buffer buffer(context(), CL_MEM_USE_HOST_PTR, sizeof page, page, &status);
  const cl::Buffer other(context(), CL_MEM_USE_HOST_PTR, sizeof page / 2, page, nullptr);
  const auto echoes = [&](cl_uint value) {
    page[0] = value;
    return queue.commands().enqueueCopyBuffer(buffer, other, 0, 64, sizeof value) == CL_SUCCESS &&
           queue.commands().finish() == CL_SUCCESS && page[16] == value;
  };
  const bool shares = status == CL_SUCCESS && echoes(2) && echoes(3);
  return_queue(queue);
  return shares;
}

Queue& Hardware::add_queue(const cl::CommandQueue& commands, bool adopted) {
  if (quirks_.dies_with_its_statics) drivers_statics.watch();
  ++queues_in_use_;
  const auto closed = std::ranges::find_if(queues_, &Queue::is_closed);
  Queue& queue =
      closed != queues_.end() ? **closed : *queues_.emplace_back(std::make_unique<Queue>(*this));
  queue.open(commands, adopted);
  return queue;
}

Queue& Hardware::take_queue() {
  if (idle_queues_.empty()) {
    cl_int status = CL_SUCCESS;
    const cl::CommandQueue commands(context(), device_, trace::on() ? CL_QUEUE_PROFILING_ENABLE : 0,
                                    &status);
    check(status, "create a command queue");
    return add_queue(commands, false);
  }
  Queue* queue = idle_queues_.back();
  idle_queues_.pop_back();
  ++queues_in_use_;
  return *queue;
}

Queue& Hardware::adopt_queue(const cl::CommandQueue& commands) { return add_queue(commands, true); }

void Hardware::return_queue(Queue& queue) {
  --queues_in_use_;
  if (!queue.is_adopted()) idle_queues_.push_back(&queue);
  if (exiting()) return;
  queue.forget_events();
  if (adopted_ && queues_in_use_ == 0) return close(queue);
  if (queue.is_adopted()) queue.close();
}

void Hardware::close(Queue& last) {
  for (const auto& queue : queues_) {
    if (queue.get() != &last) queue->close();
  }
  staging_.release(last.commands());
  last.close();
  for (Memory* guest : std::exchange(guests_, {})) guest->forget(*this);
  idle_queues_.clear();
  described_kernels_.clear();
  kernels_.clear();
  images_ = {};
  context_ = cl::Context();
  shares_host_memory_.reset();
  std::erase(open_hardware(), this);
  closed_hardware().push_back(this);
}

Hardware& hardware_in(const cl::Context& context, const cl::Device& device) {
  for (Hardware* open : open_hardware()) {
    if (open->context_() == context() && open->device_() == device()) return *open;
  }
  if (!is_usable(device)) {
    throw DeviceError(text("cannot adopt ", trimmed(device.getInfo<CL_DEVICE_NAME>()),
                           ": it is not an available OpenCL 1.2 device with a compiler"));
  }
  auto hardware = std::make_unique<Hardware>(device, 0, 0);
  if (const auto refusal = refusal_of(hardware->info())) {
    throw DeviceError(text(refusal->cause, ". ", refusal->fix));
  }
  hardware->info_.selector.clear();  // none picks a device in this context
  const auto like = std::ranges::find_if(closed_hardware(), [&](const Hardware* closed) {
    return closed->traits_.compiler == hardware->traits_.compiler;
  });
  Hardware* opened = nullptr;
  if (like == closed_hardware().end()) {
    opened = hardware.release();
  } else {
    opened = *like;
    closed_hardware().erase(like);
    opened->device_ = device;
    opened->info_ = hardware->info_;
    opened->traits_ = hardware->traits_;
  }
  opened->context_ = context;
  opened->adopted_ = true;
  return *open_hardware().emplace_back(opened);
}

const std::vector<Hardware*>& all_hardware() {
  std::vector<Hardware*>& found = found_hardware();
  if (!found.empty()) return found;

  require_drivers();
  std::vector<Diagnosis::Problem>& problems = problems_found();
  problems.clear();
  // Both lists stay empty on failure, so a platform without devices is skipped.
  const std::vector<cl::Platform> platforms = list_platforms();
  for (std::size_t p = 0; p < platforms.size(); ++p) {
    std::vector<cl::Device> devices;
    platforms[p].getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (devices.empty() && trimmed(platforms[p].getInfo<CL_PLATFORM_NAME>()) == pocl_platform) {
      if (const auto problem = pocl_cache_problem()) problems.push_back(*problem);
    }
    for (std::size_t d = 0; d < devices.size(); ++d) {
      if (!is_usable(devices[d])) continue;
      auto hardware = std::make_unique<Hardware>(devices[d], p, d);
      if (const auto refusal = refusal_of(hardware->info())) {
        problems.push_back(*refusal);
      } else {
        found.push_back(hardware.release());
      }
    }
  }
  if (found.empty() && !problems.empty()) {
    throw DeviceError(text("there is no device: ", problems[0].cause, ". ", problems[0].fix));
  }
  if (found.empty()) {
    throw DeviceError(text(
        platforms.empty() ? "no OpenCL driver was found" : "no driver has an OpenCL 1.2 device",
        ". Install your GPU vendor's OpenCL driver, or PoCL for the CPU (pocl-opencl-icd on Debian "
        "and Ubuntu). A driver must be listed in /etc/OpenCL/vendors; `ossicle devices` says "
        "more."));
  }
  return found;
}

const std::vector<Diagnosis::Problem>& devices_left_out() { return problems_found(); }

Fences all_pending_work() {
  Fences fences;
  for (const Hardware* hardware : open_hardware()) {
    for (const auto& queue : hardware->queues()) fences.push_back(queue->last());
  }
  return fences;
}

}  // namespace ossicle::runtime
