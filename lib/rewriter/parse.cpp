#include "rewriter/parse.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaConsumer.h>
#include <clang/Tooling/Tooling.h>

#include "rewriter/diagnostics.hpp"
#include "rewriter/encoding.hpp"
#include "rewriter/extensions.hpp"
#include "rewriter/files.hpp"
#include "rewriter/watch.hpp"
#include "support/embedded.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

constexpr const char* system_path = "/ossicle/opencl-c-base.h";
constexpr const char* prelude_path = "/ossicle/prelude";
constexpr const char* defines_path = "/ossicle/defines";

/// Mentions every identifier in the text, also those in directives and in skipped blocks.
void mention_identifiers(llvm::StringRef text, Prelude& prelude) {
  clang::LangOptions language;
  language.LineComment = true;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  llvm::StringRef previous;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    if (token.isNot(clang::tok::raw_identifier)) continue;
    // `#pragma OPENCL EXTENSION name` tests no macro.
    if (previous != "EXTENSION") prelude.mention(token.getRawIdentifier().str());
    previous = token.getRawIdentifier();
  }
}

/// One run of the compiler.
struct Attempt {
  Prelude& prelude;
  const std::string& prelude_text;
  const Diagnostics& diagnostics;
  const std::function<void(const Unit&)>& use;

  std::unique_ptr<Watch> watch = nullptr;
  std::vector<Token> tokens = {};
  clang::FileID system_header = {};
  clang::FileID prelude_file = {};
  bool used = false;
  std::exception_ptr failure = nullptr;  // Clang is built without exceptions
};

class Directives final : public clang::PPCallbacks {
 public:
  Directives(Attempt& attempt, const clang::SourceManager& sources)
      : attempt_(attempt), sources_(sources) {}

  void FileChanged(clang::SourceLocation location, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*from*/) override {
    if (reason != EnterFile) return;
    const llvm::StringRef name = sources_.getFilename(location);
    const clang::FileID file = sources_.getFileID(location);
    if (name == system_path) {
      attempt_.system_header = file;
    } else if (name == prelude_path) {
      attempt_.prelude_file = file;
    } else if (!name.empty()) {
      attempt_.watch->enter(file);
      if (!attempt_.watch->has_stopped())
        mention_identifiers(sources_.getBufferData(file), attempt_.prelude);
    }
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange /*range*/, const clang::MacroArgs* arguments) override {
    attempt_.watch->expand(name, *definition.getMacroInfo(), arguments);
  }

  // Disabling is dropped, so that it cannot reach the modules that follow in a fused program.
  void PragmaOpenCLExtension(clang::SourceLocation location, const clang::IdentifierInfo* name,
                             clang::SourceLocation /*state_location*/, unsigned enable) override {
    if (enable != 1 || sources_.getFileID(location) == attempt_.system_header) return;
    attempt_.tokens.push_back(
        {clang::tok::hash, location,
         text("#pragma OPENCL EXTENSION ", name->getName().str(), " : enable")});
  }

 private:
  Attempt& attempt_;
  const clang::SourceManager& sources_;
};

void record(Attempt& attempt, const clang::Preprocessor& preprocessor, const clang::Token& token) {
  namespace tok = clang::tok;
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  const clang::SourceLocation location = token.getLocation();
  if (token.is(tok::eof) ||
      sources.getFileID(sources.getExpansionLoc(location)) == attempt.system_header) {
    return;
  }
  if (!token.isAnnotation()) {
    attempt.tokens.push_back({token.getKind(), location, preprocessor.getSpelling(token)});
  } else if (token.is(tok::annot_pragma_fp_contract)) {
    const char* states[] = {"ON", "OFF", "DEFAULT"};
    const auto state = reinterpret_cast<std::uintptr_t>(token.getAnnotationValue());
    attempt.tokens.push_back(
        {tok::hash, location, text("#pragma OPENCL FP_CONTRACT ", states[state])});
  } else if (!token.isOneOf(tok::annot_pragma_opencl_extension, tok::annot_pragma_loop_hint,
                            tok::annot_pragma_unused)) {
    refuse_pragma(preprocessor.getDiagnostics(), token);
  }
}

