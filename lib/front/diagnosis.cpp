#include <ossicle/diagnosis.hpp>

#include <ossicle/error.hpp>

#include "runtime/drivers.hpp"
#include "runtime/selection.hpp"
#include "support/text.hpp"

namespace ossicle {
namespace {

std::vector<DeviceInfo> usable_devices() {
  try {
    return Context::find("all");
  } catch (const DeviceError&) {
    return {};
  }
}

void choose(Diagnosis& diagnosis) {
  const std::string list = environment("OSSICLE_DEVICES");
  try {
    Context::find(list);
  } catch (const Error& error) {
    diagnosis.problems.push_back(
        {text("OSSICLE_DEVICES is `", list, "`: ", error.what()),
         text("Unset it, or name a device that is there:\n  export OSSICLE_DEVICES=",
              diagnosis.devices.front().selector)});
    return;
  }
  try {
    diagnosis.chosen = Context().devices();
    diagnosis.reason = split(list, ", \t").empty()
                           ? runtime::reason_for_default(diagnosis.chosen.front())
                           : text("OSSICLE_DEVICES is `", list, '`');
  } catch (const ArgumentError& error) {
    diagnosis.problems.push_back({error.what(), "Correct or unset that variable."});
  } catch (const Error& error) {
    diagnosis.problems.push_back(
        {error.what(), "Repair the driver, or name another device in OSSICLE_DEVICES."});
  }
}

}  // namespace

Diagnosis diagnose() {
  const runtime::Drivers drivers;
  Diagnosis diagnosis;
  diagnosis.devices = usable_devices();
  diagnosis.problems = drivers.problems(diagnosis.devices);
  if (!diagnosis.devices.empty()) choose(diagnosis);
  return diagnosis;
}

}  // namespace ossicle
