#include <algorithm>
#include <iostream>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <ossicle/diagnosis.hpp>

#include "byte_count.hpp"
#include "command.hpp"
#include "support/utf8.hpp"

namespace ossicle::command {
namespace {

namespace json = boost::json;

const char* name_of(DeviceKind kind) { return kind == DeviceKind::gpu ? "gpu" : "cpu"; }

const char* kind_of(const DeviceInfo& device) {
  return device.accelerator ? "accelerator" : name_of(device.kind);
}

json::array json_of(const std::vector<std::string>& words) {
  json::array array;
  for (const std::string& word : words) array.emplace_back(as_utf8(word));
  return array;
}

json::object json_of(const DeviceInfo& device) {
  return {{"selector", device.selector},
          {"name", as_utf8(device.name)},
          {"kind", kind_of(device)},
          {"vendor", as_utf8(device.vendor)},
          {"platform", as_utf8(device.platform)},
          {"driver", as_utf8(device.driver)},
          {"compute_units", device.compute_units},
          {"max_work_group_size", device.max_work_group_size},
          {"memory", device.memory},
          {"max_allocation", device.max_allocation},
          {"local_memory", device.local_memory},
          {"extensions", json_of(device.extensions)}};
}

void print_json(const Diagnosis& diagnosis) {
  json::array devices;
  for (const DeviceInfo& device : diagnosis.devices) devices.emplace_back(json_of(device));
  json::array chosen;
  for (const DeviceInfo& device : diagnosis.chosen) {
    chosen.emplace_back(json::object{{"selector", device.selector},
                                     {"treated_as", name_of(device.treated_as)},
                                     {"shares_host_memory", device.shares_host_memory}});
  }
  json::array problems;
  for (const auto& [cause, fix] : diagnosis.problems) {
    problems.emplace_back(json::object{{"cause", as_utf8(cause)}, {"fix", as_utf8(fix)}});
  }
  std::cout << json::serialize(json::object{{"version", 1},
                                            {"devices", devices},
                                            {"default", chosen},
                                            {"reason", as_utf8(diagnosis.reason)},
                                            {"problems", problems}})
            << '\n';
}

void print_device(const DeviceInfo& device, bool is_chosen) {
  const std::string indent(device.selector.size() + 4, ' ');
  std::cout << (is_chosen ? "* " : "  ") << device.selector << "  " << device.name << " ("
            << kind_of(device) << ")\n"
            << indent << device.platform << ", driver " << device.driver << '\n'
            << indent << count_of(device.compute_units, "compute unit") << ", "
            << byte_count(device.memory) << " of memory, buffers up to "
            << byte_count(device.max_allocation) << '\n'
            << indent << "work-groups up to " << device.max_work_group_size << ", "
            << byte_count(device.local_memory) << " of local memory, "
            << (device.supports("cl_khr_fp64") ? "with" : "without") << " double\n";
}

void print_text(const Diagnosis& diagnosis) {
  for (const DeviceInfo& device : diagnosis.devices) {
    print_device(device,
                 std::ranges::count(diagnosis.chosen, device.selector, &DeviceInfo::selector) > 0);
  }
  std::vector<std::string> chosen;
  for (const DeviceInfo& device : diagnosis.chosen) {
    const bool as_other = device.treated_as != device.kind;
    chosen.push_back(
        text(device.selector, as_other ? text(" as a ", name_of(device.treated_as)) : ""));
  }
  if (!chosen.empty()) {
    std::cout << "\nThe default is " << join(chosen, ", ") << ", because " << diagnosis.reason
              << ".\n";
  }
  for (const auto& [cause, fix] : diagnosis.problems) {
    std::cerr << (chosen.empty() ? "error: " : "warning: ") << cause << '\n';
    for (const std::string& line : split(fix, "\n")) std::cerr << "  " << line << '\n';
  }
}

int devices(const Arguments& arguments) {
  arguments.operands({});
  const Diagnosis diagnosis = diagnose();
  if (arguments.has("json")) {
    print_json(diagnosis);
  } else {
    print_text(diagnosis);
  }
  return diagnosis.chosen.empty() ? failure : success;
}

const Registration registration{{
    .name = "devices",
    .summary = "List the devices, and diagnose missing drivers",
    .operands = "",
    .description =
        "Lists the OpenCL devices, and says which of them a program uses by default and\n"
        "why. If a driver is missing, broken or not registered, it says what to do.\n"
        "It fails if a program would have no device.",
    .options = {{"json", "", "print one JSON object"}},
    .examples = {{"ossicle devices", "What is there, and what the default picks"},
                 {"OSSICLE_DEVICES=gpu,cpu ossicle devices --json", "Try a list, for a script"}},
    .run = devices,
}};

}  // namespace
}  // namespace ossicle::command
