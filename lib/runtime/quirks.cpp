#include "runtime/quirks.hpp"

#include <charconv>
#include <utility>

#include "runtime/device.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

using Version = std::pair<int, int>;

/// "5.0+debian" gives {5, 0}.
Version driver_version(const DeviceInfo& device) {
  Version version;
  const char* const end = device.driver.data() + device.driver.size();
  const char* const dot = std::from_chars(device.driver.data(), end, version.first).ptr;
  if (dot != end) std::from_chars(dot + 1, end, version.second);
  return version;
}

}  // namespace

Quirks quirks_of(const DeviceInfo& device) {
  const bool is_cpu = device.kind == DeviceKind::cpu;
  Quirks quirks;
  quirks.serial = quirks.takes_any_group = device.platform.starts_with("NVIDIA");
  quirks.dies_with_its_statics = device.platform.starts_with("Intel") && is_cpu;
  quirks.is_like_a_gpu = device.name.starts_with("llvmpipe");
  if (device.platform == pocl_platform && is_cpu) {
    const int version = driver_version(device).first;
    quirks.miscounts_kernel_users = version < 6;
    quirks.drops_launches = version >= 6;
    quirks.groups_share_a_stack = quirks.takes_any_group = true;
    // Most of its maths functions keep a loop from becoming vector code.
    quirks.options = " -DOSC_SCALAR_MATHS";
    if (version == 5) quirks.options += " -DOSC_VECTORS_IF_TOLD";
    // Its header hides the image functions behind a macro of OpenCL C 3.0. codegen/work_item.cl
    // explains the other.
    if (version >= 7) quirks.options += " -D__opencl_c_images=1 -DOSC_NEEDS_CONSTANT_AXES";
  }
  const auto works = [&](const char* extension) {
    return device.supports(extension) && has_working_functions(device, extension);
  };
  if (works("cl_intel_subgroups") || works("cl_khr_subgroup_shuffle")) {
    quirks.options += " -DOSC_HAS_SUB_GROUPS";
  }
  return quirks;
}

// PoCL 5 builds a call of a sub-group function, and ends the process when it cannot link it.
bool has_working_functions(const DeviceInfo& device, const std::string& extension) {
  return device.platform != pocl_platform || driver_version(device).first >= 6 ||
         extension.find("subgroup") == std::string::npos;
}

std::optional<Diagnosis::Problem> refusal_of(const DeviceInfo& device) {
  if (device.platform != "rusticl" || !device.name.starts_with("llvmpipe") ||
      driver_version(device) >= Version{26, 1}) {
    return std::nullopt;
  }
  return Diagnosis::Problem{text(device.name, " is not used, because the rusticl of Mesa ",
                                 device.driver, " computes wrong results on it"),
                            "Use Mesa 26.1 or newer, or PoCL for the CPU (pocl-opencl-icd)."};
}

}  // namespace ossicle::runtime
