#include "runtime/kernel.hpp"

#include <algorithm>
#include <clocale>
#include <locale>
#include <numeric>
#include <utility>

#include <ossicle/detail/rehearsal.hpp>
#include <ossicle/error.hpp>

#include "runtime/disk_cache.hpp"
#include "runtime/hardware.hpp"
#include "runtime/process.hpp"
#include "runtime/trace.hpp"
#include "support/log.hpp"

namespace ossicle::runtime {
namespace {

// Some drivers hold commands back until a flush, which costs more than a small kernel gains by it.
constexpr std::size_t work_items_worth_a_flush = std::size_t{1} << 16;
constexpr int most_builds = 3;

/// PoCL writes its compiler's options through the global C++ locale, and cannot read them back if
/// that groups digits. Such a locale is set aside for the length of a build.
class UngroupedDigits {
 public:
  explicit UngroupedDigits(const Hardware& hardware) {
    const std::locale global;
    if (hardware.info().platform != pocl_platform ||
        std::use_facet<std::numpunct<char>>(global).grouping().empty()) {
      return;
    }
    c_locale_ = std::setlocale(LC_ALL, nullptr);
    saved_ = std::locale::global(global.combine<std::numpunct<char>>(std::locale::classic()));
  }
  UngroupedDigits(const UngroupedDigits&) = delete;
  UngroupedDigits& operator=(const UngroupedDigits&) = delete;
  ~UngroupedDigits() {
    if (!saved_) return;
    std::locale::global(*saved_);
    std::setlocale(LC_ALL, c_locale_.c_str());
  }

