#include <algorithm>
#include <array>
#include <filesystem>
#include <iomanip>
#include <iostream>

#include "shared_options.hpp"
#include "support/text.hpp"
#include "tune/cases.hpp"
#include "tune/progress.hpp"
#include "tune/strangers.hpp"
#include "tune/workloads.hpp"

namespace ossicle::command {
namespace {

using detail::TuningSetting;
using Names = std::vector<std::string>;
using Devices = std::vector<DeviceInfo>;

constexpr std::size_t usual_seconds = 600;
constexpr std::size_t least_size = 4096;

Names chosen_skeletons(const Arguments& arguments) {
  Names names = tune::tunable_skeletons();
  const Names given = arguments.operands();
  for (const std::string& name : given) expect_one_of(name, names, "skeleton");
  if (!given.empty()) {
    std::erase_if(names, [&](const auto& name) { return std::ranges::count(given, name) == 0; });
  }
  return names;
}

/// Devices of one name and platform share their values.
Devices distinct_devices(const Context& context) {
  Devices devices;
  for (const DeviceInfo& device : context.devices()) {
    const auto is_alike = [&](const DeviceInfo& other) {
      return other.name == device.name && other.platform == device.platform;
    };
    if (std::ranges::none_of(devices, is_alike)) devices.push_back(device);
  }
  return devices;
}

std::string title(const DeviceInfo& device) {
  return text(device.name, " (", device.platform, "), ",
              device.treated_as == DeviceKind::gpu ? "GPU" : "CPU", " kernels");
}

std::vector<TuningSetting> parameters_of(const std::string& skeleton, const DeviceInfo& device) {
  std::vector<TuningSetting> all = detail::tuning_settings(device);
  std::erase_if(all, [&](const auto& each) { return !each.name.starts_with(skeleton + '.'); });
  return all;
}

int show(const Devices& devices, const Names& skeletons) {
  constexpr std::array origins{"kind", "vendor", "device", "file"};
  const auto print = [](const std::string& name, const std::string& value, const char* origin,
                        const std::string& candidates, const std::string& meaning) {
    std::cout << "  " << std::left << std::setw(22) << name << std::setw(7) << value << std::setw(8)
              << origin << std::setw(27) << candidates << meaning << '\n';
  };
  const std::string path = detail::tuning_path();
  std::error_code ignored;
  const bool exists = std::filesystem::exists(path, ignored);
  std::cout << "Tuning file: " << (path.empty() ? "none" : path)
            << (path.empty() || exists ? "\n" : " (not there)\n");
  tune::print_strangers(std::cout);
  for (const DeviceInfo& device : devices) {
    const bool is_left_out = detail::tuned_values(device).empty() && exists;
    std::cout << '\n'
              << title(device) << (is_left_out ? "; the file has no values for these\n" : "\n");
    print("parameter", "value", "from", "candidates", "meaning");
    for (const std::string& skeleton : skeletons) {
      for (const TuningSetting& each : parameters_of(skeleton, device)) {
        Names candidates;
        for (const std::size_t candidate : each.candidates) candidates.push_back(text(candidate));
        print(each.name, text(each.value), origins.at(static_cast<std::size_t>(each.origin)),
              join(candidates, " "), each.meaning);
      }
    }
  }
  return success;
}

int reset(const Devices& devices, const Names& given) {
  for (const DeviceInfo& device : devices) {
    for (const std::string& skeleton : given.empty() ? Names{""} : given) {
      detail::store_tuning(device, skeleton, {});
    }
    std::cout << title(device) << ": back to the shipped values"
              << (given.empty() ? "" : " of " + join(given, ", ")) << '\n';
  }
  return success;
}

std::size_t work_of(const std::string& skeleton, const DeviceInfo& device) {
  std::size_t work = 1;
  for (const TuningSetting& each : parameters_of(skeleton, device)) work += each.candidates.size();
  return work;
}

std::string summary(const std::string& skeleton, const tune::Finding& found) {
  std::string line = "  " + skeleton;
  line.resize(14, ' ');
  if (!found.values) return line + "keeps its stored values (out of time)";
  const char* cut = found.finished ? "" : " (out of time)";
  if (found.values->empty()) return text(line, "keeps the shipped values", cut);
  return text(line, tune::spelled(*found.values), cut, '\n', std::string(line.size(), ' '),
              tune::spelled(found.least_gain), " to ", tune::spelled(found.most_gain),
              " times as fast; most in ", found.best_case);
}

/// Stores what it finds at once, so that an interrupted search keeps the skeletons before.
tune::Finding tune_skeleton(const std::string& skeleton, const DeviceInfo& device, std::size_t size,
                            tune::Progress& progress) {
  const std::vector<TuningSetting> parameters = parameters_of(skeleton, device);
  tune::Values own = detail::tuned_values(device);
  tune::Values others = own;
  std::erase_if(own, [&](const auto& pair) { return !pair.first.starts_with(skeleton + '.'); });
  std::erase_if(others, [&](const auto& pair) { return own.contains(pair.first); });

  // A context of its own gives the pooled buffers back afterwards.
  const Context context(device.selector, {.treat_as = device.treated_as, .fusion = true});
  const Context::Scope use(context);
  progress.begin(work_of(skeleton, device));
  tune::Finding found = tune::search(parameters, tune::cases_for(skeleton, size, others), progress);
  if (found.values && *found.values != own) detail::store_tuning(device, skeleton, *found.values);
  others.merge(found.values.value_or(own));
  detail::use_tuning(device, others);
  return found;
}

int search(const Devices& devices, const Names& skeletons, const Arguments& arguments) {
  const std::size_t seconds = arguments.count("seconds", 1).value_or(usual_seconds);
  const std::optional<std::size_t> size = arguments.count("size", least_size);
  if (size > tune::largest_size) throw UsageError(text("--size is at most ", tune::largest_size));

  std::size_t work = 0;
  for (const DeviceInfo& device : devices) {
    detail::check_tuning_file(device);
    for (const std::string& skeleton : skeletons) work += work_of(skeleton, device);
  }
  tune::Progress progress(static_cast<double>(seconds), work, arguments.has("verbose"));
  Names unfinished;
  for (const DeviceInfo& device : devices) {
    progress.print(title(device));
    for (const std::string& skeleton : skeletons) {
      const tune::Finding found =
          tune_skeleton(skeleton, device, size.value_or(tune::usual_size(device)), progress);
      progress.print(summary(skeleton, found));
      if (!found.finished && std::ranges::count(unfinished, skeleton) == 0) {
        unfinished.push_back(skeleton);
      }
    }
  }
  const bool any = std::ranges::any_of(
      devices, [](const DeviceInfo& device) { return !detail::tuned_values(device).empty(); });
  progress.print(any ? "Programs now take their values from " + detail::tuning_path()
                     : "Programs use the shipped values.");
  if (!unfinished.empty()) {
    progress.print(text("To search further, give more --seconds to: ", join(unfinished, " ")));
  }
  return success;
}

int run(const Arguments& arguments) {
  const Names skeletons = chosen_skeletons(arguments);
  if (arguments.has("show") && arguments.has("reset")) {
    throw UsageError("--show and --reset exclude each other");
  }
  const Devices devices = distinct_devices(chosen_context(arguments));
  if (arguments.has("show")) return show(devices, skeletons);
  if (arguments.has("reset")) return reset(devices, arguments.operands());
  return search(devices, skeletons, arguments);
}

const Registration registration{{
    .name = "tune",
    .summary = "Find the fastest kernel shapes for a device",
    .operands = "[SKELETON]...",
    .description =
        "Times other kernel shapes against the shipped ones, checks their results, and\n"
        "stores those that are clearly faster, and nowhere slower, in the tuning file.\n"
        "Every program that uses Ossicle then takes them. The machine should be idle.\n\n" +
        wrapped(text("The skeletons are ", join(tune::tunable_skeletons(), ", "),
                     "; by default all. The file is OSSICLE_TUNING, or else ossicle/tuning.json "
                     "in XDG_CONFIG_HOME or ~/.config.")),
    .options = with_device_options({
        {"seconds,s", "COUNT", "the time budget; by default 600"},
        {"size", "COUNT", "the most elements to tune for; by default far more than caches hold"},
        {"verbose,v", "", "print every measurement"},
        {"show", "", "print the values in force, and search nothing"},
        {"reset", "", "remove the devices' values from the file"},
    }),
    .examples = {{"ossicle tune", "Tune all skeletons for the default devices"},
                 {"ossicle tune sort scan -d gpu -s 60", "Tune two of them, for a minute at most"},
                 {"ossicle tune --show", "See each value and where it comes from"}},
    .run = run,
}};

}  // namespace
}  // namespace ossicle::command
