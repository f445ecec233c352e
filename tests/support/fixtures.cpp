#include "support/fixtures.hpp"

#include <cctype>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "support/ranks.hpp"

namespace ossicle::test {
namespace {

std::vector<DeviceSetup> read_setups() {
  const char* variable = std::getenv("OSSICLE_TEST_DEVICES");
  std::istringstream lists(variable != nullptr ? variable : "");
  std::vector<DeviceSetup> setups;
  for (std::string list; std::getline(lists, list, ';');) {
    if (!list.empty()) setups.push_back({list, std::nullopt});
  }
  if (!setups.empty()) return setups;
  return {{"cpu", std::nullopt},
          {"cpu,cpu,cpu", std::nullopt},
          {"cpu", DeviceKind::gpu},
          {"cpu,cpu,cpu", DeviceKind::gpu}};
}

}  // namespace

const std::vector<DeviceSetup>& device_setups() {
  static const std::vector<DeviceSetup> setups = read_setups();
  return setups;
}

std::ostream& operator<<(std::ostream& stream, const DeviceSetup& setup) {
  return stream << setup.devices << (setup.treat_as == DeviceKind::gpu ? " as gpu" : "");
}

std::string setup_name(const testing::TestParamInfo<DeviceSetup>& info) {
  std::string name = testing::PrintToString(info.param);
  for (char& c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0) c = '_';
  }
  return name;
}

OnFirstSetup::OnFirstSetup(DeviceSetup setup)
    : setup_(std::move(setup)), context(same_devices()), scope_(context) {}

void OnFirstSetup::TearDown() { context.finish(); }

Context OnFirstSetup::same_devices(ContextOptions options) const {
  if (!options.treat_as) options.treat_as = setup_.treat_as;
  return make_context(setup_.devices, options);
}

Context OnFirstSetup::first_device(std::size_t count, ContextOptions options) const {
  if (!options.treat_as) options.treat_as = setup_.treat_as;
  const std::string& selector = context.devices().front().selector;
  std::string list = selector;
  for (std::size_t i = 1; i < count; ++i) list += "," + selector;
  return make_context(list, options);
}

bool OnFirstSetup::are_mixed() const {
  const auto devices = context.devices();
  return std::ranges::count(devices, devices.front().selector, &DeviceInfo::selector) <
         std::ssize(devices);
}

std::vector<std::size_t> OnFirstSetup::parts(std::size_t size,
                                             const Distribution& distribution) const {
  return distribution.part_sizes(size, device_count());
}

std::vector<Distribution> OnFirstSetup::distributions() const {
  std::vector<double> rising(device_count());
  for (std::size_t i = 0; i < rising.size(); ++i) rising[i] = static_cast<double>(1 + 3 * i);
  std::vector<Distribution> all{Distribution::block(), Distribution::block(rising),
                                Distribution::single(device_count() - 1), Distribution::copy()};
  for (std::size_t idle = 0; device_count() > 1 && idle < 2; ++idle) {
    std::vector<double> weights = rising;
    weights[idle] = 0;
    all.push_back(Distribution::block(weights));
  }
  return all;
}

void OnFirstSetup::start_counting() const {
  context.finish();
  context.reset_stats();
}

OnFirstSetup::Cost OnFirstSetup::cost_of(const std::function<void()>& step) const {
  start_counting();
  const std::uint64_t before = context.stats().bytes_allocated;
  step();
  return {context.stats().launches, context.stats().peak_bytes_allocated - before};
}

std::uint64_t new_programs(const Stats& stats) { return stats.builds + stats.binaries_loaded; }

std::uint64_t bytes_moved(const Stats& stats) {
  return stats.bytes_uploaded + stats.bytes_downloaded + stats.bytes_between_devices;
}

std::string describe(const Distribution& distribution) {
  switch (distribution.kind()) {
    case Distribution::Kind::single:
      return "single " + std::to_string(distribution.device());
    case Distribution::Kind::copy:
      return "copy";
    default:
      return "block " + testing::PrintToString(distribution.weights());
  }
}

}  // namespace ossicle::test
