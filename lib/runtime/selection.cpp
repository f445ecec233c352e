#include "runtime/selection.hpp"

#include <algorithm>

#include <ossicle/error.hpp>

#include "runtime/hardware.hpp"
#include "support/text.hpp"

namespace ossicle::runtime {
namespace {

template <class Predicate>
std::vector<Hardware*> hardware_where(const Predicate& wanted) {
  std::vector<Hardware*> result;
  for (Hardware* hardware : all_hardware()) {
    if (wanted(*hardware)) result.push_back(hardware);
  }
  return result;
}

std::vector<Hardware*> first_of(const std::vector<Hardware*>& list) {
  return list.empty() ? list : std::vector{list[0]};
}

std::vector<Hardware*> first_cpu() {
  return first_of(hardware_where([](const Hardware& h) { return h.is(DeviceKind::cpu); }));
}

std::string available_devices() {
  std::vector<std::string> lines;
  for (const Hardware* hardware : all_hardware()) {
    const DeviceInfo& info = hardware->info();
    const char* kind = info.accelerator               ? "accelerator"
                       : info.kind == DeviceKind::gpu ? "gpu"
                                                      : "cpu";
    lines.push_back(text(info.selector, " (", kind, ") ", info.name, " on ", info.platform));
  }
  std::string all = text("Available: ", join(lines, "; "));
  for (const auto& [cause, fix] : devices_left_out()) all += text('\n', cause, ". ", fix);
  return all;
}

/// The GPUs of the platform with the most compute units, else the first CPU. Work is split evenly,
/// so an integrated GPU would hold a card up: it counts only where there is no card.
std::vector<Hardware*> default_hardware() {
  const auto is_card = [](const Hardware& h) {
    return h.is(DeviceKind::gpu) && !h.is_integrated();
  };
  const bool has_card = !hardware_where(is_card).empty();
  std::vector<Hardware*> best = first_cpu();
  std::size_t most_units = 0;
  for (const Hardware* candidate : all_hardware()) {
    const std::vector<Hardware*> gpus = hardware_where([&](const Hardware& hardware) {
      return (has_card ? is_card(hardware) : hardware.is(DeviceKind::gpu)) &&
             hardware.platform_index() == candidate->platform_index();
    });
    std::size_t units = 0;
    for (const Hardware* gpu : gpus) units += gpu->info().compute_units;
    if (units > most_units) std::tie(best, most_units) = std::tie(gpus, units);
  }
  if (!best.empty()) return best;
  throw DeviceError(
      text("there is no GPU and no CPU, and other devices are used only when they "
           "are named, as in OSSICLE_DEVICES=",
           all_hardware()[0]->info().selector, ". ", available_devices()));
}

bool is_number(const std::string& word) {
  return word.find_first_not_of("0123456789") == std::string::npos;
}

std::vector<Hardware*> matching(const std::string& entry) {
  if (entry == "all") return all_hardware();
  if (entry == "gpu")
    return hardware_where([](const Hardware& h) { return h.is(DeviceKind::gpu); });
  if (entry == "cpu") return first_cpu();
  if (entry == "accelerator")
    return hardware_where([](const Hardware& h) { return h.info().accelerator; });
  const std::vector<std::string> words = split(entry, ":");
  if (words.size() != 2 || !is_number(words[1]) || std::ranges::count(entry, ':') != 1) {
    throw ArgumentError(text("`", entry,
                             "` in the list of devices is none of gpu, cpu, accelerator, all and "
                             "platform:device, such as 0:1"));
  }
  return first_of(hardware_where([&](const Hardware& hardware) {
    const DeviceInfo& info = hardware.info();
    if (is_number(words[0])) return info.selector == entry;
    const bool is_pocl = words[0] == "pocl" && info.platform == pocl_platform;
    return (is_pocl || lower_case(info.platform).find(words[0]) != std::string::npos) &&
           info.selector.ends_with(':' + words[1]);
  }));
}

}  // namespace

std::vector<Hardware*> select_hardware(std::string_view list) {
  std::vector<Hardware*> selected;
  for (const std::string& piece : split(list, ",")) {
    const std::string entry = lower_case(join(split(piece, " \t"), " "));
    if (entry.empty()) continue;
    const std::vector<Hardware*> found = matching(entry);
    if (found.empty()) {
      throw DeviceError(text("no device matches `", entry, "`. ", available_devices()));
    }
    selected.insert(selected.end(), found.begin(), found.end());
  }
  return selected.empty() ? default_hardware() : selected;
}

std::string reason_for_default(const DeviceInfo& first) {
  if (first.kind == DeviceKind::cpu) return "there is no GPU, and it is the first CPU";
  return "no other platform's GPUs have more compute units, where cards with their own memory "
         "come first";
}

std::vector<DeviceInfo> describe_hardware(std::string_view list) {
  std::vector<DeviceInfo> infos;
  std::ranges::transform(select_hardware(list), std::back_inserter(infos), &Hardware::info);
  return infos;
}

}  // namespace ossicle::runtime