 private:
  std::optional<std::locale> saved_;
  std::string c_locale_;
};

/// A null kernel if the driver rejects the binary.
cl::Kernel from_binary(Hardware& hardware, const KernelSource& source, const std::string& binary) {
  cl_int status = CL_SUCCESS;
  const cl::Program program(hardware.context(), {hardware.device()},
                            cl::Program::Binaries{{binary.begin(), binary.end()}}, nullptr,
                            &status);
  if (status == CL_SUCCESS) status = program.build(hardware.device(), source.options.c_str());
  if (status != CL_SUCCESS) return {};
  return {program, source.name.c_str()};
}

std::string log_of(const cl::Program& program, const Hardware& hardware) {
  return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(hardware.device());
}

cl::Program compile(Hardware& hardware, const KernelSource& source, cl_int& status) {
  for (int attempt = 1;; ++attempt) {
    cl::Program program(hardware.context(), source.text, false, &status);
    check(status, "create a program");
    status = program.build(hardware.device(), source.options.c_str());
    // Processes that build one program at once can trip over each other in PoCL's own cache.
    const bool may_pass = status != CL_SUCCESS && hardware.info().platform == pocl_platform &&
                          log_of(program, hardware).find("error") == std::string::npos;
    if (!may_pass || attempt == most_builds) return program;
  }
}

cl::Kernel from_source(Hardware& hardware, const KernelSource& source, const Digest& key) {
  cl_int status = CL_SUCCESS;
  const cl::Program program = compile(hardware, source, status);
  if (status != CL_SUCCESS) {
    throw DeviceError(text(source.description, ": the driver of ", hardware.info().name,
                           " cannot build the kernel with `", source.options, "` (",
                           status_name(status), "):\n", log_of(program, hardware)));
  }
  cl::Kernel kernel(program, source.name.c_str(), &status);
  check(status, "create a kernel");
  // PoCL compiles again to produce a binary, so ask only if it will be kept.
  if (disk_cache_enabled()) {
    for (const auto& binary : program.getInfo<CL_PROGRAM_BINARIES>()) {
      if (binary.empty()) continue;  // that of another device of the context
      store_binary(key, {reinterpret_cast<const char*>(binary.data()), binary.size()});
    }
  }
  return kernel;
}

void trace_build(const trace::HostSpan& span, const char* verb, const Hardware& hardware,
                 const KernelSource& source) {
  const std::string* subject = trace::Cause::subject();
  span.end("build", text(verb, ' ', subject != nullptr ? *subject : source.description),
           trace::Details().add("kernel", source.name).add("device", hardware.info().name));
}

void note_for_rehearsal(const KernelSource& source, bool rejected = false) {
  if (detail::Rehearsal* rehearsal = detail::Rehearsal::current()) {
    rehearsal->kernels.push_back(
        {source.name, source.description, source.text, source.options, rejected});
  }
}

/// What a rehearsal does in place of a launch.
void write_zeros(Device& device, std::span<const std::pair<Region, Use>> regions) {
  Queue& queue = device.queue();
  for (const auto& [region, use] : regions) {
    Memory& memory = *region.memory;
    if (use == Use::read || memory.image() || region.bytes.empty()) continue;
    const cl_uchar zero = 0;
    check(clEnqueueFillBuffer(queue.commands()(), memory.buffer(device), &zero, sizeof zero,
                              memory.buffer_offset() + region.bytes.begin, region.bytes.size(), 0,
                              nullptr, nullptr),
          "fill a buffer");
    memory.record(queue.submitted(), region.bytes, use);
  }
}

}  // namespace

std::string build_log(Device& device, const KernelSource& source) {
  Hardware& hardware = device.hardware();
  const UngroupedDigits digits(hardware);
  const trace::HostSpan span;
  cl_int status = CL_SUCCESS;
  const cl::Program program = compile(hardware, source, status);
  if (span) trace_build(span, "build", hardware, source);
  note_for_rehearsal(source, status != CL_SUCCESS);
  ++device.stats()->builds;
  return log_of(program, hardware);
}

Kernel& Kernel::get(Device& device, const KernelSource& source) {
  Hardware& hardware = device.hardware();
  const Digest key = digest_of(
      text(hardware.traits().compiler, '\0', source.options, '\0', source.name, '\0', source.text));
  std::unique_ptr<Kernel>& known = hardware.kernels()[key];
  if (known) return *known;

  note_for_rehearsal(source);
  if (log_level() == LogLevel::source) log("kernel of ", source.description, ":\n", source.text);
  const UngroupedDigits digits(hardware);
  const trace::HostSpan span;
  cl::Kernel kernel;
  if (const auto binary = load_binary(key)) kernel = from_binary(hardware, source, *binary);
  const bool loaded = kernel() != nullptr;
  if (!loaded) kernel = from_source(hardware, source, key);
  if (span) trace_build(span, loaded ? "load" : "build", hardware, source);
  ++(loaded ? device.stats()->binaries_loaded : device.stats()->builds);
  log(loaded ? "loaded " : "built ", source.name, " for ", source.description, " on ",
      hardware.info().name);
  known = std::make_unique<Kernel>(kernel(), hardware);
  return *known;
}

Kernel::Kernel(_cl_kernel* kernel, const Hardware& hardware) : kernel_(kernel) {
  clRetainKernel(kernel);
  const cl::Kernel wrapped(kernel, true);
  // A kernel that was built for a required size runs with it. NVIDIA's driver reports less.
  max_work_group_size_ = wrapped.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(hardware.device());
  if (hardware.traits().vendor == Vendor::nvidia) {
    max_work_group_size_ = hardware.info().max_work_group_size;
  }
  values_.resize(wrapped.getInfo<CL_KERNEL_NUM_ARGS>());
}

Kernel::~Kernel() {
  if (!exiting()) clReleaseKernel(kernel_);
}

void Kernel::restart() {
  next_ = 0;
  regions_.clear();
}

void Kernel::set_next(std::size_t size, const void* value) {
  check(clSetKernelArg(kernel_, next_++, size, value), "set a kernel's argument");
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
  cl_mem buffer = nullptr;
  std::uint64_t serial = 0;
  cl_ulong offset = 0;
  if (region.memory != nullptr) {
    buffer = region.memory->buffer(device);
    serial = region.memory->buffer_serial(device);
    offset = region.memory->buffer_offset() + region.bytes.begin;
    regions_.emplace_back(region, use);
  }
  change_next({reinterpret_cast<const char*>(&serial), sizeof serial}, sizeof(cl_mem),
              static_cast<const void*>(&buffer));
  return offset;
}

// PoCL loads a kernel anew for a wider grid or for an offset, and then loses count of the users of
// the old one if another queue is running it. Where its assertions are on, that aborts.
bool Kernel::must_run_alone(const Device& device, const Grid& grid, std::size_t width) {
  const Hardware& hardware = device.hardware();
  if (hardware.info().platform != pocl_platform) return false;
  std::size_t& widest = widest_[grid.group_size];
  const bool is_wider = std::exchange(widest, std::max(widest, width)) < width;
  const auto is_plain = [](const Grid& g) { return !g.any_groups && g.offset == Grid().offset; };
  const Grid last = std::exchange(last_grid_, grid);
  const bool may_load = is_wider || (grid != last && !(is_plain(grid) && is_plain(last)));
  return may_load && all_pending_work().size() > 1 && !any_queue_awaits_caller();
}

void Kernel::launch(Device& device, const Grid& grid) {
  Queue& queue = device.queue();
  for (const auto& [region, use] : regions_) region.memory->order(queue, region.bytes, use);
  if (detail::Rehearsal::current() != nullptr) return write_zeros(device, regions_);

  std::array<std::size_t, 3> items{};
  for (std::size_t d = 0; d < 3; ++d) items[d] = grid.groups[d] * grid.group_size[d];
  const cl_uint needed = items[2] > 1 ? 3 : items[1] > 1 ? 2 : 1;
  // A driver does not know of a context's lower limit.
  const std::size_t most = device.info().max_work_group_size;
  const bool is_limited = most < device.hardware().info().max_work_group_size;
  std::array<std::size_t, 3> group = grid.group_size;
  if (grid.any_groups && is_limited) group[0] = std::gcd(items[0], most);
  const bool alone = must_run_alone(device, grid, std::ranges::max(items));
  if (alone) wait_for(all_pending_work());
  const std::size_t* group_size = grid.any_groups && !is_limited ? nullptr : group.data();
  cl_event* const event = trace::event();
  check(clEnqueueNDRangeKernel(queue.commands()(), kernel_, std::max(needed, grid.dimensions),
                               grid.offset.data(), items.data(), group_size, 0, nullptr, event),
        "launch a kernel");
  if (event != nullptr) trace::launched(device, *this, kernel_, items, group_size);
  ++device.stats()->launches;

  const Fence fence = queue.submitted();
  for (const auto& [region, use] : regions_) region.memory->record(fence, region.bytes, use);
  if (alone) queue.drain();
  if (items[0] * items[1] * items[2] >= work_items_worth_a_flush) queue.start();
}

}  // namespace ossicle::runtime
