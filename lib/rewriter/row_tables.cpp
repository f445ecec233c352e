#include "rewriter/checks/proofs.hpp"
#include "support/range.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::Expr;
using clang::ParmVarDecl;
using clang::SourceLocation;
using clang::Stmt;
using llvm::dyn_cast_or_null;

class Finder {
 public:
  Finder(const Unit& unit, const Functions& functions)
      : unit_(unit),
        sources_(unit.ast.getSourceManager()),
        entry_(*functions.back()),
        code_(unit, functions),
        ranges_(code_),
        proofs_(code_, ranges_),
        text_(sources_.getBufferData(sources_.getMainFileID())) {}

  /// Takes a parameter if each use of it reads the element at the row of one position.
  void consider(const ParmVarDecl& table) {
    std::vector<Range> blanks;
    const clang::VarDecl* position = position_;
    bool suits = table.isReferenced();
    for_each_node(entry_.getBody(), [&](const Stmt& node) {
      const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(&node);
      if (use == nullptr || use->getDecl() != &table) return;
      const auto [access, index] = read_of(*use);
      const clang::VarDecl* own = index != nullptr ? proofs_.row_of(*index) : nullptr;
      if (position == nullptr) position = own;
      suits = suits && own != nullptr && own == position && !index->HasSideEffects(unit_.ast) &&
              add(blanks, begin_of(access->getBeginLoc()), begin_of(use->getLocation())) &&
              add(blanks, end_of(use->getLocation()), end_of(access->getEndLoc()));
    });
    const unsigned k = table.getFunctionScopeIndex();
    if (!suits || position == nullptr || index_of(*position) > k ||
        !end_of(position->getEndLoc()) ||
        !add(blanks, end_of(entry_.getParamDecl(k - 1)->getEndLoc()), end_of(table.getEndLoc()))) {
      return;
    }
    position_ = position;
    tables_.push_back(k);
    declarations_.push_back(blanks.back());
    blanks_.insert(blanks_.end(), blanks.begin(), blanks.end());
    const clang::RecordDecl* view = as_view(unit_, table.getType());
    const clang::QualType pointer =
        view != nullptr ? view->field_begin()->getType() : table.getType();
    const clang::QualType element = unit_.ast.removeAddrSpaceQualType(pointer->getPointeeType());
    inserted_ +=
        text(", ", spelling_of(unit_, element.getUnqualifiedType()), ' ', table.getName().str());
  }

  std::optional<RowTables> result() const {
    if (tables_.empty()) return std::nullopt;
    std::string edited = text_;
    for (const Range& blank : blanks_) {
      for (std::size_t k = blank.begin; k < blank.end; ++k) {
        if (edited[k] != '\n' && edited[k] != '\r') edited[k] = ' ';
      }
    }
    // The blanks on its line make room for what comes in.
    const std::size_t place = end_of(position_->getEndLoc()).value_or(0);
    const std::size_t line_end = edited.find_first_of("\r\n", place);
    std::size_t wanted = inserted_.size();
    for (const Range& blank : llvm::reverse(declarations_)) {
      const std::size_t count = std::min(wanted, intersection(blank, {0, line_end}).size());
      edited.erase(blank.begin, count);
      wanted -= count;
    }
    return RowTables{index_of(*position_), tables_, edited.insert(place, inserted_)};
  }

 private:
  using Offset = std::optional<std::size_t>;

  static std::size_t index_of(const clang::VarDecl& parameter) {
    return llvm::cast<ParmVarDecl>(parameter).getFunctionScopeIndex();
  }

  /// Nothing for a token from a macro or from another file.
  Offset begin_of(SourceLocation token) const {
    return token.isFileID() && sources_.isWrittenInMainFile(token) ? sources_.getFileOffset(token)
                                                                   : Offset();
  }
  Offset end_of(SourceLocation token) const {
    const Offset begin = begin_of(token);
    return begin
               ? *begin + clang::Lexer::MeasureTokenLength(token, sources_, unit_.ast.getLangOpts())
               : begin;
  }

  bool add(std::vector<Range>& blanks, Offset begin, Offset end) const {
    if (!begin || !end || text_.find('#', *begin) < *end) return false;
    blanks.push_back({*begin, *end});
    return true;
  }

  /// `table[index]` or `get(table, index)`, if that is only read.
  std::pair<const Expr*, const Expr*> read_of(const Expr& use) const {
    if (!code_.is_evaluated(&use)) return {};
    const Stmt* user = &use;
    do {
      user = code_.user_of(*user);
    } while (llvm::isa_and_nonnull<clang::ImplicitCastExpr>(user));
    if (const auto* call = dyn_cast_or_null<clang::CallExpr>(user)) {
      const bool gets = callee_name(*call) == "get" && call->getNumArgs() == 2 &&
                        unit_.is_from_prelude(*call->getDirectCallee());
      return {call, gets ? call->getArg(1) : nullptr};
    }
    const auto* element = dyn_cast_or_null<clang::ArraySubscriptExpr>(user);
    if (element == nullptr) return {};
    do {
      user = code_.user_of(*user);
    } while (llvm::isa_and_nonnull<clang::MemberExpr, clang::ExtVectorElementExpr>(user));
    const auto* load = dyn_cast_or_null<clang::ImplicitCastExpr>(user);
    const bool is_read = load != nullptr && load->getCastKind() == clang::CK_LValueToRValue;
    return {element, is_read ? element->getIdx() : nullptr};
  }

  const Unit& unit_;
  const clang::SourceManager& sources_;
  const clang::FunctionDecl& entry_;
  Code code_;
  Ranges ranges_;
  Proofs proofs_;
  std::string text_;

  const clang::VarDecl* position_ = nullptr;
  std::vector<std::size_t> tables_;
  std::vector<Range> blanks_;
  std::vector<Range> declarations_;
  std::string inserted_;
};

}  // namespace

std::optional<RowTables> find_row_tables(const Unit& unit, const Functions& functions,
                                         const Module& module) {
  const auto is_table = [](const Parameter& parameter) {
    // A half cannot be passed by value.
    if (parameter.type.name == "half") return false;
    return parameter.kind == Parameter::Kind::global ||
           (parameter.kind == Parameter::Kind::view && parameter.view_rank == 1);
  };
  const auto is_point = [](const Parameter& parameter) {
    return parameter.type.name == "IndexPoint";
  };
  if (module.effects.side_effects || module.effects.work_items ||
      std::ranges::none_of(module.parameters, is_point) ||
      std::ranges::none_of(module.parameters, is_table)) {
    return std::nullopt;
  }
  Finder finder(unit, functions);
  for (const ParmVarDecl* parameter : functions.back()->parameters()) {
    if (is_table(module.parameters[parameter->getFunctionScopeIndex()]))
      finder.consider(*parameter);
  }
  return finder.result();
}

}  // namespace ossicle::rewriter
