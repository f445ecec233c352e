#include "runtime/drivers.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "runtime/hardware.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

namespace fs = std::filesystem;
using Problem = Diagnosis::Problem;

constexpr const char* nvidia_library = "libnvidia-opencl.so.1";

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// For a shell.
std::string quoted(const std::string& path) {
  if (path.find_first_of(" \t'\"\\$`&|;<>()*?[#~!") == std::string::npos) return path;
  std::string result = "'";
  for (const char letter : path) result += letter == '\'' ? "'\\''" : std::string(1, letter);
  return result + '\'';
}

/// Why the loader gets no driver from this library; nothing if it does. The library stays loaded,
/// as not all drivers survive being unloaded.
std::string fault_of(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return text("cannot be loaded (", dlerror(), ')');
  return dlsym(handle, "clGetExtensionFunctionAddress") == nullptr ? "is no OpenCL driver" : "";
}

std::optional<Problem> problem_with(const std::string& origin, const std::string& library) {
  if (library.empty()) {
    return Problem{origin + " is empty or cannot be read",
                   "Make it readable, with the driver's library as its one line, or delete it."};
  }
  const std::string fault = fault_of(library);
  if (fault.empty()) return std::nullopt;
  if (library.ends_with('\r') || library.starts_with("\xEF\xBB\xBF") ||
      library.find('\0') != std::string::npos) {
    return Problem{origin +
                       " has Windows line ends or a byte order mark, which the loader takes "
                       "for part of the library's name",
                   "Save it as plain ASCII with Unix line ends."};
  }
  return Problem{text(origin, " names ", library, ", which ", fault),
                 "Install that driver again, or remove the entry if the driver is gone."};
}

}  // namespace

Drivers::Drivers() : folder_(environment("OPENCL_VENDOR_PATH")) {
  if (folder_.empty()) folder_ = "/etc/OpenCL/vendors";
  const std::string vendors = environment("OCL_ICD_VENDORS");
  std::error_code ignored;
  if (vendors.ends_with(".icd") && !fs::is_directory(vendors, ignored)) {
    only_ = vendors;
    const std::string in_folder = text(folder_, '/', vendors);
    add_file(vendors.find('/') == std::string::npos && exists(in_folder) ? in_folder : vendors);
  } else if (vendors.find(".so") != std::string::npos && !fs::is_directory(vendors, ignored)) {
    only_ = vendors;
    listed_.push_back({"OCL_ICD_VENDORS", vendors});
  } else {
    if (!vendors.empty()) folder_ = vendors;
    add_folder();
  }
  for (const std::string& library : split(environment("OCL_ICD_FILENAMES"), ":")) {
    listed_.push_back({"OCL_ICD_FILENAMES", library});
  }
}

void Drivers::add_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string library;
  std::getline(file, library);
  listed_.push_back({path, library});
}

void Drivers::add_folder() {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator at(folder_, error), end; !error && at != end; at.increment(error)) {
    if (at->path().extension() == ".icd") paths.push_back(at->path());
  }
  std::sort(paths.begin(), paths.end());
  for (const std::string& path : paths) add_file(path);
}

std::string Drivers::how_to_register(const std::string& name, const std::string& library) const {
  if (!only_.empty()) return text("Unset OCL_ICD_VENDORS, which allows only ", only_, '.');
  const std::string folder = quoted(folder_);
  return text("As root:\n  mkdir -p ", folder, " && echo ", library, " > ", folder, '/', name,
              "\nOr without root:\n  mkdir -p ~/.opencl && echo ", library, " > ~/.opencl/", name,
              listed_.empty() ? "" : text("\n  cp ", folder, "/*.icd ~/.opencl"),
              "\n  export OCL_ICD_VENDORS=~/.opencl/");
}

// Containers get NVIDIA's libraries and device files from their host, but not its `.icd` file.
std::optional<Problem> Drivers::nvidia_problem() const {
  const bool is_registered = std::ranges::any_of(listed_, [](const Listed& driver) {
    return driver.library.find("libnvidia-opencl") != std::string::npos;
  });
  const bool is_installed = fault_of(nvidia_library).empty();
  const bool has_card = exists("/dev/nvidiactl") || exists("/dev/nvidia0");
  if (is_installed && !is_registered) {
    return Problem{text("NVIDIA's OpenCL driver is installed, but not registered with the loader",
                        only_.empty() ? " in " + folder_ : ""),
                   how_to_register("nvidia.icd", nvidia_library)};
  }
  if (is_installed) {
    const bool lacks_slash = folder_ == environment("OCL_ICD_VENDORS") && !folder_.ends_with('/');
    return Problem{
        "NVIDIA's OpenCL driver is registered, but offers no device",
        text("See whether `nvidia-smi` works, and whether CUDA_VISIBLE_DEVICES hides the "
             "cards.\nA container needs `--gpus all`.",
             lacks_slash ? "\nCUDA's loader needs a slash at the end of OCL_ICD_VENDORS." : "")};
  }
  if (!has_card) return std::nullopt;
  return Problem{
      text("there is an NVIDIA card, but its OpenCL driver ", nvidia_library, " is not installed"),
      text("Start a container with NVIDIA_DRIVER_CAPABILITIES=compute,utility. Elsewhere, "
           "install\nnvidia-opencl-icd on Debian, or libnvidia-compute-VERSION on Ubuntu.",
           is_registered ? ""
                         : "\nThen register it. " + how_to_register("nvidia.icd", nvidia_library))};
}

std::vector<Problem> Drivers::problems(const std::vector<DeviceInfo>& devices) const {
  std::vector<Problem> found;
  for (const Listed& driver : listed_) {
    if (const auto problem = problem_with(driver.origin, driver.library)) found.push_back(*problem);
  }
  const bool one_loads = found.size() < listed_.size();
  const auto is_nvidia = [](const DeviceInfo& device) {
    return device.platform.starts_with("NVIDIA");
  };
  if (std::ranges::none_of(devices, is_nvidia)) {
    if (const auto problem = nvidia_problem()) found.push_back(*problem);
  }
  const Lock lock;
  const std::vector<Problem>& left_out = devices_left_out();
  found.insert(found.end(), left_out.begin(), left_out.end());
  if (!devices.empty() || !left_out.empty()) return found;

  std::string fix =
      "Install your GPU vendor's OpenCL driver, or PoCL for the CPU:\n"
      "  apt install pocl-opencl-icd";
  for (const char* variable : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    if (environment(variable).empty()) continue;
    fix += text("\nOr unset ", variable, ", which keeps the loader from /etc/OpenCL/vendors.");
  }
  found.push_back({one_loads ? "no OpenCL driver offers a device with OpenCL 1.2 and a compiler"
                   : !listed_.empty()
                       ? "no OpenCL driver can be loaded"
                       : text("no OpenCL driver is registered: ", folder_,
                              exists(folder_) ? " has no .icd file" : " does not exist"),
                   fix});
  return found;
}

}  // namespace ossicle::runtime
