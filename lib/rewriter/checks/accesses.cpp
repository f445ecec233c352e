#include "rewriter/checks/checks.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

using clang::ArraySubscriptExpr;
using clang::CallExpr;
using clang::Expr;
using clang::QualType;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

enum class Use : std::uint8_t { address, read, write };

/// An access to `span` elements that begins `index * step` elements after a pointer.
struct Access {
  const Expr& node;
  const Expr& pointer;
  const Expr* index = nullptr;
  bool writes = false;
  std::uint64_t step = 1;
  std::uint64_t span = 1;

  QualType element() const { return pointer.getType()->getPointeeType(); }
};

/// An array of at most one element that ends a struct stands for whatever follows the struct.
bool is_open_ended(const Code& code, const Expr& array) {
  const auto* member = dyn_cast<clang::MemberExpr>(array.IgnoreParens());
  const std::uint64_t length = code.length_of(array);
  if (member == nullptr || length > 1) return length == 0;
  const auto* field = llvm::cast<clang::FieldDecl>(member->getMemberDecl());
  const auto fields = field->getParent()->fields();
  return field->getFieldIndex() + 1 == std::distance(fields.begin(), fields.end());
}

/// What is done with an lvalue, or with the part of it that the expression around it picks.
Use use_of(const Code& code, const Expr& lvalue) {
  const Stmt* user = code.user_of(lvalue);
  const auto* expression = dyn_cast_or_null<Expr>(user);
  if (expression == nullptr) return Use::read;
  if (decayed_array(*expression) != nullptr) {
    const auto* element = dyn_cast_or_null<ArraySubscriptExpr>(code.user_of(*expression));
    return element != nullptr && !is_open_ended(code, lvalue) ? use_of(code, *element)
                                                              : Use::address;
  }
  if (addressed_by(*expression) != nullptr) return Use::address;
  if (llvm::isa<clang::MemberExpr, clang::ExtVectorElementExpr, ArraySubscriptExpr>(expression))
    return use_of(code, *expression);
  return assigned_by(*expression) != nullptr ? Use::write : Use::read;
}

/// A pointer to its elements would claim more alignment than they have.
bool is_packed(const Expr& lvalue) {
  const auto* member = dyn_cast<clang::MemberExpr>(lvalue.IgnoreParens());
  if (member == nullptr) return false;
  const auto* field = llvm::cast<clang::FieldDecl>(member->getMemberDecl());
  return field->hasAttr<clang::PackedAttr>() || field->getParent()->hasAttr<clang::PackedAttr>() ||
         is_packed(*member->getBase());
}

/// Whether the user's code makes or changes a view, whose sizes then prove nothing.
bool forges_views(const Code& code) {
  const auto forges = [&](const Stmt* node) {
    const auto* expression = dyn_cast<Expr>(node);
    const auto* member = dyn_cast<clang::MemberExpr>(node);
    if (llvm::isa<clang::InitListExpr>(node))
      return as_view(code.unit(), expression->getType()) != nullptr;
    if (member == nullptr || use_of(code, *member) == Use::read) return false;
    const QualType whole = member->getBase()->getType();
    return as_view(code.unit(), member->isArrow() ? whole->getPointeeType() : whole) != nullptr;
  };
  return llvm::any_of(code.bodies(), [&](const Body& body) {
    return !body.is_own && llvm::any_of(body.nodes, forges);
  });
}

class Checker {
 public:
  explicit Checker(const Workshop& shop)
      : shop_(shop),
        code_(shop.code),
        editor_(shop.editor),
        rooms_(shop.code, shop.ranges),
        origins_(shop.code, shop.editor, shop.channel) {}

  void check(const Expr& node) {
    if (const auto* call = dyn_cast<CallExpr>(&node)) return check_built_in(*call);
    const auto* element = dyn_cast<ArraySubscriptExpr>(&node);
    const Expr* pointer = pointer_of(node);
    if (pointer == nullptr && element == nullptr) return;
    const Use use = use_of(code_, node);
    if (use == Use::address) return;
    if (pointer == nullptr) {
      const auto* lanes = element->getBase()->getType()->castAs<clang::VectorType>();
      return check_index(*element, lanes->getNumElements());
    }
    const Access access{node, *pointer, element ? element->getIdx() : nullptr, use == Use::write};
    const Expr* array = element != nullptr ? decayed_array(*pointer) : nullptr;
    if (array == nullptr || is_open_ended(code_, *array)) {
      if (!is_proved(access) && !is_checked_ahead(access))
        redirect(access, origins_.extent_of(*pointer), rooms_.of(*pointer).at_start);
    } else if (!access.writes || space_of(access.element()) == "private" || is_packed(*array)) {
      check_index(*element, code_.length_of(*array));
    } else if (!shop_.ranges.is_below(*access.index, code_.length_of(*array))) {
      const std::string bytes = text(" = {0, ", code_.size_of(array->getType()), '}');
      redirect(access, editor_.variable(code_.body_of(node), "osc_check_extent", bytes.c_str()),
               true);
    }
  }

