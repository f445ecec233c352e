#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ossicle::test {

/// A new private folder, which is removed with its contents at the end.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string path(const std::string& name = "") const;
  /// Creates or replaces a file, with the folders above it, and returns its path.
  std::string write(const std::string& name, std::string_view bytes) const;
  /// Creates a private folder and returns its path.
  std::string folder(const std::string& name) const;

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);
/// The paths of the files directly in a folder, sorted; none if there is no such folder.
std::vector<std::string> files_in(const std::string& folder);
/// The path of a file in the running executable's folder.
std::string beside_executable(const std::string& name);

}  // namespace ossicle::test
