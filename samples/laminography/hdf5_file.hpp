#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "picture.hpp"

namespace laminography {

/// An HDF5 file that is read with libhdf5. Errors name the file and the object.
class Hdf5File {
 public:
  explicit Hdf5File(std::string path);

  /// Also a link that leads nowhere.
  bool has(const std::string& name) const;
  /// The full names of the groups in one.
  std::vector<std::string> groups_in(const std::string& name) const;
  /// Empty if there is no such text.
  std::string attribute(const std::string& name, const char* key) const;

  std::vector<double> numbers(const std::string& name) const;
  /// Those of a dataset with three axes, one of the first two of which counts them, or the only one
  /// of a dataset with two.
  Pictures pictures(const std::string& name, int counting_axis = 0) const;

  [[noreturn]] void refuse(const std::string& why) const;

  class Handle;

 private:
  /// `depth` counts the virtual datasets that led here.
  Handle open_dataset(const std::string& name, int depth = 0) const;
  void check_sources(const Handle& dataset, const Handle& creation, const std::string& name,
                     int depth) const;

  std::string path_;
  std::shared_ptr<Handle> file_;
};

}  // namespace laminography
