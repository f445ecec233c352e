#include "series.hpp"

#include <glob.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <tuple>

namespace laminography {
namespace {

namespace fs = std::filesystem;

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

// `Scan2_010.tif` has the pattern `scan*_*` and the numbers 2 and 10.
struct Name {
  explicit Name(const fs::path& file) : path(file) {
    bool in_number = false;
    for (const char c : lower_case(file.parent_path() / file.stem())) {
      const bool digit = c >= '0' && c <= '9';
      if (!digit || !in_number) pattern += digit ? '*' : c;
      if (digit && !in_number) numbers.push_back(0);
      if (digit) numbers.back() = 10 * numbers.back() + (c - '0');
      in_number = digit;
    }
  }

  bool operator<(const Name& other) const {
    return std::tie(pattern, numbers, path) < std::tie(other.pattern, other.numbers, other.path);
  }

  std::string path, pattern;
  std::vector<long double> numbers;
};

std::vector<Name> matching(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<Name> names(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (names.empty()) throw std::runtime_error("no file matches " + pattern);
  return names;
}

std::vector<Name> in_folder(const std::string& folder, const Files& others,
                            const std::string& output) {
  std::vector<Name> names;
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    const std::string extension = lower_case(file.extension());
    const bool tiff = extension == ".tif" || extension == ".tiff" || extension == ".btf";
    const bool hidden = file.filename().string().starts_with('.');
    if (tiff && !hidden && !is_among(file, others)) names.emplace_back(file);
  }
  if (error) throw std::system_error(error, "cannot read " + folder);
  if (names.empty()) throw std::runtime_error(folder + " holds no .tif or .tiff file");

  // An output that is named like a projection stays in the list, so that it is not overwritten.
  const auto old =
      std::ranges::find_if(names, [&](const Name& name) { return is_among(name.path, {output}); });
  if (old != names.end() && names.size() > 1 &&
      std::ranges::count(names, old->pattern, &Name::pattern) == 1) {
    names.erase(old);
  }
  for (const Name& name : names) {
    if (name.pattern == names[0].pattern) continue;
    throw std::runtime_error(
        names[0].path + " and " + name.path +
        " are not one numbered series; choose with a pattern in quotes, such as '" +
        (fs::path(folder) / "name_*.tif").string() + "'");
  }
  return names;
}

// A missing file shifts the angles of all the others.
void warn_of_gap(const std::vector<Name>& names) {
  const auto step = [&](std::size_t i) {
    return names[i].numbers.back() - names[i - 1].numbers.back();
  };
  if (names[0].numbers.empty() || names[0].pattern != names.back().pattern) return;
  for (std::size_t i = 2; i < names.size(); ++i) {
    if (step(i) == step(1)) continue;
    const std::size_t gap = step(i) > step(1) ? i : 1;
    std::fprintf(stderr, "warning: the numbers jump from %s to %s; is a file missing?\n",
                 names[gap - 1].path.c_str(), names[gap].path.c_str());
    return;
  }
}

}  // namespace

Files find_series(const std::string& path, const Files& others, const std::string& output) {
  std::error_code ignored;  // opening the file will give the reason
  const bool is_pattern =
      !fs::exists(path, ignored) && path.find_first_of("*?[") != std::string::npos;
  if (!is_pattern && !fs::is_directory(path, ignored)) return {path};
  std::vector<Name> names = is_pattern ? matching(path) : in_folder(path, others, output);
  std::sort(names.begin(), names.end());
  warn_of_gap(names);
  Files files(names.size());
  std::ranges::transform(names, files.begin(), &Name::path);
  return files;
}

bool is_among(const std::string& path, const Files& files) {
  return std::ranges::any_of(files, [&](const std::string& file) {
    std::error_code ignored;
    return fs::equivalent(path, file, ignored);
  });
}

}  // namespace laminography
