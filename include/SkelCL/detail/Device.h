#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include <ossicle/context.hpp>

#include <SkelCL/detail/Context.h>

namespace skelcl {
namespace detail {

class Device {
 public:
  using id_type = std::size_t;
  enum Type : std::uint8_t { ALL, CPU, GPU, ACCELERATOR, DEFAULT, ANY = ALL };

  Device(id_type id, ossicle::DeviceInfo info) : id_(id), info_(std::move(info)) {}

  id_type id() const { return id_; }
  std::string name() const { return info_.name; }
  std::string vendorName() const { return info_.vendor; }
  std::size_t maxWorkGroupSize() const { return info_.max_work_group_size; }
  unsigned maxComputeUnits() const { return static_cast<unsigned>(info_.compute_units); }
  bool supportsDouble() const { return info_.supports("cl_khr_fp64"); }
  const ossicle::DeviceInfo& info() const { return info_; }

  /// Waits for all devices, since a deferred call has none yet.
  void wait() const { context().finish(); }

  /// DEFAULT stands for the devices that Ossicle would choose.
  bool isType(Type type) const {
    if (type == DEFAULT) {
      return std::ranges::count(ossicle::Context::find(""), info_.selector,
                                &ossicle::DeviceInfo::selector) > 0;
    }
    const bool is_cpu = info_.kind == ossicle::DeviceKind::cpu;
    return type == ALL || type == (info_.accelerator ? ACCELERATOR : is_cpu ? CPU : GPU);
  }

  friend std::ostream& operator<<(std::ostream& stream, Type type) {
    return stream << type_names.at(type);
  }
  friend std::istream& operator>>(std::istream& stream, Type& type) {
    std::string word;
    stream >> word;
    const auto* const name = std::ranges::find(type_names, word == "ANY" ? "ALL" : word);
    if (name == type_names.end()) {
      stream.setstate(std::ios::failbit);
    } else {
      type = static_cast<Type>(name - type_names.begin());
    }
    return stream;
  }

 private:
  static constexpr std::array<std::string_view, 5> type_names{"ALL", "CPU", "GPU", "ACCELERATOR",
                                                              "DEFAULT"};

  id_type id_;
  ossicle::DeviceInfo info_;
};

}  // namespace detail

using device_type = detail::Device::Type;

}  // namespace skelcl
