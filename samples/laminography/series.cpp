#include "series.hpp"

#include <glob.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <stdexcept>

namespace laminography {
namespace {

namespace fs = std::filesystem;

/// Whether a path leads to one of the files, by whatever links.
bool is_among(const std::string& path, const Files& files) {
  return std::ranges::any_of(files, [&](const std::string& file) {
    std::error_code ignored;
    return fs::equivalent(path, file, ignored);
  });
}

Files matching(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  Files files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return files;
}

Files in_folder(const std::string& folder) {
  Files files;
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    const bool tiff = std::ranges::any_of(std::array{".tif", ".tiff", ".btf"}, [&](auto known) {
      return strcasecmp(file.extension().c_str(), known) == 0;
    });
    if (tiff && !file.filename().string().starts_with('.')) files.push_back(file);
  }
  if (error) throw std::system_error(error, "cannot read " + folder);
  std::ranges::sort(files);
  return files;
}

// An output that is named like a projection stays in the list, so that it is not overwritten.
void leave_out_old_output(Files& files, const std::string& output) {
  const auto old =
      std::ranges::find_if(files, [&](auto& file) { return is_among(file, {output}); });
  if (old == files.end() || files.size() == 1) return;
  if (std::ranges::count(files, pattern_of(*old), pattern_of) == 1) files.erase(old);
}

void expect_one_series(const Files& files, const std::string& folder) {
  const std::string pattern = pattern_of(files[0]);
  for (const std::string& file : files) {
    if (pattern_of(file) == pattern) continue;
    throw std::runtime_error(
        files[0] + " and " + file +
        " are not one numbered series; choose with a pattern in quotes, such as '" +
        (fs::path(folder) / "name_*.tif").string() + "'");
  }
}

}  // namespace

Files find_series(const std::string& path, Spacing spacing, const Files& others,
                  const std::string& output) {
  std::error_code ignored;  // opening the file will give the reason
  const bool is_pattern =
      !fs::exists(path, ignored) && path.find_first_of("*?[") != std::string::npos;
  if (!is_pattern && !fs::is_directory(path, ignored)) return {path};
  Files files = is_pattern ? matching(path) : in_folder(path);
  std::erase_if(files, [&](const std::string& file) { return is_among(file, others); });
  if (files.empty()) {
    throw std::runtime_error(is_pattern ? "no file matches " + path
                                        : path + " holds no .tif or .tiff file");
  }
  // A pattern may be meant to match the output, so there it stays and is refused.
  if (!is_pattern) {
    leave_out_old_output(files, output);
    expect_one_series(files, path);
  }
  return in_order(files, spacing);
}

}  // namespace laminography
