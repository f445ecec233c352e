#include "rewriter/passes.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::SourceLocation;
namespace tok = clang::tok;

/// For a token from the body of one of the OpenCL header's macros, what stands in its place: the
/// macro's name for the first token, and nothing for the rest. `as_int(x)` is
/// `__builtin_astype((x), int)`, of which the brackets stay.
std::optional<std::string> folded(const Unit& unit, const Token& token) {
  const clang::SourceManager& sources = unit.ast.getSourceManager();
  const auto is_system = [&](SourceLocation location) {
    return sources.getFileID(sources.getSpellingLoc(location)) == unit.system_header;
  };
  if (!is_system(token.location)) return std::nullopt;

  bool is_first = true;
  SourceLocation name = token.location;
  while (name.isMacroID() && is_system(name)) {
    if (sources.isMacroArgExpansion(name)) {
      name = sources.getImmediateSpellingLoc(name);
    } else {
      is_first &= sources.getFileOffset(name) == 0;
      name = sources.getImmediateExpansionRange(name).getBegin();
    }
  }
  llvm::SmallString<32> buffer;
  std::string macro = clang::Lexer::getSpelling(sources.getSpellingLoc(name), buffer, sources,
                                                unit.ast.getLangOpts())
                          .str();
  // Drivers with OpenCL C 1.2 need not have NULL, nor the macros that only Clang's header uses.
  if (macro == "NULL" || macro.starts_with("__") || macro == "kernel_exec") return std::nullopt;
  if (is_first) return macro;
  const bool is_bracket = token.kind == tok::l_paren || token.kind == tok::r_paren;
  return macro.starts_with("as_") && is_bracket ? token.text : "";
}

std::string quoted(const std::string& file) {
  std::string result = "\"";
  for (const char letter : file) {
    const bool plain =
        letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '?';
    result += plain ? letter : '_';
  }
  return result + '"';
}

bool names_double(const Token& token) {
  if (token.kind != tok::identifier) return token.kind == tok::kw_double;
  for (const std::string_view use : {"", "as_", "convert_"}) {
    if (!token.text.starts_with(use)) continue;
    const auto type = built_in_type(token.text.substr(use.size()));
    if (type && type->number == Number::f64) return true;
  }
  return false;
}

/// Keeps each token on its line, so that a driver's messages point into the user's source.
class Printer {
 public:
  void write(const Place& place, const std::string& word) {
    if (word.empty()) return;
    const int ahead = place.line - line_;
    if (place.file != file_ || ahead > 2) {
      code_ += text("\n#line ", place.line, ' ', quoted(place.file), '\n');
    } else if (ahead > 0) {
      code_.append(ahead, '\n');
    }
    if (code_.back() == '\n') {
      code_.append(std::clamp(place.column - 1, 0, 40), ' ');
      file_ = place.file;
      line_ = place.line;
    } else if (code_.back() != '(' && code_.back() != '[' && word.find_first_of(",;)]") != 0) {
      code_ += ' ';
    }
    code_ += word;
  }

  /// For text that brings lines of its own.
  void write_lines(const std::string& lines) {
    code_ += lines;
    file_.clear();
  }

  const std::string& code() const { return code_; }

 private:
  std::string code_ = "\n";
  std::string file_;
  int line_ = 0;
};

}  // namespace

void print(const Unit& unit, const Edits& edits, Module& module) {
  Printer printer;
  bool sets_contraction = false;
  SourceLocation skip_through;
  for (const Token& token : unit.tokens) {
    if (skip_through.isValid()) {
      if (token.location == skip_through) skip_through = {};
      continue;
    }
    if (token.kind == tok::hash) {
      printer.write_lines('\n' + token.text);
      sets_contraction |= token.text.find("FP_CONTRACT") != std::string::npos;
      continue;
    }
    module.doubles |= names_double(token);
    const Place place = unit.place(token.location);
    std::optional<std::string> word = folded(unit, token);
    const auto found = edits.find(token.location);
    if (found != edits.end()) {
      const Edit& edit = found->second;
      if (edit.before.starts_with('\n')) {
        printer.write_lines(edit.before);
      } else {
        printer.write(place, edit.before);
      }
      printer.write(place, edit.opens);
      if (edit.replacement) word = edit.replacement;
      skip_through = edit.through;
    }
    printer.write(place, word ? *word : with_prefix(token.text, "\\001"));
    if (found != edits.end()) printer.write(place, found->second.closes);
  }
  module.code =
      printer.code() + (sets_contraction ? "\n#pragma OPENCL FP_CONTRACT DEFAULT\n" : "\n");
}

}  // namespace ossicle::rewriter
