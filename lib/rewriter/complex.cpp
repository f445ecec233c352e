#include "rewriter/complex.hpp"

#include "embedded/complex_cl.hpp"
#include "rewriter/parse.hpp"
#include "rewriter/passes.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;

constexpr const char* prototypes = R"(
  typedef _Complex REAL COMPLEX;
  COMPLEX CMPLX(REAL, REAL), cpow(COMPLEX, COMPLEX);
  COMPLEX conj(COMPLEX), csqrt(COMPLEX), cexp(COMPLEX), clog(COMPLEX), csin(COMPLEX), ccos(COMPLEX);
  REAL creal(COMPLEX), cimag(COMPLEX), cabs(COMPLEX), carg(COMPLEX);
)";

std::string for_parts(Number part, std::string_view code) {
  return text("#define REAL ", detail::number_type(part).name, "\n#define COMPLEX ",
              complex_name(part), '\n', code, "\n#undef REAL\n#undef COMPLEX\n");
}

bool is_complex(const Expr* value) { return value->getType()->isAnyComplexType(); }

const char* function_for(clang::BinaryOperatorKind kind) {
  switch (kind) {
    case clang::BO_Add:
      return "osc_complex_add";
    case clang::BO_Sub:
      return "osc_complex_subtract";
    case clang::BO_Mul:
      return "osc_complex_multiply";
    case clang::BO_Div:
      return "osc_complex_divide";
    case clang::BO_EQ:
      return "osc_complex_equal";
    case clang::BO_NE:
      return "!osc_complex_equal";
    default:
      return nullptr;
  }
}

/// Gets parents before their children.
class Lowering {
 public:
  explicit Lowering(const Unit& unit) : ast_(unit.ast), sources_(ast_.getSourceManager()) {}

  void visit(const clang::Stmt& node) {
    if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&node)) {
      if (is_complex(binary->getLHS()) || is_complex(binary->getRHS())) lower(*binary);
    } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&node)) {
      if (unary->getOpcode() == clang::UO_Minus && is_complex(unary))
        replace(*unary, "osc_complex_negative(", unary->getOperatorLoc(), "");
    } else if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&node)) {
      if (cast->getCastKind() != clang::CK_FloatingRealToComplex) return;
      // `(cfloat)(a, b)` means a pair, as for OpenCL's vectors.
      const auto* pair =
          llvm::dyn_cast<clang::BinaryOperator>(cast->getSubExpr()->IgnoreParenImpCasts());
      if (llvm::isa<clang::CStyleCastExpr>(cast) && pair != nullptr && pair->isCommaOp()) {
        wrap(*pair, "CMPLX(");
      } else {
        promote(*cast->getSubExpr());
      }
    }
  }

  std::string edited() const {
    const llvm::StringRef old = sources_.getBufferData(sources_.getMainFileID());
    std::string result;
    std::size_t done = 0;
    for (const auto& [place, change] : changes_) {
      result += text(old.slice(done, place).str(), change.closes, change.opens, change.middle);
      done = place + change.removed;
    }
    return result + old.substr(done).str();
  }

 private:
  struct Change {
    std::string closes, opens, middle;
    std::size_t removed = 0;
  };

  /// Nothing for what is only a part of a macro, or is in another file.
  std::optional<std::pair<std::size_t, std::size_t>> span_of(clang::SourceRange tokens) const {
    const clang::CharSourceRange range = clang::Lexer::makeFileCharRange(
        clang::CharSourceRange::getTokenRange(tokens), sources_, ast_.getLangOpts());
    if (range.isInvalid() || !sources_.isWrittenInMainFile(range.getBegin())) return std::nullopt;
    return {{sources_.getFileOffset(range.getBegin()), sources_.getFileOffset(range.getEnd())}};
  }

  void lower(const clang::BinaryOperator& node) {
    const bool updates = node.isCompoundAssignmentOp();
    const char* function =
        function_for(updates ? clang::BinaryOperator::getOpForCompoundAssignment(node.getOpcode())
                             : node.getOpcode());
    if (function == nullptr || (updates && node.getLHS()->HasSideEffects(ast_))) return;
    // A macro names the target twice.
    if (!replace(node, updates ? text("OSC_COMPLEX_UPDATE(", function, ", ") : text(function, '('),
                 node.getOperatorLoc(), ",")) {
      return;
    }
    for (const Expr* side : {node.getLHS(), node.getRHS()}) {
      if (!is_complex(side)) promote(*side);
    }
  }

  void promote(const Expr& real) { wrap(real, "osc_complex_of("); }

  bool replace(const Expr& node, const std::string& opening, clang::SourceLocation sign,
               const char* separator) {
    const auto place = span_of(sign);
    if (!place || !wrap(node, opening)) return false;
    changes_[place->first].middle = separator;
    changes_[place->first].removed = place->second - place->first;
    return true;
  }

  bool wrap(const Expr& node, const std::string& opening) {
    const auto span = span_of(node.getSourceRange());
    // A macro may use an argument twice.
    if (!span || !wrapped_.emplace(*span, opening).second) return false;
    changes_[span->first].opens += ' ' + opening;
    changes_[span->second].closes += ')';
    return true;
  }

  const clang::ASTContext& ast_;
  const clang::SourceManager& sources_;
  std::map<std::size_t, Change> changes_;
  std::set<std::pair<std::pair<std::size_t, std::size_t>, std::string>> wrapped_;
};

}  // namespace

std::string complex_name(Number part) { return 'c' + detail::number_type(part).name; }

std::string complex_definitions(Number part) { return for_parts(part, embedded::complex_cl); }

Source with_complex(const Source& source, Number part, const Macros& device) {
  const std::string declared = for_parts(part, prototypes);
  std::string edited, entry;
  Files files;
  Prelude prelude(source.used_types(), device);
  parse(source.with_text(text(declared, "#line 1\n", source.text())), prelude, files,
        [&](const Unit& unit) {
          entry = find_entry(unit, source.entry()).getNameAsString();
          Lowering lowering(unit);
          for (const clang::Decl* declaration : unit.ast.getTranslationUnitDecl()->decls()) {
            const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
            if (function == nullptr || !function->doesThisDeclarationHaveABody()) continue;
            for_each_node(function->getBody(),
                          [&](const clang::Stmt& node) { lowering.visit(node); });
          }
          edited = lowering.edited();
        });
  return source
      .with_text(text(complex_definitions(part),
                      "#define OSC_COMPLEX_UPDATE(f, a, b) ((a) = f(a, b))\n",
                      edited.substr(declared.size())))
      .entry(entry);
}

}  // namespace ossicle::rewriter
