#pragma once

#include <memory>
#include <string>

#include <ossicle/bindings.hpp>
#include <ossicle/source.hpp>

namespace ossicle {

/// What a Snippet may be given after its source.
struct SnippetOptions {
  /// Decides what `real` and `integer` are, and how the table stores the values that it keeps.
  Precision precision = Precision::bits32;
  /// The function that runs once the entry has run for every element. The default is `write_back`,
  /// if the source has one.
  std::string write_back = {};
};

/// Runs a plain function for each element of one binding, with its parameters filled by name from
/// a table. It is immutable and cheap to copy, and any number of threads may call one.
///
///   const Snippet move{"void func(real3* P, real3 v, real dt) { *P += dt * v; }", "P"};
///   move(bindings);
class OSSICLE_API Snippet {
 public:
  /// `over` names the binding, which also receives what the function returns. Throws SourceError.
  Snippet(const Source& source, std::string over, SnippetOptions options = {});
  // Moving copies, so that no snippet is ever without its function.
  Snippet(const Snippet&) = default;
  Snippet& operator=(const Snippet&) = default;
  ~Snippet() = default;

  /// Throws ArgumentError before anything runs if the table does not fit the parameters.
  void operator()(Bindings& bindings) const;

  /// The paths of what the source has included so far, which may depend on tables and devices.
  std::vector<std::string> included_files() const;

 private:
  class Versions;

  std::shared_ptr<Versions> versions_;
};

}  // namespace ossicle