  void finish() { origins_.finish(); }

 private:
  /// A bad index gives way to 0, where nobody else can see the result.
  void check_index(const ArraySubscriptExpr& element, std::uint64_t count) {
    const Expr& index = *element.getIdx();
    if (shop_.ranges.is_below(index, count)) return;
    editor_.surround(element, index, index, "osc_check_place((",
                     text("), ", count, ", ", shop_.channel.site(element, element.getBase()), ')'));
  }

  bool is_proved(const Access& access) const {
    const std::uint64_t size = code_.size_of(access.element());
    if (size == 0) return true;
    const std::uint64_t room = rooms_.of(access.pointer).bytes / size;
    if (room < access.span) return false;
    return access.index == nullptr ||
           shop_.ranges.is_below(*access.index, (room - access.span) / access.step + 1);
  }

  bool is_checked_ahead(const Access& access) {
    const auto run =
        access.index != nullptr && holder_of(*access.pointer.IgnoreParenImpCasts()) != nullptr
            ? shop_.stretches.run_of(*access.index, access.pointer)
            : std::nullopt;
    if (!run) return false;
    if (rooms_.of(access.pointer).at_start) {
      shop_.stretches.require(
          *run, text("osc_check_indices(", run->code, ", ", origins_.extent_of(access.pointer),
                     ".bytes / ", code_.size_of(access.element()), ", 0, ",
                     shop_.channel.site(access.node, &access.pointer), ')'));
      return true;
    }
    shop_.stretches.require(
        *run, text("osc_check_elements(", run->code, ", (size_t)",
                   plain_text(editor_, *access.pointer.IgnoreParenImpCasts()), ", ",
                   code_.size_of(access.element()), ", ", origins_.extent_of(access.pointer),
                   ", osc_checks->in_", space_of(access.element()), ", ",
                   shop_.channel.site(access.node, &access.pointer), ')'));
    return true;
  }

  /// The text before and after a pointer and an index, which gives the pointer to use in their
  /// place: their sum, or else spare memory.
  std::pair<std::string, std::string> checked_pointer(const Access& access,
                                                      const std::string& extent, bool at_start,
                                                      bool index_first = false) {
    const QualType element = access.element();
    const std::uint64_t size = code_.size_of(element);
    const std::string spare =
        shop_.channel.spare(code_.body_of(access.node), element, size * access.span, access.writes);
    return {text('(', editor_.cast_to_pointer(element), "osc_check_", index_first ? "into_" : "",
                 space_of(element), '('),
            text(", (osc_check_access){", size, ", ", access.step, ", ", access.span, ", ",
                 at_start ? 1 : 0, ", ", access.writes ? 1 : 0, "}, &", extent, ", ", spare, ", ",
                 site_of(access, at_start), "))")};
  }

  std::string site_of(const Access& access, bool at_start) {
    // In the prelude, the hints of the user's call are about another index.
    if (code_.body_of(access.node).is_own) return "0x3FFFFF & " + shop_.channel.site(access.node);
    const bool is_plain = at_start && access.span == 1;
    const std::uint32_t hints = is_plain ? shop_.proofs.hints_for(access.pointer, access.index,
                                                                  code_.size_of(access.element()))
                                         : 0;
    return shop_.channel.site(access.node, &access.pointer, hints);
  }

  /// A read that is skipped if it is bad. Unlike one from either of two places, a CPU's compiler
  /// can join it with its neighbours'. Returns the function's name, if there can be one.
  std::string define_read(const Access& access) {
    const auto* load = dyn_cast_or_null<clang::ImplicitCastExpr>(code_.user_of(access.node));
    const QualType element = access.element();
    if (load == nullptr || load->getCastKind() != clang::CK_LValueToRValue ||
        !llvm::isa<ArraySubscriptExpr, clang::UnaryOperator>(access.node) ||
        element.isVolatileQualified() || element->isBooleanType() ||
        !(element->isArithmeticType() || element->isVectorType()) ||
        code_.ast().getTypeAlign(element) != code_.ast().getTypeAlign(element.getCanonicalType())) {
      return "";
    }
    const std::string type = describe(code_.unit(), element, {}).name;
    const std::string space = space_of(element);
    std::string name = text(prefix_mark, "osc_check_read_", space, '_', type);
    editor_.define(
        text("__attribute__((always_inline)) ", type, ' ', name, '(', space, " const ", type,
             "* from, long index, bool at_start, const osc_check_extent* extent, uint site, "
             "osc_check_state* checks) {\n  const osc_check_access access = {sizeof(*from), 1, 1, "
             "at_start};\n  ",
             "return osc_check_fits((size_t)from, index, access, *extent, checks->in_", space,
             ", site, checks) ? from[index] : (", type, ")0;\n}"));
    return name;
  }

