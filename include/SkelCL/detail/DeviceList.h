#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <ossicle/error.hpp>

#include <SkelCL/detail/Device.h>

namespace skelcl::detail {

/// Immutable, and cheap to copy.
class DeviceList {
 public:
  using value_type = std::shared_ptr<Device>;
  using size_type = std::size_t;
  using const_iterator = std::vector<value_type>::const_iterator;
  using iterator = const_iterator;

  DeviceList() = default;
  DeviceList(std::initializer_list<value_type> devices)
      : DeviceList(std::vector<value_type>(devices)) {}
  explicit DeviceList(std::vector<value_type> devices)
      : devices_(std::make_shared<const std::vector<value_type>>(std::move(devices))) {
    if (std::ranges::count(*devices_, nullptr) > 0) {
      throw ossicle::ArgumentError("a list of devices must not hold a null pointer");
    }
  }

  size_type size() const { return devices_ ? devices_->size() : 0; }
  bool empty() const { return size() == 0; }
  const_iterator begin() const { return devices_ ? devices_->begin() : const_iterator(); }
  const_iterator end() const { return devices_ ? devices_->end() : const_iterator(); }
  const value_type& front() const { return (*this)[0]; }
  const value_type& back() const { return (*this)[size() - 1]; }

  const value_type& operator[](size_type index) const {
    if (index < size()) return (*devices_)[index];
    throw ossicle::ArgumentError(empty() ? "the list has no devices; was skelcl::init() called?"
                                         : "there is no device " + std::to_string(index) +
                                               " in a list of " + std::to_string(size()));
  }

 private:
  std::shared_ptr<const std::vector<value_type>> devices_;
};

// What `init` chose. It is never destroyed, so that globals can use it after `main`.
OSSICLE_API inline DeviceList& globalDeviceList = *new DeviceList;

}  // namespace skelcl::detail
