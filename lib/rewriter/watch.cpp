#include "rewriter/watch.hpp"

#include <clang/Lex/MacroArgs.h>

#include "support/limits.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

namespace tok = clang::tok;

/// Inlined, so that it is the caller's frame.
[[gnu::always_inline]] inline std::uintptr_t stack_position() {
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

std::size_t cost_of(const clang::Token& token) {
  return token.isAnnotation() ? 1 : 1 + token.getLength() / limits::token_bytes;
}

/// Of the tokens up to an `eof`.
std::size_t cost_from(const clang::Token* token) {
  std::size_t cost = 0;
  for (; token->isNot(tok::eof); ++token) cost += cost_of(*token);
  return cost;
}

/// The same for `#`, where Clang moves the rest of a literal for each character that it escapes.
std::size_t quoting_cost_from(const clang::Token* token) {
  std::size_t cost = 0;
  for (; token->isNot(tok::eof); ++token) cost += cost_of(*token) * (1 + cost_of(*token) / 8);
  return cost;
}

/// Clang hands out its own tokens as const.
void make_last(const clang::Token& token) { const_cast<clang::Token&>(token).setKind(tok::eof); }

/// How often a macro's body uses one parameter: with its macros expanded, and beside # or ##.
struct Uses {
  std::size_t expanded = 0, plain = 0;
};

}  // namespace

Watch::Watch(clang::Preprocessor& preprocessor)
    : preprocessor_(preprocessor), stack_start_(stack_position()) {
  preprocessor.setPreprocessToken(true);
}

void Watch::enter(clang::FileID file) {
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  bytes_ += std::max(sources.getBufferData(file).size(), limits::least_file_bytes);
  if (bytes_ > limits::source_bytes) stop(sources.getIncludeLoc(file), limits::too_large);
}

// One expansion can multiply its arguments without reading a token, so it is paid for beforehand.
void Watch::expand(const clang::Token& name, const clang::MacroInfo& macro,
                   const clang::MacroArgs* arguments) {
  const llvm::ArrayRef<clang::Token> body = macro.tokens();
  llvm::SmallVector<Uses> uses(arguments != nullptr ? macro.getNumParams() : 0);
  std::size_t pastes = 0, most_pastes = 0;
  for (std::size_t k = 0; k < body.size(); ++k) {
    if (body[k].is(tok::hashhash)) continue;
    pastes = k > 0 && body[k - 1].is(tok::hashhash) ? pastes + 1 : 0;
    most_pastes = std::max(most_pastes, pastes);
    const clang::IdentifierInfo* word = body[k].getIdentifierInfo();
    const int parameter = word != nullptr && !uses.empty() ? macro.getParameterNum(word) : -1;
    if (parameter < 0) continue;
    const bool is_plain = (k > 0 && body[k - 1].isOneOf(tok::hash, tok::hashhash)) ||
                          (k + 1 < body.size() && body[k + 1].is(tok::hashhash));
    ++(is_plain ? uses[parameter].plain : uses[parameter].expanded);
  }

  auto* given = const_cast<clang::MacroArgs*>(arguments);
  std::size_t cost = 1 + body.size();
  llvm::SmallVector<const clang::Token*> firsts;
  for (unsigned k = 0; k < uses.size(); ++k) {
    const clang::Token* first = firsts.emplace_back(given->getUnexpArgument(k));
    cost += uses[k].plain * quoting_cost_from(first);
    // Expanding an argument here changes the order of __COUNTER__, so a few uses go by its own
    // size.
    if (uses[k].expanded > 4 && !stopped_ && given->ArgNeedsPreexpansion(first, preprocessor_))
      first = firsts.emplace_back(given->getPreExpArgument(k, preprocessor_).data());
    cost += uses[k].expanded * cost_from(first);
  }
  // Each ## copies all that was pasted before it.
  spend(cost * (1 + most_pastes / limits::token_bytes), name.getLocation());
  if (!stopped_) return;
  for (const clang::Token* first : firsts) make_last(*first);
  // Macros that expand to nothing make no token that could end them.
  if (clang::IdentifierInfo* word = name.getIdentifierInfo()) word->setHasMacroDefinition(false);
}

