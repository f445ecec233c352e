#include "tuning/parameter.hpp"

#include "tuning/in_force.hpp"

namespace ossicle::tuning {
namespace {

std::vector<const Parameter*>& registered() {
  static auto* const parameters = new std::vector<const Parameter*>;
  return *parameters;
}

}  // namespace

Parameter::Parameter(DeviceKind kind, const char* name, const char* meaning, std::size_t usual,
                     std::initializer_list<std::size_t> candidates,
                     std::initializer_list<Shipped> shipped)
    : kind_(kind),
      name_(name),
      meaning_(meaning),
      usual_(usual),
      candidates_(candidates),
      shipped_(shipped) {
  registered().push_back(this);
}

const std::vector<const Parameter*>& Parameter::all() { return registered(); }

detail::TuningSetting Parameter::setting(const DeviceInfo& device) const {
  const auto [value, origin] = default_for(device, usual_, shipped_);
  detail::TuningSetting setting{name_, meaning_, candidates_, value, value, origin};
  const detail::TuningValues& tuned = values_in_force({device.name, device.platform, kind_});
  if (const auto found = tuned.find(name_); found != tuned.end()) {
    setting.value = found->second;
    setting.origin = detail::TuningOrigin::file;
  }
  return setting;
}

const Parameter::Known& Parameter::look_up(const runtime::Device& device) const {
  const detail::TuningSetting found = setting(device.info());
  known_.push_back({&device.hardware(), found.value, found.shipped});
  return known_.back();
}

}  // namespace ossicle::tuning
