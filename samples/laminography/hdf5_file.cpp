#include "hdf5_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>
#include <set>
#include <stdexcept>
#include <utility>

#include "common/files.hpp"
#include "host_memory.hpp"

namespace laminography {

/// Owns one of the library's identifiers, which is negative after a failure.
class Hdf5File::Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

namespace {

namespace fs = std::filesystem;
using Handle = Hdf5File::Handle;

/// The library may have been built without locks of its own.
std::mutex reading;

/// Each thread has its own setting.
void silence() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

/// The deepest cause of the last failure.
std::string cause() {
  std::string words;
  const auto note = [](unsigned depth, const H5E_error2_t* error, void* to) {
    if (depth == 0) *static_cast<std::string*>(to) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &words);
  return " (" + words + ")";
}

/// For the functions that take a buffer and its size, and return the length.
template <class Function, class... Arguments>
std::string name_from(Function function, Arguments... arguments) {
  std::string name(
      static_cast<std::size_t>(std::max<ssize_t>(function(arguments..., nullptr, 0), 0)), 0);
  function(arguments..., name.data(), name.size() + 1);
  return name;
}

std::vector<hsize_t> extents_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> extents(
      static_cast<std::size_t>(std::max(H5Sget_simple_extent_ndims(space), 0)));
  H5Sget_simple_extent_dims(space, extents.data(), nullptr);
  return extents;
}

/// Has room for the chunks that one picture touches. Otherwise a chunk would be unpacked once for
/// each picture in it.
Handle access_for(const Handle& dataset, int counting_axis) {
  Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  const Handle creation(H5Dget_create_plist(dataset)), type(H5Dget_type(dataset));
  std::vector<hsize_t> chunk = extents_of(dataset);
  const std::vector<hsize_t> extents = chunk;
  if (extents.size() != 3 || H5Pget_layout(creation) != H5D_CHUNKED ||
      H5Pget_nfilters(creation) == 0)
    return access;
  H5Pget_chunk(creation, 3, chunk.data());
  std::size_t count = 1, bytes = H5Tget_size(type);
  for (int axis = 0; axis < 3; ++axis) {
    bytes *= chunk[axis];
    if (axis != counting_axis) count *= (extents[axis] + chunk[axis] - 1) / chunk[axis];
  }
  H5Pset_chunk_cache(access, 64 * std::min<std::size_t>(count, 1 << 18) + 1,
                     std::min(2 * count * bytes, host_memory() / 4), 0);
  return access;
}

}  // namespace

Hdf5File::Hdf5File(std::string path) : path_(std::move(path)) {
  silence();
  samples::outputs().protect(path_);
  const hid_t file = H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  if (file < 0) refuse("it is cut off, damaged or still being written" + cause());
  file_ = std::make_shared<Handle>(file);
}

void Hdf5File::refuse(const std::string& why) const {
  throw std::runtime_error("cannot read " + path_ + ": " + why);
}