class Consumer final : public clang::SemaConsumer {
 public:
  explicit Consumer(Attempt& attempt) : attempt_(attempt) {}

  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (const clang::Decl* declaration : declarations) attempt_.watch->declare(*declaration);
    return true;
  }

  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    if (const auto* record = llvm::dyn_cast<clang::RecordDecl>(tag))
      attempt_.watch->define(*record);
  }

  void HandleTranslationUnit(clang::ASTContext& ast) override {
    try {
      if (attempt_.watch->has_stopped()) attempt_.diagnostics.raise();
      const Unit unit{ast, std::move(attempt_.tokens), attempt_.system_header,
                      attempt_.prelude_file};
      update_prelude(unit);
      if (attempt_.prelude.text() != attempt_.prelude_text) return;
      attempt_.diagnostics.raise();
      check_overloads(unit);
      attempt_.use(unit);
      attempt_.used = true;
    } catch (...) {
      attempt_.failure = std::current_exception();
    }
  }

 private:
  /// Clang declares a built-in function only where nothing else has its name, so an overload would
  /// silently take the built-in's calls too.
  void check_overloads(const Unit& unit) const {
    std::vector<const clang::NamedDecl*> overloads;
    for (const clang::Decl* declaration : unit.ast.getTranslationUnitDecl()->decls()) {
      if (declaration->hasAttr<clang::OverloadableAttr>() && !unit.is_built_in(*declaration) &&
          !unit.is_from_prelude(*declaration)) {
        overloads.push_back(llvm::cast<clang::NamedDecl>(declaration));
      }
    }
    for (const clang::NamedDecl* overload : overloads) {
      clang::LookupResult found(*sema_, overload->getDeclName(), {},
                                clang::Sema::LookupOrdinaryName);
      found.suppressDiagnostics();
      if (overload->getIdentifier()->getBuiltinID() != 0 || sema_->LookupBuiltin(found)) {
        refuse(unit.place(overload->getLocation()),
               text("the built-in function `", overload->getNameAsString(),
                    "` cannot be overloaded; choose another name"));
      }
    }
  }

  void update_prelude(const Unit& unit) const {
    Prelude& prelude = attempt_.prelude;
    for (const Token& token : unit.tokens) {
      if (token.kind == clang::tok::identifier) prelude.mention(token.text);
    }
    for (const clang::Decl* declaration : unit.ast.getTranslationUnitDecl()->decls()) {
      const auto* named = llvm::dyn_cast<clang::NamedDecl>(declaration);
      if (named == nullptr || unit.is_built_in(*named) || unit.is_from_prelude(*named)) continue;
      const auto* tag = llvm::dyn_cast<clang::TagDecl>(named);
      if (tag == nullptr) prelude.give_way(named->getNameAsString());
      if (const auto* enumeration = llvm::dyn_cast<clang::EnumDecl>(named)) {
        for (const auto* value : enumeration->enumerators())
          prelude.give_way(value->getName().str());
      }
    }
    // What has left the prelude by now may have been the cause of these.
    if (prelude.text() == attempt_.prelude_text) prelude.give_way(attempt_.diagnostics.redefined());
  }

  Attempt& attempt_;
  clang::Sema* sema_ = nullptr;
};

class Action final : public clang::ASTFrontendAction {
 public:
  explicit Action(Attempt& attempt) : attempt_(attempt) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    attempt_.watch = std::make_unique<Watch>(preprocessor);
    preprocessor.addPPCallbacks(
        std::make_unique<Directives>(attempt_, compiler.getSourceManager()));
    preprocessor.setTokenWatcher([&attempt = attempt_, &preprocessor](const clang::Token& token) {
      if (attempt.watch->read(token)) record(attempt, preprocessor, token);
    });
    return std::make_unique<Consumer>(attempt_);
  }

 private:
  Attempt& attempt_;
};

class Compiler final : public clang::tooling::FrontendActionFactory {
 public:
  explicit Compiler(Attempt& attempt) : attempt_(attempt) {}

  std::unique_ptr<clang::FrontendAction> create() override {
    return std::make_unique<Action>(attempt_);
  }

