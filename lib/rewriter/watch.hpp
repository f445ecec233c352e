#pragma once

#include <clang/Lex/Preprocessor.h>

#include "rewriter/unit.hpp"

namespace ossicle::rewriter {

/// Ends a parse that passes one of the limits in support/limits.hpp.
///
/// Clang cannot be left by an exception. So from then on it is shown only the end of the file, and
/// returns by itself.
class Watch {
 public:
  explicit Watch(clang::Preprocessor& preprocessor);

  void enter(clang::FileID file);
  void expand(const clang::Token& name, const clang::MacroInfo& macro,
              const clang::MacroArgs* arguments);
  /// Takes every token, and returns whether it is one for the parser.
  bool read(const clang::Token& token);
  void declare(const clang::Decl& declaration);
  void define(const clang::RecordDecl& record);

  bool has_stopped() const { return stopped_; }

 private:
  /// What is open within one pair of brackets.
  struct Level {
    /// The operators so far in this statement and in those around it.
    std::size_t chain = 0;
    /// The same where the brackets began, and where the last statement in them ended.
    std::size_t outside = 0, ended = 0;
    /// Commas here part the items of an initialiser or an enum.
    bool is_list = false;
    bool has_enum = false;
  };
  struct Extent {
    std::size_t depth = 0, members = 0;
  };

  void spend(std::size_t tokens, clang::SourceLocation location);
  void follow(const clang::Token& token);
  void stop(clang::SourceLocation location, const std::string& message);

  clang::Preprocessor& preprocessor_;
  std::uintptr_t stack_start_;
  std::size_t bytes_ = 0, tokens_ = 0, declarations_ = 0;
  unsigned parsed_tokens_ = 0;
  std::vector<Level> levels_{1};
  clang::tok::TokenKind previous_ = clang::tok::unknown;
  llvm::DenseMap<const clang::RecordDecl*, Extent> records_;
  bool stopped_ = false;
};

}  // namespace ossicle::rewriter
