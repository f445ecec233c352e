#include "runtime/build.hpp"

#include <clocale>
#include <locale>
#include <utility>

#include <ossicle/detail/rehearsal.hpp>
#include <ossicle/error.hpp>

#include "runtime/cache_folder.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/hardware.hpp"
#include "runtime/pocl_cache.hpp"
#include "runtime/process.hpp"
#include "runtime/trace.hpp"
#include "support/log.hpp"

namespace ossicle::runtime {
namespace {

constexpr int most_builds = 3;

/// Counts the builds that are going on, in all threads.
std::size_t builds_under_way = 0;

/// PoCL writes its compiler's options through the global C++ locale, and cannot read them back if
/// that groups digits. Such a locale is set aside for as long as any thread builds.
class BuildUnderWay {
 public:
  explicit BuildUnderWay(const Hardware& hardware) {
    ++builds_under_way;
    const std::locale global;
    if (hardware.info().platform != pocl_platform ||
        std::use_facet<std::numpunct<char>>(global).grouping().empty()) {
      return;
    }
    std::string c_locale = std::setlocale(LC_ALL, nullptr);
    saved() = {std::locale::global(global.combine<std::numpunct<char>>(std::locale::classic())),
               std::move(c_locale)};
  }
  BuildUnderWay(const BuildUnderWay&) = delete;
  BuildUnderWay& operator=(const BuildUnderWay&) = delete;
  ~BuildUnderWay() {
    if (--builds_under_way > 0) return;
    Lock::notify();
    if (const auto locales = std::exchange(saved(), std::nullopt)) {
      std::locale::global(locales->first);
      std::setlocale(LC_ALL, locales->second.c_str());
    }
  }

 private:
  static std::optional<std::pair<std::locale, std::string>>& saved() {
    static std::optional<std::pair<std::locale, std::string>> locales;
    return locales;
  }
};

/// Runs a step of the driver's compiler.
template <class Step>
auto slowly(Building how, const Step& step) {
  std::optional<Unlocked> unlocked;
  if (how == Building::unlocked) unlocked.emplace();
  return step();
}

cl_int build(const cl::Program& program, const Hardware& hardware, const KernelSource& source,
             Building how) {
  return slowly(how, [&] { return program.build(hardware.device(), source.options.c_str()); });
}

/// A null kernel if the driver rejects the binary.
cl::Kernel from_binary(Hardware& hardware, const KernelSource& source, const std::string& binary,
                       Building how) {
  cl_int status = CL_SUCCESS;
  const cl::Program program(hardware.context(), {hardware.device()},
                            cl::Program::Binaries{{binary.begin(), binary.end()}}, nullptr,
                            &status);
  if (status == CL_SUCCESS) status = build(program, hardware, source, how);
  if (status != CL_SUCCESS) return {};
  return {program, source.name.c_str()};
}

std::string log_of(const cl::Program& program, const Hardware& hardware) {
  return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(hardware.device());
}

cl::Program compile(Hardware& hardware, const KernelSource& source, Building how, cl_int& status) {
  hardware.require_parser();
  for (int attempt = 1;; ++attempt) {
    cl::Program program(hardware.context(), source.text, false, &status);
    check(status, "create a program");
    status = build(program, hardware, source, how);
    hardware.note_parse();
    // Processes that build one program at once can trip over each other in PoCL's own cache.
    const bool may_pass = status != CL_SUCCESS && hardware.info().platform == pocl_platform &&
                          log_of(program, hardware).find("error") == std::string::npos;
    if (!may_pass || attempt == most_builds) return program;
  }
}

cl::Kernel from_source(Hardware& hardware, const KernelSource& source, const Digest& key,
                       Building how) {
  cl_int status = CL_SUCCESS;
  const cl::Program program = compile(hardware, source, how, status);
  if (status != CL_SUCCESS) {
    const auto problem =
        hardware.info().platform == pocl_platform ? pocl_cache_problem() : std::nullopt;
    if (problem) throw DeviceError(text(problem->cause, ". ", problem->fix));
    throw DeviceError(text(source.description, ": the driver of ", hardware.info().name,
                           " cannot build the kernel with `", source.options, "` (",
                           status_name(status), "):\n", log_of(program, hardware)));
  }
  cl::Kernel kernel(program, source.name.c_str(), &status);
  check(status, "create a kernel");
  // PoCL has a cache of its own, and compiles a kernel a second time to produce a binary.
  if ((hardware.info().platform != pocl_platform || is_cache_folder_named()) &&
      disk_cache_enabled()) {
    for (const auto& binary : slowly(how, [&] { return program.getInfo<CL_PROGRAM_BINARIES>(); })) {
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

KernelSource for_driver(const Hardware& hardware, KernelSource source, std::string_view suffix) {
  source.text += suffix;
  source.options += hardware.quirks().options;
  return source;
}

}  // namespace

std::string build_log(Device& device, const KernelSource& source) {
  Hardware& hardware = device.hardware();
  hardware.require_compiler();
  const BuildUnderWay under_way(hardware);
  const trace::HostSpan span;
  cl_int status = CL_SUCCESS;
  const cl::Program program =
      compile(hardware, for_driver(hardware, source, ""), Building::unlocked, status);
  if (span) trace_build(span, "build", hardware, source);
  note_for_rehearsal(source, status != CL_SUCCESS);
  ++device.stats()->builds;
  return log_of(program, hardware);
}

void await_builds() {
  while (builds_under_way > 0) Lock::wait();
}

Digest key_of(const Hardware& hardware, const KernelSource& source) {
  return digest_of(
      text(hardware.traits().compiler, '\0', source.options, '\0', source.name, '\0', source.text));
}

cl::Kernel build_kernel(Device& device, const KernelSource& source, Building how,
                        std::string_view suffix) {
  Hardware& hardware = device.hardware();
  hardware.require_compiler();
  const KernelSource given = for_driver(hardware, source, suffix);
  const Digest key = key_of(hardware, given);
  note_for_rehearsal(source);
  if (log_level() == LogLevel::source) log("kernel of ", source.description, ":\n", source.text);
  const BuildUnderWay under_way(hardware);
  const trace::HostSpan span;
  cl::Kernel kernel;
  if (const auto binary = load_binary(key)) kernel = from_binary(hardware, given, *binary, how);
  const bool loaded = kernel() != nullptr;
  if (!loaded) kernel = from_source(hardware, given, key, how);
  if (span) trace_build(span, loaded ? "load" : "build", hardware, source);
  ++(loaded ? device.stats()->binaries_loaded : device.stats()->builds);
  log(loaded ? "loaded " : "built ", source.name, " for ", source.description, " on ",
      hardware.info().name);
  hardware.note_build();
  return kernel;
}

}  // namespace ossicle::runtime