bool Watch::read(const clang::Token& token) {
  const bool for_parser =
      std::exchange(parsed_tokens_, preprocessor_.getTokenCount()) != preprocessor_.getTokenCount();
  spend(cost_of(token), token.getLocation());
  if (stack_start_ > stack_position() + limits::stack_bytes)
    stop(token.getLocation(), "this is nested too deeply. Split it into statements or functions");
  if (for_parser) follow(token);
  // Clang skips the rest of a directive by waiting for its end.
  if (stopped_ && token.isNot(tok::eod)) make_last(token);
  return for_parser;
}

void Watch::follow(const clang::Token& token) {
  const tok::TokenKind previous = std::exchange(previous_, token.getKind());
  if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
    Level& outer = levels_.back();
    const bool is_brace = token.is(tok::l_brace);
    const bool is_list = is_brace && (outer.is_list || outer.has_enum || previous == tok::equal);
    outer.has_enum = false;
    // Only an index can follow another without an operator between them.
    outer.chain += token.is(tok::l_square) ? 1 : 0;
    levels_.push_back({outer.chain, outer.chain, outer.chain, is_list});
  } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && levels_.size() > 1) {
    levels_.pop_back();
  }

  Level& level = levels_.back();
  if (token.isOneOf(tok::semi, tok::r_brace) || (token.is(tok::comma) && level.is_list)) {
    level.ended = std::exchange(level.chain, level.outside);
  } else if (token.is(tok::kw_else)) {
    level.chain = level.ended + 1;
  } else if (token.is(tok::kw_enum)) {
    level.has_enum = true;
  } else if (tok::getPunctuatorSpelling(token.getKind()) != nullptr &&
             !token.isOneOf(tok::l_paren, tok::r_paren, tok::l_square, tok::r_square,
                            tok::l_brace)) {
    ++level.chain;
  }
  if (level.chain <= limits::chained_operators) return;
  stop(token.getLocation(), text("this statement chains more than the limit of ",
                                 limits::chained_operators, " operators. Split it, or use a loop"));
}

void Watch::declare(const clang::Decl& declaration) {
  if (++declarations_ <= limits::declarations) return;
  stop(declaration.getLocation(), text("the source has more than the limit of ",
                                       limits::declarations, " declarations at file scope"));
}

void Watch::define(const clang::RecordDecl& record) {
  Extent extent;
  for (const clang::FieldDecl* field : record.fields()) {
    const Extent inner =
        records_.lookup(field->getType()->getBaseElementTypeUnsafe()->getAsRecordDecl());
    extent = {std::max(extent.depth, inner.depth + 1), extent.members + inner.members + 1};
  }
  records_[&record] = extent;
  if (extent.depth <= limits::depth && extent.members <= limits::members) return;
  stop(record.getLocation(),
       text("this struct passes the limit of ", limits::depth, " levels or ", limits::members,
            " members, with those of the structs in it. Use arrays"));
}

void Watch::spend(std::size_t tokens, clang::SourceLocation location) {
  tokens_ += tokens;
  if (tokens_ <= limits::tokens || stopped_) return;
  stop(location, text("with its macros expanded, the source passes the limit of ", limits::tokens,
                      " tokens. Use loops, and pass large tables as containers"));
}

void Watch::stop(clang::SourceLocation location, const std::string& message) {
  if (std::exchange(stopped_, true)) return;
  // A fatal error also silences those that the early end brings.
  clang::DiagnosticsEngine& engine = preprocessor_.getDiagnostics();
  engine.Report(location, engine.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0")) << message;
}

}  // namespace ossicle::rewriter
