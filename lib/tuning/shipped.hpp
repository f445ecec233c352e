#pragma once

#include <algorithm>
#include <cctype>
#include <span>
#include <string_view>

#include <ossicle/detail/tuning.hpp>

namespace ossicle::tuning {

/// A default for a vendor's devices, or for only those whose names contain `device`.
struct Shipped {
  /// Part of the vendor's name, in lower case like `device`.
  std::string_view vendor;
  std::string_view device;
  std::size_t value;
};

struct Default {
  std::size_t value;
  detail::TuningOrigin origin;
};

/// The device's own default, else its vendor's, else the `usual` one of its kind.
inline Default default_for(const DeviceInfo& device, std::size_t usual,
                           std::span<const Shipped> all) {
  using detail::TuningOrigin;
  const auto contains = [](std::string_view name, std::string_view part) {
    const auto lower = [](unsigned char c) { return static_cast<char>(std::tolower(c)); };
    return part.empty() || !std::ranges::search(name, part, {}, lower).empty();
  };
  Default found{usual, TuningOrigin::kind};
  // A vendor's defaults for its GPUs say nothing about a CPU that stands in for one.
  if (device.kind != device.treated_as) return found;
  for (const Shipped& shipped : all) {
    const auto origin = shipped.device.empty() ? TuningOrigin::vendor : TuningOrigin::device;
    if (origin > found.origin && contains(device.vendor, shipped.vendor) &&
        contains(device.name, shipped.device)) {
      found = {shipped.value, origin};
    }
  }
  return found;
}

}  // namespace ossicle::tuning
