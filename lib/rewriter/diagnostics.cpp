#include "rewriter/diagnostics.hpp"

#include <clang/Basic/DiagnosticSema.h>

#include <ossicle/error.hpp>

#include "rewriter/clang.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

// Later errors mostly follow from the first.
constexpr std::size_t most_messages = 5;
constexpr std::size_t most_warnings = 200;
constexpr std::size_t widest_excerpt = 120;

std::string excerpt(const clang::SourceManager& sources, clang::SourceLocation location) {
  const auto [file, offset] = sources.getDecomposedLoc(location);
  const std::string_view all = sources.getBufferData(file);
  const std::size_t column = sources.getColumnNumber(file, offset) - 1;
  const std::size_t shown = std::min(column, widest_excerpt / 2 + widest_excerpt / 4);
  std::string_view line = all.substr(offset - shown, widest_excerpt);
  line = line.substr(0, line.find_first_of(std::string_view("\r\n\0", 3)));

  std::string indent;
  for (const char letter : line.substr(0, shown)) {
    const bool continues_letter = (static_cast<unsigned char>(letter) & 0xC0) == 0x80;
    if (!continues_letter) indent += letter == '\t' ? '\t' : ' ';
  }
  return text("\n  ", line, "\n  ", indent, '^');
}

/// Text has no NUL, except as a C string's end.
bool is_text(const clang::SourceManager& sources, clang::SourceLocation location) {
  return !sources.getBufferData(sources.getFileID(location))
              .rtrim(llvm::StringRef("\0\r\n", 3))
              .contains('\0');
}

/// For a type that the source does not know, such as a struct of the program's.
std::string advice_on_type(const clang::Diagnostic& diagnostic, const std::string& message) {
  namespace diag = clang::diag;
  const unsigned id = diagnostic.getID();
  const std::vector<std::string> pieces = split(message, "'");
  if (pieces.size() < 2) return "";
  std::string name = pieces[1];
  if (name == "half_window" &&
      (id == diag::err_unknown_typename || id == diag::err_unknown_typename_suggest)) {
    return "\nnote: there are no windows of halves. Use float_window, and pass ops::cast<float>(x)";
  }
  const bool is_capital = name[0] >= 'A' && name[0] <= 'Z';
  const std::size_t tag = name.find("struct ");
  if (id == diag::err_typecheck_decl_incomplete_type && tag != std::string::npos) {
    name.erase(0, tag + std::string_view("struct ").size());
  } else if (id != diag::err_unknown_typename &&
             !(id == diag::err_unknown_typename_suggest && is_capital)) {
    return "";
  }
  for (const std::string_view suffix :
       {"_vector_t", "_matrix_t", "_volume_t", "_window", "_line"}) {
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  }
  if (built_in_type(name)) return "";
  return text("\nnote: a source sees only the OSSICLE_STRUCTs in its skeleton's signature. If `",
              name, "` is another, write Source(...).uses<", name, ">()");
}

}  // namespace

void refuse_pragma(clang::DiagnosticsEngine& engine, const clang::Token& pragma) {
  namespace tok = clang::tok;
  const char* advice = "";
  if (pragma.isOneOf(tok::annot_pragma_pack, tok::annot_pragma_align)) {
    advice = "; for #pragma pack, use __attribute__((packed))";
  } else if (pragma.isOneOf(tok::annot_pragma_fp, tok::annot_pragma_float_control)) {
    advice =
        "; to keep a product and a sum apart, write #pragma OPENCL FP_CONTRACT OFF, and for "
        "looser rules give a build option such as -cl-fast-relaxed-math";
  }
  engine.Report(pragma.getLocation(),
                engine.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                       "this pragma is not part of OpenCL C%0"))
      << advice;
}

void Diagnostics::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                   const clang::Diagnostic& diagnostic) {
  DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  // A bracket that is left open is missed only later, perhaps in another file.
  const bool is_error =
      level >= clang::DiagnosticsEngine::Error || diagnostic.getID() == clang::diag::note_matching;
  if (!is_error && level != clang::DiagnosticsEngine::Warning) return;

  llvm::SmallString<128> formatted(is_error ? "" : "warning: ");
  diagnostic.FormatDiagnostic(formatted);
  std::string message(formatted.str());
  // A struct that is defined twice loses its name in the syntax tree.
  if (diagnostic.getID() == clang::diag::err_redefinition ||
      diagnostic.getID() == clang::diag::err_use_with_wrong_tag) {
    const std::vector<std::string> pieces = split(message, "'");
    if (pieces.size() > 1) redefined_.push_back(pieces[1]);
  }
  const std::string advice =
      is_error && messages_.empty() ? advice_on_type(diagnostic, message) : "";
  if (messages_.size() == most_messages || (!is_error && warnings_.size() == most_warnings)) return;

  if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid()) {
    const clang::SourceManager& sources = diagnostic.getSourceManager();
    const clang::SourceLocation location = sources.getFileLoc(diagnostic.getLocation());
    const clang::PresumedLoc found = sources.getPresumedLoc(location);
    const Place place{found.getFilename(), static_cast<int>(found.getLine()),
                      static_cast<int>(found.getColumn())};
    if (is_error && messages_.empty()) first_ = place;
    if (!is_text(sources, location)) {
      if (!is_error || !messages_.empty()) return;
      messages_.push_back(text(place.file,
                               ": the file holds NUL bytes, so it is UTF-16 without a byte order "
                               "mark, UTF-32 or no text at all. Save it as UTF-8"));
      return;
    }
    message = text(place.file, ':', place.line, ':', place.column, ": ", message,
                   excerpt(sources, location), advice);
  }
  (is_error ? messages_ : warnings_).push_back(std::move(message));
}

void Diagnostics::raise() const {
  if (!messages_.empty()) throw SourceError(join(messages_, "\n"), first_.line, first_.column);
}

}  // namespace ossicle::rewriter
