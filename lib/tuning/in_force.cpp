#include "tuning/in_force.hpp"

#include <algorithm>
#include <cstdio>

#include <ossicle/detail/tuning_entries.hpp>
#include <ossicle/error.hpp>

#include "runtime/process.hpp"
#include "support/log.hpp"
#include "support/spelling.hpp"
#include "tuning/file.hpp"
#include "tuning/parameter.hpp"

namespace ossicle::tuning {
namespace {

void warn(const std::string& message) {
  std::fputs(text("ossicle: warning: ", message, '\n').c_str(), stderr);
}

struct Contents {
  std::string path = detail::tuning_path();
  std::vector<Entry> entries;

  Contents() {
    try {
      if (!path.empty()) entries = parse(read_file(path));
    } catch (const Error& error) {
      warn(text("the tuning file ", path, " is ignored: ", error.what()));
    }
  }
};

const Contents& contents() {
  static const auto* const file = new Contents;
  return *file;
}

std::map<Key, detail::TuningValues>& known_values() {
  static auto* const known = new std::map<Key, detail::TuningValues>;
  return *known;
}

std::vector<std::string> names_for(DeviceKind kernels) {
  std::vector<std::string> names;
  for (const Parameter* parameter : Parameter::all()) {
    if (parameter->kind() == kernels) names.emplace_back(parameter->name());
  }
  return names;
}

std::string unknown(DeviceKind kernels, const std::string& name) {
  return text(kernels == DeviceKind::gpu ? "GPU" : "CPU", " kernels have no parameter `", name, '`',
              did_you_mean(name, names_for(kernels)));
}

detail::TuningValues stored_values(const Key& key) {
  const Contents* const file = &contents();
  const auto entry = std::ranges::find(file->entries, key, &Entry::key);
  if (entry == file->entries.end()) return {};
  try {
    detail::TuningValues values = legal_values(*entry);
    for (const Entry::Value& value : entry->values) {
      if (values.contains(value.name)) continue;
      warn(text("a value for ", key.device, " in the tuning file ", file->path,
                " is ignored: ", unknown(key.kernels, value.name)));
    }
    log("took ", count_of(values.size(), "tuned value"), " for ", key.device, " from ", file->path);
    return values;
  } catch (const Error& error) {
    warn(text("the tuning file ", file->path, " is ignored for ", key.device, ": ", error.what()));
    return {};
  }
}

}  // namespace

detail::TuningValues legal_values(const Entry& entry) {
  detail::TuningValues values;
  for (const Entry::Value& value : entry.values) {
    for (const Parameter* parameter : Parameter::all()) {
      if (parameter->kind() != entry.key.kernels || value.name != parameter->name()) continue;
      std::vector<std::string> legal;
      for (const std::size_t candidate : parameter->candidates()) {
        if (value.number == candidate) values[value.name] = candidate;
        legal.push_back(text(candidate));
      }
      if (values.contains(value.name)) continue;
      throw ArgumentError(text('`', value.name, "` is ", value.spelling, ", but must be one of ",
                               join(legal, ", ")));
    }
  }
  return values;
}

const detail::TuningValues& values_in_force(const Key& key) {
  const auto found = known_values().find(key);
  if (found != known_values().end()) return found->second;
  return known_values().emplace(key, stored_values(key)).first->second;
}

}  // namespace ossicle::tuning

namespace ossicle::detail {

using tuning::Parameter;

std::vector<TuningSetting> tuning_settings(const DeviceInfo& device) {
  const runtime::Lock lock;
  std::vector<TuningSetting> settings;
  for (const Parameter* parameter : Parameter::all()) {
    if (parameter->kind() == device.treated_as) settings.push_back(parameter->setting(device));
  }
  std::ranges::sort(settings, {}, &TuningSetting::name);
  return settings;
}

TuningValues tuned_values(const DeviceInfo& device) {
  const runtime::Lock lock;
  return tuning::values_in_force(tuning::key_of(device));
}

std::vector<TuningEntry> tuning_entries() {
  const std::vector<tuning::Entry>& stored = tuning::contents().entries;
  std::vector<TuningEntry> entries;
  entries.reserve(stored.size());
  for (const tuning::Entry& each : stored) entries.push_back({each.key.device, each.key.platform});
  return entries;
}

void use_tuning(const DeviceInfo& device, const TuningValues& values) {
  const runtime::Lock lock;
  tuning::Entry entry{tuning::key_of(device), {}};
  for (const auto& [name, value] : values) entry.values.push_back({name, value, text(value)});
  const TuningValues legal = tuning::legal_values(entry);
  for (const auto& [name, value] : values) {
    if (!legal.contains(name)) throw ArgumentError(tuning::unknown(device.treated_as, name));
  }
  tuning::known_values()[entry.key] = values;
  for (const Parameter* parameter : Parameter::all()) parameter->forget();
}

std::set<std::string> take_tuning_reads() {
  const runtime::Lock lock;
  std::set<std::string> names;
  for (const Parameter* parameter : Parameter::all()) {
    if (parameter->take_read()) names.insert(parameter->name());
  }
  return names;
}

}  // namespace ossicle::detail