  /// Takes the front end's own options. Clang's driver would first search the disk for toolchains.
  void run(const std::vector<std::string>& options, clang::FileManager& files,
           Diagnostics& diagnostics) {
    llvm::opt::ArgStringList words;
    for (const std::string& option : options) words.push_back(option.c_str());
    clang::DiagnosticsEngine engine(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                    &diagnostics, false);
    const std::shared_ptr<clang::CompilerInvocation> invocation(
        clang::tooling::newInvocation(&engine, words, "ossicle"));
    runInvocation(invocation, &files, std::make_shared<clang::PCHContainerOperations>(),
                  &diagnostics);
  }

 private:
  Attempt& attempt_;
};

std::vector<std::string> command_line(const Source& source, std::optional<Entry> kind,
                                      const std::string& main_path) {
  std::vector<std::string> line = split(
      "-fsyntax-only -triple spir64-unknown-unknown -x cl -cl-std=CL1.2 -fdeclare-opencl-builtins "
      "-nostdsysteminc -nobuiltininc -fno-caret-diagnostics "
      "-Werror=implicit-int -Werror=int-conversion",
      " ");
  // Clang finds what is sure to go wrong, and `make_safe` deals with what might.
  if (kind.value_or(Entry::kernel) != Entry::kernel || source.checks().value_or(false)) {
    line.insert(line.end(), {"-Werror=uninitialized", "-Wno-sometimes-uninitialized",
                             "-Werror=array-bounds", "-Werror=return-stack-address"});
  } else if (kind == Entry::kernel) {
    line.emplace_back("-Werror=return-type");
  }
  for (const char* path : {system_path, prelude_path, defines_path}) {
    line.insert(line.end(), {"-include", path});
  }
  for (const std::string& folder : source.include_folders()) line.push_back("-I" + folder);
  line.push_back(text("-I", embedded_folder));
  for (const std::string& option : source.options()) {
    // These change the types of literals, define a macro, or change what counts as an error.
    if (option == "-cl-single-precision-constant" || option == "-cl-fast-relaxed-math" ||
        option == "-Werror") {
      line.push_back(option);
    }
  }
  line.push_back(main_path);
  return line;
}

}  // namespace

std::string parse(const Source& source, Prelude& prelude, Files& files,
                  const std::function<void(const Unit&)>& use, std::optional<Entry> kind) {
  if (source.text().size() > limits::source_bytes) refuse({source.name()}, limits::too_large);
  const std::string main_path =
      source.name().starts_with('-') ? "./" + source.name() : source.name();
  Files given{{main_path, decode_text(source.text())}, {defines_path, ""}};
  for (const Source::Define& define : source.defines()) {
    // Neither a last backslash nor an open comment reaches the next one.
    given[defines_path] += text("#define ", define.name, ' ', define.value, "\n\n// */\n");
  }
  if (const Wrapping* wrapping = source.wrapping()) {
    prelude.draw_on(*wrapping);
    files.insert(wrapping->included.begin(), wrapping->included.end());
    given[main_path] += "\n\n" + wrapping->epilogue;
  }
  mention_identifiers(given[main_path], prelude);
  mention_identifiers(given[defines_path], prelude);
  for (const auto& [path, contents] : files) mention_identifiers(contents, prelude);

  // Each further round has learnt a name, so this ends.
  for (;;) {
    given[system_path] = system_header(prelude.tested_macros());
    const std::string& prelude_text = given[prelude_path] = prelude.text();
    Diagnostics diagnostics;
    Attempt attempt{prelude, prelude_text, diagnostics, use};
    const auto manager = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(),
                                                                       file_system(given, files));
    Compiler(attempt).run(command_line(source, kind, main_path), *manager, diagnostics);

    if (attempt.failure) std::rethrow_exception(attempt.failure);
    if (attempt.used) return join(diagnostics.warnings(), "\n");
    if (prelude.text() == prelude_text) {
      diagnostics.raise();
      refuse({source.name()}, "Clang could not parse the source");
    }
  }
}

}  // namespace ossicle::rewriter
