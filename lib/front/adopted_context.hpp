#pragma once

#include <memory>
#include <utility>

#include <ossicle/context.hpp>

namespace ossicle {

/// A Context of devices that are open already.
struct AdoptedContext : Context {
  explicit AdoptedContext(std::shared_ptr<runtime::DeviceSet> devices)
      : Context(std::move(devices)) {}
};

}  // namespace ossicle
