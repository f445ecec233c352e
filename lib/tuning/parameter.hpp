#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include <ossicle/detail/tuning.hpp>

#include "runtime/device.hpp"
#include "tuning/shipped.hpp"

namespace ossicle::tuning {

/// A number in a kernel's shape that `ossicle tune` may choose. A planner defines it as a global:
///
///   const Parameter gpu_group{DeviceKind::gpu, "map.group", "work-items", 256, {128, 256, 512}};
///
/// The planner must give right results with every candidate for every call, so it limits the value
/// to what the elements and the device allow. Tuning files hold the name and the candidates, so
/// neither may be taken back.
class Parameter {
 public:
  /// It belongs to the kernels for one `kind` of device, and `usual` is that kind's default.
  Parameter(DeviceKind kind, const char* name, const char* meaning, std::size_t usual,
            std::initializer_list<std::size_t> candidates,
            std::initializer_list<Shipped> shipped = {});
  Parameter(const Parameter&) = delete;
  Parameter& operator=(const Parameter&) = delete;
  ~Parameter() = default;

  /// The value in force. The tuner takes a call as a sign that the value matters, so ask only where
  /// it does. Needs the Lock, as does all below.
  std::size_t operator()(const runtime::Device& device) const {
    was_read_ = true;
    return known(device).value;
  }
  /// The value without a tuning file.
  std::size_t shipped(const runtime::Device& device) const { return known(device).shipped; }

  static const std::vector<const Parameter*>& all();
  DeviceKind kind() const { return kind_; }
  const char* name() const { return name_; }
  const std::vector<std::size_t>& candidates() const { return candidates_; }
  detail::TuningSetting setting(const DeviceInfo& device) const;

  /// Whether a planner has asked for the value since the last call.
  bool take_read() const { return std::exchange(was_read_, false); }
  /// Makes it look its values up anew.
  void forget() const { known_.clear(); }

 private:
  struct Known {
    const runtime::Hardware* hardware;
    std::size_t value;
    std::size_t shipped;
  };

  const Known& known(const runtime::Device& device) const {
    for (const Known& known : known_) {
      if (known.hardware == &device.hardware()) return known;
    }
    return look_up(device);
  }
  const Known& look_up(const runtime::Device& device) const;

  DeviceKind kind_;
  const char* name_;
  const char* meaning_;
  std::size_t usual_;
  std::vector<std::size_t> candidates_;
  std::vector<Shipped> shipped_;
  mutable std::vector<Known> known_;
  mutable bool was_read_ = false;
};

}  // namespace ossicle::tuning
