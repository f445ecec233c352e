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

/// The GPUs of the platform with the most compute units, preferring cards with memory of their
/// own; else the first CPU.
std::vector<Hardware*> default_hardware() {
  std::vector<Hardware*> best;
  std::pair<bool, std::size_t> best_score;
  for (const Hardware* candidate : all_hardware()) {
    const std::vector<Hardware*> gpus = hardware_where([&](const Hardware& hardware) {
      return hardware.is(DeviceKind::gpu) &&
             hardware.platform_index() == candidate->platform_index();
    });
    std::pair<bool, std::size_t> score;
    for (const Hardware* gpu : gpus) {
      score.first |= gpu->device().getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == 0;
      score.second += gpu->info().compute_units;
    }
    if (score > best_score) std::tie(best, best_score) = std::tie(gpus, score);
  }
  return best.empty() ? first_of(all_hardware()) : best;
}

bool is_number(const std::string& word) {
  return word.find_first_not_of("0123456789") == std::string::npos;
}

std::vector<Hardware*> matching(const std::string& entry) {
  if (entry == "all") return all_hardware();
  if (entry == "gpu")
    return hardware_where([](const Hardware& h) { return h.is(DeviceKind::gpu); });
  if (entry == "cpu") {
    return first_of(hardware_where([](const Hardware& h) { return h.is(DeviceKind::cpu); }));
  }
  const std::vector<std::string> words = split(entry, ":");
  if (words.size() != 2 || !is_number(words[1]) || std::ranges::count(entry, ':') != 1) {
    throw ArgumentError(text("`", entry,
                             "` in the list of devices is none of gpu, cpu, all and "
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

std::string available_devices() {
  std::vector<std::string> lines;
  for (const Hardware* hardware : all_hardware()) {
    const DeviceInfo& info = hardware->info();
    lines.push_back(text(info.selector, info.kind == DeviceKind::gpu ? " (gpu) " : " (cpu) ",
                         info.name, " on ", info.platform));
  }
  return join(lines, "; ");
}

}  // namespace

std::vector<Hardware*> select_hardware(std::string_view list) {
  std::vector<Hardware*> selected;
  for (const std::string& piece : split(list, ",")) {
    const std::string entry = lower_case(join(split(piece, " \t"), " "));
    if (entry.empty()) continue;
    const std::vector<Hardware*> found = matching(entry);
    if (found.empty()) {
      throw DeviceError(text("no device matches `", entry, "`. Available: ", available_devices()));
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