bool Hdf5File::has(const std::string& name) const {
  return H5Lexists(*file_, name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> Hdf5File::groups_in(const std::string& name) const {
  std::vector<std::string> members;
  const auto note = [](hid_t, const char* member, const H5L_info_t*, void* to) {
    static_cast<std::vector<std::string>*>(to)->emplace_back(member);
    return herr_t{0};
  };
  H5Literate_by_name(*file_, (name + '/').c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, note,
                     &members, H5P_DEFAULT);
  for (std::string& member : members) member.insert(0, name + '/');
  std::erase_if(members, [&](const std::string& member) {
    return Handle(H5Gopen2(*file_, member.c_str(), H5P_DEFAULT)) < 0;
  });
  return members;
}

std::string Hdf5File::attribute(const std::string& name, const char* key) const {
  const Handle attribute(H5Aopen_by_name(*file_, name.c_str(), key, H5P_DEFAULT, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute)), space(H5Aget_space(attribute));
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(space) != 1) return "";
  if (H5Tis_variable_str(type) <= 0) {
    std::string words(H5Tget_size(type), 0);
    H5Aread(attribute, type, words.data());
    return words.substr(0, words.find('\0'));
  }
  char* words = nullptr;
  H5Aread(attribute, type, static_cast<void*>(&words));
  const std::unique_ptr<char, herr_t (*)(void*)> held(words, H5free_memory);
  return words != nullptr ? words : "";
}

// The library gives zeros for the parts of a virtual dataset that it cannot find.
void Hdf5File::check_sources(const Handle& dataset, const Handle& creation, const std::string& name,
                             int depth) const {
  // A source that is missing may have the name of the file that refers to it.
  constexpr int most_depth = 8;
  const fs::path holder = name_from(H5Fget_name, hid_t{dataset});
  std::size_t count = 0;
  H5Pget_virtual_count(creation, &count);
  std::set<std::pair<std::string, std::string>> sources;
  for (std::size_t i = 0; i < count; ++i) {
    sources.emplace(name_from(H5Pget_virtual_filename, hid_t{creation}, i),
                    name_from(H5Pget_virtual_dsetname, hid_t{creation}, i));
  }
  for (const auto& [file, part] : sources) {
    if ((file + part).find("%b") != std::string::npos) continue;  // as many as there are
    const fs::path given = file == "." ? holder.filename() : fs::path(file);
    const fs::path folder = holder.parent_path(), true_folder = fs::canonical(holder).parent_path();
    const std::array places{folder / given, folder / given.filename(), given, true_folder / given,
                            true_folder / given.filename()};
    const auto* const found =
        std::ranges::find_if(places, [](const fs::path& place) { return fs::exists(place); });
    if (found == places.end() || depth == most_depth)
      refuse(std::string(name).append(" has its pixels in ").append(file) + ", which is missing");
    Hdf5File(*found).open_dataset(part, depth + 1);
  }
}

Handle Hdf5File::open_dataset(const std::string& name, int depth) const {
  if (!has(name)) refuse(name + " is missing");
  Handle dataset(H5Dopen2(*file_, name.c_str(), H5P_DEFAULT));
  if (dataset < 0) refuse(name + " leads to no dataset" + cause());
  samples::outputs().protect(name_from(H5Fget_name, hid_t{dataset}));
  const Handle type(H5Dget_type(dataset)), creation(H5Dget_create_plist(dataset));
  if (const H5T_class_t kind = H5Tget_class(type); kind != H5T_INTEGER && kind != H5T_FLOAT) {
    refuse(name + " holds no numbers");
  }
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::array<char, 32> called{};
    const H5Z_filter_t filter = H5Pget_filter2(creation, static_cast<unsigned>(i), nullptr, nullptr,
                                               nullptr, called.size(), called.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    refuse(name + " is compressed with the filter " + std::to_string(filter) + " (" +
           called.data() + "); set HDF5_PLUGIN_PATH to the folder of its plugin");
  }
  if (H5Pget_layout(creation) == H5D_VIRTUAL) check_sources(dataset, creation, name, depth);
  return dataset;
}

std::vector<double> Hdf5File::numbers(const std::string& name) const {
  const Handle dataset = open_dataset(name), space(H5Dget_space(dataset));
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  if (count < 0 || count > 100'000'000) refuse(name + " is too large for a list");
  std::vector<double> values(static_cast<std::size_t>(count));
  if (H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0) {
    refuse(name + " is damaged" + cause());
  }
  return values;
}

Pictures Hdf5File::pictures(const std::string& name, int counting_axis) const {
  const Handle access = access_for(open_dataset(name), counting_axis);
  const auto dataset = std::make_shared<Handle>(H5Dopen2(*file_, name.c_str(), access));
  const std::vector<hsize_t> extents = extents_of(*dataset);
  if (extents.size() != 2 && extents.size() != 3) {
    refuse(name + " has " + std::to_string(extents.size()) + " axes, but pictures have 2 or 3");
  }
  const bool is_stack = extents.size() == 3;
  const int row_axis = is_stack ? 1 - counting_axis : 0;
  if (std::ranges::count(extents, 0) > 0) return {};
  if (std::ranges::max(extents) > 10'000'000) refuse(name + " has an axis longer than 10 million");

  Pictures pictures;
  for (hsize_t n = 0; n < (is_stack ? extents[counting_axis] : 1); ++n) {
    const std::string own = "picture " + std::to_string(n + 1) + " of " + name;
    const auto read = [=, file = *this](Rows rows, float* to) {
      std::vector<hsize_t> first(extents.size()), count = extents;
      if (is_stack) {
        first[counting_axis] = n;
        count[counting_axis] = 1;
      }
      first[row_axis] = rows.first;
      count[row_axis] = rows.count;
      const std::scoped_lock lock(reading);
      silence();
      const Handle from(H5Dget_space(*dataset));
      const Handle into(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
      H5Sselect_hyperslab(from, H5S_SELECT_SET, first.data(), nullptr, count.data(), nullptr);
      if (H5Dread(*dataset, H5T_NATIVE_FLOAT, into, from, H5P_DEFAULT, to) < 0) {
        file.refuse(own + " is damaged" + cause());
      }
    };
    pictures.push_back({path_, own, extents[row_axis], extents.back(), read});
  }
  return pictures;
}

}  // namespace laminography
