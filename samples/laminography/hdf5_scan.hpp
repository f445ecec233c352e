#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "angles.hpp"
#include "picture.hpp"

namespace laminography {

/// What a scan's files hold.
struct Recording {
  Pictures projections, flats, darks;
  std::optional<AngleList> angles;
};

/// What a file is opened for. Faults in its other parts do not matter.
enum class Part : std::uint8_t { all, pictures, fields };

/// A file in the layout of Data Exchange or NXtomo. `entry` names one of several scans in it.
Recording read_hdf5_scan(const std::string& path, const std::string& entry, Part wanted);

}  // namespace laminography
