#include "tuning/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <ossicle/error.hpp>

#include "support/output_file.hpp"
#include "support/text.hpp"
#include "tuning/in_force.hpp"

namespace ossicle::tuning {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_file = 16 << 20;

/// Calls `change(path, contents)` for a file that can be replaced, while no other process does.
template <class Change>
void with_file(const Change& change) {
  const std::string given = detail::tuning_path();
  if (given.empty()) {
    throw Error("there is no tuning file, since OSSICLE_TUNING is `off` or HOME is not set");
  }
  const auto refuse = [&](const std::string& cause) {
    throw Error(text("cannot change the tuning file ", given, ": ", cause,
                     "\nIt is left as it is. OSSICLE_TUNING can name another file."));
  };
  try {
    const fs::path path = link_target(fs::absolute(given));
    fs::create_directories(path.parent_path());
    // One process at a time changes the folder's files, where the file system has locks.
    Descriptor lock;
    lock.number = open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock.number < 0) fail_with_errno();
    while (flock(lock.number, LOCK_EX) != 0 && errno == EINTR) continue;
    const std::string bytes = read_file(path);
    if (access(path.parent_path().c_str(), W_OK) != 0) fail_with_errno();
    if (fs::exists(path) && access(path.c_str(), W_OK) != 0) fail_with_errno();
    change(path, bytes);
  } catch (const std::system_error& error) {
    refuse(error.code().message());
  } catch (const Error& error) {
    refuse(error.what());
  }
}

}  // namespace

std::string read_file(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) return "";
  if (error) throw Error(error.message());
  if (!is_regular_file(status)) throw Error("it is not a regular file");
  if (fs::file_size(path, error) > largest_file) throw Error("it is too large for a tuning file");
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(std::generic_category().message(errno));
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

}  // namespace ossicle::tuning

namespace ossicle::detail {

std::string tuning_path() {
  if (std::string path = environment("OSSICLE_TUNING"); !path.empty()) {
    return lower_case(path) == "off" ? "" : path;
  }
  const std::string folder = user_folder("XDG_CONFIG_HOME", ".config");
  return folder.empty() ? "" : folder + "/tuning.json";
}

void check_tuning_file(const DeviceInfo& device) {
  tuning::with_file([&](const std::filesystem::path& /*path*/, const std::string& bytes) {
    for (const tuning::Entry& entry : tuning::parse(bytes)) {
      if (entry.key == tuning::key_of(device)) tuning::legal_values(entry);
    }
  });
}

void store_tuning(const DeviceInfo& device, const std::string& skeleton,
                  const TuningValues& values) {
  tuning::with_file([&](const std::filesystem::path& path, const std::string& bytes) {
    if (bytes.empty() && values.empty()) return;
    const std::string changed =
        tuning::with_values(bytes, tuning::key_of(device), skeleton, values);
    OutputFile file(path);
    file.write(std::as_bytes(std::span(changed)));
    file.commit();
  });
}

}  // namespace ossicle::detail
