#pragma once

#include <cstddef>
#include <cstdlib>
#include <limits>
#include <sstream>
#include <string>

#include <ossicle/error.hpp>

#include <SkelCL/detail/Device.h>

namespace skelcl::detail {

/// Which devices `init` takes.
class DeviceProperties {
 public:
  static DeviceProperties allDevices() { return nDevices(std::numeric_limits<std::size_t>::max()); }
  static DeviceProperties nDevices(std::size_t count) { return DeviceProperties(count); }

  DeviceProperties& deviceType(Device::Type type) {
    type_ = type;
    return *this;
  }

  /// The matches among all devices, or among `OSSICLE_DEVICES`, as the list for a Context.
  std::string matches() const {
    const char* variable = std::getenv("OSSICLE_DEVICES");
    const bool is_restricted = variable != nullptr && *variable != '\0';
    std::string list;
    std::ostringstream available;
    std::size_t taken = 0;
    for (const ossicle::DeviceInfo& info : ossicle::Context::find(is_restricted ? "" : "all")) {
      available << "; " << info.name;
      if (taken == count_ || !Device(0, info).isType(type_)) continue;
      list += (taken++ == 0 ? "" : ",") + info.selector;
    }
    if (taken > 0) return list;
    if (count_ == 0) throw ossicle::DeviceError("skelcl::init: nDevices(0) selects no device");
    std::ostringstream message;
    message << "skelcl::init: no device has the type " << type_ << ". Available"
            << (is_restricted ? " in OSSICLE_DEVICES:" : ":") << available.str().substr(1);
    throw ossicle::DeviceError(message.str());
  }

 private:
  explicit DeviceProperties(std::size_t count) : count_(count) {}

  std::size_t count_;
  Device::Type type_ = Device::ALL;
};

}  // namespace skelcl::detail
