#pragma once

#include <optional>

#include <ossicle/diagnosis.hpp>

namespace ossicle::runtime {

/// The drivers that the OpenCL loader is told to load.
class Drivers {
 public:
  /// Reads the loader's files and variables. Some loaders change those as they start, so this
  /// should come before any OpenCL call.
  Drivers();

  /// What keeps drivers from offering more than these devices.
  std::vector<Diagnosis::Problem> problems(const std::vector<DeviceInfo>& devices) const;

 private:
  struct Listed {
    /// The `.icd` file or the variable that names it.
    std::string origin;
    std::string library;
  };

  void add_file(const std::string& path);
  void add_folder();
  std::optional<Diagnosis::Problem> nvidia_problem() const;
  std::string how_to_register(const std::string& name, const std::string& library) const;

  std::string folder_;
  /// OCL_ICD_VENDORS, if it names one driver and so hides the folder.
  std::string only_;
  std::vector<Listed> listed_;
};

}  // namespace ossicle::runtime