  void redirect(const Access& access, const std::string& extent, bool at_start) {
    const auto* element = dyn_cast<ArraySubscriptExpr>(&access.node);
    const bool index_first = element != nullptr && element->getLHS() == access.index;
    const std::string read = index_first ? "" : define_read(access);
    auto [open, close] = read.empty()
                             ? checked_pointer(access, extent, at_start, index_first)
                             : std::pair(read + '(', text(", ", at_start ? 1 : 0, ", &", extent,
                                                          ", ", site_of(access, at_start), ')'));
    if (element != nullptr) {
      editor_[editor_.token_after(*element->getLHS()).location].replacement = ", (";
      editor_[element->getRBracketLoc()].replacement = ")";
      editor_.surround(access.node, read.empty() ? "(*" + open : open,
                       read.empty() ? close + ')' : close);
      return;
    }
    if (!read.empty()) editor_[access.node.getExprLoc()].replacement = "";
    editor_.surround(access.node, access.pointer, access.pointer, open, ", 0" + close);
  }

  void check_built_in(const CallExpr& call) {
    const llvm::StringRef name = callee_name(call);
    const auto begins = [&](const char* beginning) { return name.find(beginning) == 0; };
    if (code_.callee_of(call) || name.empty() || begins("_") || name == "printf" ||
        name == "prefetch" || name == "wait_group_events") {
      return;
    }
    if (begins("async_work_group")) return check_copy(call);
    for (unsigned k = 0; k < call.getNumArgs(); ++k) {
      const Expr& pointer = *call.getArg(k);
      if (!pointer.getType()->isPointerType()) continue;
      Access access{call, pointer, nullptr,
                    !pointer.getType()->getPointeeType().isConstQualified()};
      if (begins("vload") || begins("vstore")) {
        access.index = call.getArg(k - 1);
        const llvm::StringRef digits =
            name.substr(name.find_first_of("12348")).take_while(llvm::isDigit);
        if (digits.getAsInteger(10, access.span)) access.span = 1;
        access.step = access.span == 3 && name.contains("a_half") ? 4 : access.span;
      }
      if (is_proved(access)) continue;
      const auto [open, close] =
          checked_pointer(access, origins_.extent_of(pointer), rooms_.of(pointer).at_start,
                          access.index != nullptr);
      if (access.index != nullptr) {
        editor_.surround(call, *access.index, pointer, "0, " + open, close);
      } else {
        editor_.surround(call, pointer, pointer, open, ", 0" + close);
      }
    }
  }

  /// All work-items of the group get the same answer, and then all copy nothing.
  void check_copy(const CallExpr& call) {
    const Body& body = code_.body_of(call);
    const unsigned count = call.getNumArgs() - 1;
    std::vector<std::string> values;
    for (unsigned k = 0; k < count; ++k) {
      const QualType element = call.getArg(k)->getType()->getPointeeType();
      values.push_back(
          editor_.variable(body, k < 2 ? text(element.getQualifiers().getAsString(), ' ',
                                              describe(code_.unit(), element, {}).name, '*')
                                       : "size_t"));
    }
    std::string fits;
    for (unsigned k = 0; k < 2; ++k) {
      const Expr& pointer = *call.getArg(k);
      const std::string space = space_of(pointer.getType()->getPointeeType());
      fits +=
          text(k > 0 ? " && " : "", "osc_check_copy((size_t)", values[k], ", sizeof(*", values[k],
               "), ", values[2], ", ", count > 3 && space == "global" ? values[3] : "1", ", ",
               origins_.extent_of(pointer), ", osc_checks->in_", space, ", ",
               shop_.channel.site(call, &pointer), ')');
    }
    editor_[call.getBeginLoc()].replacement = "";
    editor_[editor_.token_after(*call.getCallee()).location].replacement =
        text('(', values[0], " =");
    for (unsigned k = 1; k < count; ++k)
      editor_[editor_.token_after(*call.getArg(k - 1)).location].replacement =
          text(", ", values[k], " =");
    values[2] = text(fits, " ? ", values[2], " : 0");
    editor_[editor_.token_after(*call.getArg(count - 1)).location].replacement =
        text(", ", callee_name(call).str(), '(', join(values, ", "), ',');
    editor_.surround(call, "", ")");
  }

  const Workshop& shop_;
  const Code& code_;
  Editor& editor_;
  Rooms rooms_;
  Origins origins_;
};

}  // namespace

void check_accesses(const Workshop& shop) {
  Checker checker(shop);
  const bool distrusts_views = forges_views(shop.code);
  for (const Body& body : shop.code.bodies()) {
    const llvm::StringRef name = body.function->getName();
    if (body.is_own && !(distrusts_views && (name == "get" || name == "set"))) continue;
    for (const Stmt* node : body.nodes) {
      if (const auto* expression = dyn_cast<Expr>(node)) checker.check(*expression);
    }
  }
  checker.finish();
}

}  // namespace ossicle::rewriter
