#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace ossicle {

class OutputFile;

/// An output's name is at fault, rather than the file system.
class OutputNameError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The files that one run of a program writes. They take their places together at `commit`. Until
/// then, an exception or a signal such as Ctrl-C's leaves every file as it was. Only a pipe or a
/// device gets its bytes at once. Errors name the path.
class Outputs {
 public:
  struct Format {
    /// As in "it would be a PNG file".
    const char* description;
    /// A name may also have none, or one that stands for no format.
    std::vector<std::string> extensions;
  };
  using Sink = std::function<void(std::span<const std::byte>)>;

  Outputs();
  ~Outputs();

  /// Names a file that is read. No output may lead to it, by whatever links or spelling.
  void protect(const std::string& path);
  /// Names an output, and finds out before the work whether it can be written.
  void plan(const std::string& path, const Format& format);
  bool is_planned(const std::string& path) const { return planned_.contains(path); }

  /// Writes a planned output.
  void write(const std::string& path, const std::function<void(const Sink&)>& contents);
  /// For a library that wants a file's name: the empty file that will take the place of `path`.
  std::string stand_in(const std::string& path);

  void commit();

 private:
  /// A file's device and inode. For one that is not there yet, its folder's, and its name.
  using Identity = std::tuple<std::uint64_t, std::uint64_t, std::string>;

  static Identity identity_of(const std::string& path);
  OutputFile& open(const std::string& path);

  std::map<Identity, std::string> inputs_, outputs_;
  std::set<std::string> planned_;
  std::vector<std::pair<std::string, std::unique_ptr<OutputFile>>> files_;
};

}  // namespace ossicle
