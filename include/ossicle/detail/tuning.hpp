#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <ossicle/context.hpp>

// What `ossicle tune` needs of the library. A device stands for all with its name and platform, and
// for the kernels of the kind that it is treated as.

namespace ossicle::detail {

/// Values by the names of their parameters, such as `map.group`.
using TuningValues = std::map<std::string, std::size_t>;

/// Where a value comes from. Later ones win.
enum class TuningOrigin : std::uint8_t { kind, vendor, device, file };

struct TuningSetting {
  std::string name;
  std::string meaning;
  /// Each gives right results, whatever the call and the other parameters.
  std::vector<std::size_t> candidates;
  /// The value without a tuning file.
  std::size_t shipped = 0;
  std::size_t value = 0;
  TuningOrigin origin = TuningOrigin::kind;
};

/// The tuning file, which need not exist. Empty if there is none to use.
OSSICLE_API std::string tuning_path();

/// The device's parameters, ordered by name.
OSSICLE_API std::vector<TuningSetting> tuning_settings(const DeviceInfo& device);

/// Those of its values that are in force in place of the shipped ones.
OSSICLE_API TuningValues tuned_values(const DeviceInfo& device);

/// Makes this process use `values` for the device, as if its entry in the file had just those. No
/// call may be pending. Throws ArgumentError for an illegal one.
OSSICLE_API void use_tuning(const DeviceInfo& device, const TuningValues& values);

/// The parameters that planners have asked for since the last call.
OSSICLE_API std::set<std::string> take_tuning_reads();

/// Throws Error if `store_tuning` would fail, or if the device's entry would be ignored.
OSSICLE_API void check_tuning_file(const DeviceInfo& device);

/// Replaces the values of one skeleton in the device's entry in the file, and keeps all else. An
/// empty name stands for all skeletons. Throws Error, and changes nothing, if the file is damaged
/// or newer, or cannot be written.
OSSICLE_API void store_tuning(const DeviceInfo& device, const std::string& skeleton,
                              const TuningValues& values);

}  // namespace ossicle::detail
