#pragma once

#include <cstddef>
#include <iostream>  // programs print without including it
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <ossicle/context.hpp>
#include <ossicle/error.hpp>

#include <SkelCL/detail/DeviceList.h>
#include <SkelCL/detail/DeviceProperties.h>
#include <SkelCL/detail/Macros.h>
#include <SkelCL/detail/VectorTypes.h>

namespace skelcl {
namespace detail {

enum class PlatformID : std::size_t {};
enum class DeviceID : std::size_t {};

}  // namespace detail

inline detail::DeviceProperties allDevices() { return detail::DeviceProperties::allDevices(); }
inline detail::DeviceProperties nDevices(std::size_t count) {
  return detail::DeviceProperties::nDevices(count);
}
inline detail::PlatformID platform(std::size_t index) { return detail::PlatformID{index}; }
inline detail::DeviceID device(std::size_t index) { return detail::DeviceID{index}; }

/// Works on this context's devices, and makes it Ossicle's default context until `terminate`.
inline void init(const ossicle::Context& context) {
  if (detail::global_context) {
    throw ossicle::Error("skelcl::init() was called twice; call skelcl::terminate() in between");
  }
  std::vector<std::shared_ptr<detail::Device>> devices;
  for (const ossicle::DeviceInfo& info : context.devices()) {
    devices.push_back(std::make_shared<detail::Device>(devices.size(), info));
  }
  detail::globalDeviceList = detail::DeviceList(std::move(devices));
  detail::global_context = context;
  ossicle::Context::set_default(detail::global_context);
}

inline void init(const detail::DeviceProperties& properties = allDevices()) {
  init(ossicle::Context(properties.matches()));
}

inline void init(detail::PlatformID platform_id, detail::DeviceID device_id) {
  init(ossicle::Context(std::to_string(static_cast<std::size_t>(platform_id)) + ':' +
                        std::to_string(static_cast<std::size_t>(device_id))));
}

/// Containers keep their elements, and lose their distributions.
inline void terminate() {
  const auto context = std::exchange(detail::global_context, std::nullopt);
  if (!context) return;
  detail::globalDeviceList = detail::DeviceList();
  ossicle::Context::set_default(std::nullopt);
  context->finish();
}

}  // namespace skelcl
