#pragma once

#include <iostream>

#include <ossicle/error.hpp>
#include <ossicle/source.hpp>

#include "command.hpp"

// What `check` and `show` share.
namespace ossicle::command {

/// Appends the source options and `--structs`.
std::vector<Option> with_inspection_options(std::vector<Option> options);

/// Makes Sources with those options.
class InspectedSources {
 public:
  explicit InspectedSources(const Arguments& arguments);

  Source file(const std::string& path) const;
  /// The files that the structs came from.
  const std::vector<std::string>& files_read() const { return files_read_; }

 private:
  const Arguments* arguments_;
  std::vector<const detail::Type*> structs_;
  std::vector<std::string> files_read_;
};

/// The library's messages as compilers write them, which editors understand:
///
///   blur.cl:3:14: use of undeclared identifier 'radus'
/// becomes
///   blur.cl:3:14: error: use of undeclared identifier 'radus'
std::string as_diagnostics(const std::string& messages, std::string_view severity);

/// Runs a subcommand, and prints a SourceError that way.
template <int (*Run)(const Arguments&)>
int reporting(const Arguments& arguments) {
  try {
    return Run(arguments);
  } catch (const SourceError& error) {
    std::cerr << as_diagnostics(error.what(), "error");
    return failure;
  }
}

}  // namespace ossicle::command
