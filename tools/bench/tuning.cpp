#include "tuning.hpp"

#include <ossicle/detail/tuning.hpp>

namespace bench {
namespace {

namespace detail = ossicle::detail;

/// Switches only at the start of a turn, since the first call afterwards is slower.
void use_file(const ossicle::DeviceInfo& device, bool wanted) {
  static const detail::TuningValues stored = detail::tuned_values(device);
  static bool in_use = true;
  if (std::exchange(in_use, wanted) != wanted) {
    detail::use_tuning(device, wanted ? stored : detail::TuningValues{});
  }
}

}  // namespace

std::string tuning_remark(const ossicle::DeviceInfo& device) {
  std::string values;
  for (const auto& [name, value] : detail::tuned_values(device)) {
    values += ' ' + name + '=' + std::to_string(value);
  }
  return values.empty() ? "" : "From " + detail::tuning_path() + ':' + values;
}

void race_shipped_values(Contest& contest, const ossicle::DeviceInfo& device) {
  const auto trial = [ours = contest.ours, device](bool tuned) {
    Trial switching = ours;
    switching.prepare = [=] {
      use_file(device, tuned);
      if (ours.prepare) ours.prepare();
    };
    return switching;
  };
  contest.ours = trial(true);
  contest.peers = {{"shipped values", [=] { return trial(false); }}};
}

}  // namespace bench
