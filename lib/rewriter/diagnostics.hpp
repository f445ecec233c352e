#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Lex/Token.h>

#include "rewriter/module.hpp"

namespace ossicle::rewriter {

/// Collects Clang's errors and warnings, each with its line of source and a caret.
class Diagnostics final : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override;

  /// The names that were defined twice.
  const std::vector<std::string>& redefined() const { return redefined_; }

  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Throws SourceError if there was an error.
  void raise() const;

 private:
  std::vector<std::string> messages_;
  std::vector<std::string> warnings_;
  std::vector<std::string> redefined_;
  Place first_;
};

/// Reports a pragma of Clang's own as an error, with what OpenCL C has in its place.
void refuse_pragma(clang::DiagnosticsEngine& engine, const clang::Token& pragma);

}  // namespace ossicle::rewriter
