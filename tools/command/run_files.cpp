#include "run_files.hpp"

#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "npz.hpp"
#include "run_step.hpp"
#include "run_values.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace ossicle::command {
namespace {

/// The length of `all.npz` in that word or in `all.npz:x`, or 0.
std::size_t length_of_archive(const std::string& word) {
  const std::string lower = lower_case(word);
  if (lower.ends_with(".npz")) return word.size();
  const std::size_t extension = lower.rfind(".npz:");
  std::error_code ignored;
  return extension == std::string::npos || std::filesystem::exists(word, ignored) ? 0
                                                                                  : extension + 4;
}

std::string standard_input() {
  std::string bytes;
  std::vector<char> piece(1 << 16);
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), stdin)) {
    bytes.append(piece.data(), count);
  }
  if (std::ferror(stdin) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read standard input");
  }
  return bytes;
}

std::vector<std::size_t> extents_of(const Data& result) {
  const detail::Shape& shape = result.array->shape();
  std::vector<std::size_t> extents = result.folded;
  if (extents.empty()) extents = {shape.planes};
  extents.insert(extents.end(), {shape.rows, shape.columns});
  extents.erase(extents.begin(), extents.end() - result.rank);
  return extents;
}

}  // namespace

bool names_an_array(const std::string& word) {
  return word.ends_with(".npy") || length_of_archive(word) > 0;
}

RunFiles::RunFiles(const std::vector<std::string>& outputs) {
  for (const std::string& path : outputs) {
    if (path == "-" && isatty(STDOUT_FILENO) != 0) {
      throw UsageError("`--output -` would write bytes to the terminal; leave it out to print");
    }
    outputs_.plan(paths_.emplace_back(path == "-" ? "/dev/stdout" : path),
                  {"in NumPy's .npy format (without --output, text is printed)", {".npy"}});
  }
}

void RunFiles::claim_standard_input() {
  if (std::exchange(standard_input_is_read_, true)) {
    throw UsageError("`-` is given twice, but standard input can be read only once");
  }
}

NpyFile RunFiles::open_array(const std::string& word) {
  if (word == "-") {
    claim_standard_input();
    std::string bytes = standard_input();
    if (bytes.starts_with("PK")) bytes = only_array_of("standard input", bytes);
    return {"standard input", std::move(bytes)};
  }
  const std::size_t length = length_of_archive(word);
  if (length == 0) return NpyFile(word);
  const std::string archive = word.substr(0, length);
  outputs_.protect(archive);
  return {word, array_in(archive, word.substr(std::min(length + 1, word.size())))};
}

void RunFiles::note_source(const std::string& path) {
  if (path == "-") claim_standard_input();
  outputs_.protect(path == "-" ? "/dev/stdin" : path);
}

void RunFiles::deliver(const std::vector<Data>& results) {
  for (const Data& result : results) result.array->read();  // may fail, so before any is written
  if (paths_.empty()) {
    for (const Data& result : results) {
      print_array(std::cout << (&result == results.data() ? "" : "\n"), *result.array);
    }
    return;
  }
  // What a stream has got cannot be taken back, so streams come last.
  for (const bool streams : {false, true}) {
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (OutputFile::is_stream(paths_[k]) != streams) continue;
      outputs_.write(paths_[k], [&](const Outputs::Sink& sink) {
        detail::encode_npy(paths_[k], *results[k].array, extents_of(results[k]), {}, sink);
      });
    }
  }
  outputs_.commit();
}

}  // namespace ossicle::command
