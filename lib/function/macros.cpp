#include "function/macros.hpp"

#include <ossicle/device_macros.hpp>
#include <ossicle/error.hpp>

#include "rewriter/extensions.hpp"
#include "runtime/process.hpp"
#include "runtime/quirks.hpp"
#include "support/text.hpp"

namespace ossicle::graph {

struct MacroTable::UserRows : std::map<std::string, detail::MacroRule> {};

namespace {

std::shared_ptr<const MacroTable::UserRows>& newest_rows() {
  static auto* const rows =
      new std::shared_ptr<const MacroTable::UserRows>(std::make_shared<MacroTable::UserRows>());
  return *rows;
}

rewriter::Macros own_rows(const DeviceInfo& info, const runtime::Traits& traits,
                          std::size_t index) {
  using runtime::Vendor;
  const auto when = [](bool holds) {
    return holds ? std::optional<std::string>("1") : std::nullopt;
  };
  return {{"OSSICLE_CPU", when(info.treated_as == DeviceKind::cpu)},
          {"OSSICLE_GPU", when(info.treated_as == DeviceKind::gpu)},
          {"OSSICLE_NVIDIA", when(traits.vendor == Vendor::nvidia)},
          {"OSSICLE_AMD", when(traits.vendor == Vendor::amd)},
          {"OSSICLE_INTEL", when(traits.vendor == Vendor::intel)},
          {"OSSICLE_POCL", when(info.platform == runtime::pocl_platform)},
          {"OSSICLE_INLINE_PTX", when(traits.inline_ptx)},
          {"OSSICLE_SHARES_HOST_MEMORY", when(info.shares_host_memory)},
          {"OSSICLE_DEVICE_INDEX", text(index)},
          {"OSSICLE_COMPUTE_UNITS", text(info.compute_units)},
          {"OSSICLE_MAX_WORK_GROUP_SIZE", text(info.max_work_group_size)},
          {"OSSICLE_LOCAL_MEMORY", text(info.local_memory)}};
}

}  // namespace

MacroTable MacroTable::current() {
  const runtime::Lock lock;
  MacroTable table;
  table.user_rows_ = newest_rows();
  return table;
}

rewriter::Macros MacroTable::of(const runtime::Device& device) const {
  const runtime::Traits& traits = device.traits();
  rewriter::Macros macros(traits.macros.begin(), traits.macros.end());
  std::erase_if(macros, [&](const auto& macro) {
    return rewriter::lacks_functions(macro.first) ||
           !runtime::has_working_functions(device.info(), macro.first);
  });
  return complete(std::move(macros), device.info(), traits, device.index());
}

rewriter::Macros MacroTable::typical() const {
  DeviceInfo info;
  info.kind = info.treated_as = DeviceKind::gpu;
  info.max_work_group_size = 256;
  info.memory = info.max_allocation = std::size_t{1} << 30;
  info.local_memory = std::size_t{32} << 10;
  for (const auto& [name, value] : rewriter::typical_device()) {
    if (name.starts_with("cl_")) info.extensions.push_back(name);
  }
  return complete(rewriter::typical_device(), info, {}, 0);
}

rewriter::Macros MacroTable::complete(rewriter::Macros macros, const DeviceInfo& info,
                                      const runtime::Traits& traits, std::size_t index) const {
  macros.merge(own_rows(info, traits, index));
  for (const auto& [name, rule] : *user_rows_) {
    const std::optional<std::string>& value = macros[name] = rule(info);
    if (value) Source("").define(name, *value);  // refuses a value of several lines
  }
  return macros;
}

runtime::Device& current_device(std::size_t index) {
  const runtime::DeviceSet& devices = *devices_of(Context::current());
  if (index < devices.size()) return devices[index];
  throw ArgumentError(
      text("there is no device ", index, ": the context has ", count_of(devices.size(), "device")));
}

}  // namespace ossicle::graph

namespace ossicle {

void detail::add_device_macro(const std::string& name, MacroRule rule) {
  if (name.find('(') != std::string::npos) {
    throw SourceError(text("cannot define `", name, "`: a device macro takes no arguments"));
  }
  Source("").define(name);  // refuses what is no identifier
  const runtime::Lock lock;
  const auto rows = std::make_shared<graph::MacroTable::UserRows>(*graph::newest_rows());
  (*rows)[name] = std::move(rule);
  graph::newest_rows() = rows;
}

std::map<std::string, std::string> device_macros(std::size_t device) {
  std::map<std::string, std::string> defined;
  for (const auto& [name, value] : graph::MacroTable::current().of(graph::current_device(device))) {
    if (value) defined[name] = *value;
  }
  return defined;
}

}  // namespace ossicle
