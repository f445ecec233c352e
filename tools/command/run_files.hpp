#pragma once

#include <string>
#include <vector>

#include <ossicle/npy.hpp>

#include "outputs/outputs.hpp"

namespace ossicle::command {

struct Data;

/// Whether the word names an array or, as in `all.npz:x`, one in an archive.
bool names_an_array(const std::string& word);

/// What `run` reads and writes. `-` is standard input or output.
class RunFiles {
 public:
  /// A long run should not end in finding that its result has nowhere to go, so this checks.
  explicit RunFiles(const std::vector<std::string>& outputs);

  std::size_t output_count() const { return paths_.size(); }

  NpyFile open_array(const std::string& word);
  /// No result may replace this file. An array may be replaced, which updates it in place.
  void note_source(const std::string& path);

  /// Writes all results or none, or prints them if there are no outputs.
  void deliver(const std::vector<Data>& results);

 private:
  void claim_standard_input();

  std::vector<std::string> paths_;
  Outputs outputs_;
  bool standard_input_is_read_ = false;
};

}  // namespace ossicle::command
