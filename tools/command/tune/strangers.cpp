#include "strangers.hpp"

#include <algorithm>
#include <ostream>

#include <boost/json/serialize.hpp>
#include <ossicle/context.hpp>
#include <ossicle/detail/tuning_entries.hpp>

#include "support/text.hpp"

namespace ossicle::command::tune {
namespace {

std::string as_in_file(const std::string& name, const std::string& platform) {
  const auto quoted = [](const std::string& word) {
    return boost::json::serialize(boost::json::string_view(word));
  };
  return text("\"name\": ", quoted(name), ", \"platform\": ", quoted(platform));
}

std::string letters_and_digits(const std::string& name) {
  std::string rest = lower_case(name);
  std::erase_if(rest, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return rest;
}

}  // namespace

void print_strangers(std::ostream& stream) {
  const std::vector<detail::TuningEntry> entries = detail::tuning_entries();
  const std::vector<DeviceInfo> devices = Context::find("all");
  for (const detail::TuningEntry& entry : entries) {
    const auto matches = [&](const DeviceInfo& device) {
      return device.name == entry.name && device.platform == entry.platform;
    };
    if (std::ranges::any_of(devices, matches)) continue;
    stream << "Entry " << &entry - entries.data() + 1
           << " matches no device of this machine, and is not used:\n  "
           << as_in_file(entry.name, entry.platform) << '\n';
    const auto alike = std::ranges::find(devices, letters_and_digits(entry.name),
                                         [](const auto& d) { return letters_and_digits(d.name); });
    if (alike == devices.end()) continue;
    const bool is_ascii =
        std::ranges::none_of(entry.name + entry.platform, [](char c) { return (c & 0x80) != 0; });
    stream << (is_ascii ? "" : "  It has a character beyond ASCII, such as a no-break space.\n")
           << "  If it is meant for device " << alike->selector << ", write\n  "
           << as_in_file(alike->name, alike->platform) << '\n';
  }
}

}  // namespace ossicle::command::tune
