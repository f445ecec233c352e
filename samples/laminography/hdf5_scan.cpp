#include "hdf5_scan.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "common/values.hpp"
#include "hdf5_file.hpp"

namespace laminography {
namespace {

AngleList angles_in(const Hdf5File& file, const std::string& name) {
  std::string words = file.attribute(name, "units");
  if (words.empty()) words = file.attribute(name, "unit");
  std::ranges::transform(words, words.begin(), [](unsigned char c) { return std::tolower(c); });
  AngleList list{name, file.numbers(name)};
  if (words.starts_with("deg") || words == "\u00b0") {
    list.unit = AngleUnit::degrees;
  } else if (words.starts_with("rad")) {
    list.unit = AngleUnit::radians;
  } else {
    list.odd_unit = words;
  }
  return list;
}

bool is_even(const float* values, std::size_t count) {
  return std::all_of(values, values + count, [&](float value) { return value == *values; });
}

/// What a scan that broke off has not written reads as one value, without an error.
Picture refusing_blanks(Picture picture) {
  picture.read = [own = picture](Rows rows, float* to) {
    own.read(rows, to);
    if (!is_even(to, rows.count * own.columns)) return;
    std::vector<float> whole(own.rows * own.columns);
    own.read({0, own.rows}, whole.data());
    if (!is_even(whole.data(), whole.size())) return;
    throw std::runtime_error("cannot use " + own.path + ": all pixels of " + own.name + " are " +
                             samples::values::show(*to) + ", so it was probably never written");
  };
  return picture;
}

Recording read_exchange(const Hdf5File& file, const std::string& group, bool with_angles) {
  const auto stack = [&](const std::string& name) {
    if (!file.has(name)) return Pictures();
    // Such as `theta:y:x`, or `y:theta:x` for sinograms.
    const std::string axes = file.attribute(name, "axes");
    if (!axes.empty() && !axes.ends_with('x')) {
      file.refuse(name + " has the axes " + axes + ", but x must be the last");
    }
    return file.pictures(name, axes.starts_with("y:theta") ? 1 : 0);
  };
  Recording recording{
      stack(group + "/data"), stack(group + "/data_white"), stack(group + "/data_dark"), {}};
  if (with_angles && file.has(group + "/theta"))
    recording.angles = angles_in(file, group + "/theta");
  return recording;
}

/// Where the standard puts a field of an entry, or else where the entry's plot links to it.
std::string field(const Hdf5File& file, const std::string& entry, const char* group,
                  const char* name) {
  const std::string own = entry + group + name;
  return file.has(own) ? own : entry + "/data/" + name;
}

std::string image_keys(const Hdf5File& file, const std::string& entry,
                       const char* name = "image_key") {
  return field(file, entry, "/instrument/detector/", name);
}

Recording read_nxtomo(const Hdf5File& file, const std::string& entry, bool with_angles) {
  const std::string data = field(file, entry, "/instrument/detector/", "data");
  const Pictures pictures = file.pictures(data);
  const auto expect_one_each = [&](const std::string& name, const std::vector<double>& list) {
    if (list.size() == pictures.size()) return;
    file.refuse(name + " has " + std::to_string(list.size()) + " values, but " + data + " has " +
                std::to_string(pictures.size()) + " pictures");
  };
  // This one also marks, with -1, the pictures that are taken afterwards to check the alignment.
  std::string keys_name = image_keys(file, entry, "image_key_control");
  if (!file.has(keys_name)) keys_name = image_keys(file, entry);
  const std::vector<double> keys = file.numbers(keys_name);
  expect_one_each(keys_name, keys);

  Recording recording;
  std::vector<double> all_angles;
  if (const std::string name = field(file, entry, "/sample/", "rotation_angle");
      with_angles && file.has(name)) {
    recording.angles = angles_in(file, name);
    all_angles.swap(recording.angles->values);
    expect_one_each(name, all_angles);
  }
  for (std::size_t n = 0; n < keys.size(); ++n) {
    if (keys[n] == 0) {
      recording.projections.push_back(pictures[n]);
      if (recording.angles) recording.angles->values.push_back(all_angles[n]);
    } else if (keys[n] == 1 || keys[n] == 2) {
      (keys[n] == 1 ? recording.flats : recording.darks).push_back(pictures[n]);
    } else if (keys[n] != 3 && keys[n] != -1) {
      file.refuse(keys_name + " has the value " + samples::values::show(keys[n]) +
                  ", but 0 is a projection, 1 a flat, 2 a dark and 3 invalid");
    }
  }
  return recording;
}

bool is_nxtomo(const Hdf5File& file, const std::string& group) {
  return file.has(image_keys(file, group));
}

std::vector<std::string> scans_in(const Hdf5File& file) {
  std::vector<std::string> scans;
  for (const std::string& group : file.groups_in("")) {
    if (is_nxtomo(file, group) || (group.starts_with("/exchange") && file.has(group + "/data"))) {
      scans.push_back(group);
      continue;
    }
    for (const std::string& inner : file.groups_in(group)) {
      if (is_nxtomo(file, inner)) scans.push_back(inner);
    }
  }
  return scans;
}

}  // namespace

Recording read_hdf5_scan(const std::string& path, const std::string& entry, Part wanted) {
  const Hdf5File file(path);
  const std::vector<std::string> scans = scans_in(file);
  if (scans.empty()) {
    file.refuse(
        "it has neither Data Exchange's /exchange/data nor an NXtomo entry with an image_key");
  }
  // In Data Exchange, the further groups hold what was made from the first.
  const std::string group = !entry.empty() && (wanted != Part::fields || scans.size() > 1)
                                ? (entry.starts_with('/') ? entry : '/' + entry)
                            : scans.size() == 1 ? scans[0]
                                                : "/exchange";
  if (std::ranges::count(scans, group) == 0) {
    file.refuse("choose one of its scans with --entry: " + samples::values::show(scans));
  }
  Recording recording = is_nxtomo(file, group) ? read_nxtomo(file, group, wanted == Part::all)
                                               : read_exchange(file, group, wanted == Part::all);
  if (recording.angles) recording.angles->origin += " in " + path;
  if (wanted != Part::fields) {
    for (Picture& picture : recording.projections) picture = refusing_blanks(picture);
  }
  return recording;
}

}  // namespace laminography
