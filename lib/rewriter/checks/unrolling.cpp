#include <ranges>

#include "rewriter/checks/checks.hpp"

namespace ossicle::rewriter {
namespace {

constexpr std::uint64_t most_unrolled_rounds = 32;
// In nodes of the syntax tree, with those of the functions that are called.
constexpr std::uint64_t most_unrolled_size = 2048;
constexpr std::uint64_t size_of_built_in = 16;

/// What a statement would be with its loops unrolled.
struct Unrolled {
  std::uint64_t size = 0;
  bool indexes_private_array = false;

  void add(const Unrolled& part) {
    size = std::min(size + part.size, most_unrolled_size + 1);
    indexes_private_array |= part.indexes_private_array;
  }
};

Unrolled own_share(const Workshop& shop, const clang::Stmt& node) {
  const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(&node);
  if (element == nullptr) return {llvm::isa<clang::CallExpr>(node) ? size_of_built_in : 1};
  const Possible index = shop.ranges.of(*element->getIdx());
  return {1, space_of(element->getType()) == "private" && !(index && index->is_exact())};
}

/// Nothing unless they are the same at every call, and few.
std::optional<std::uint64_t> few_rounds(const Workshop& shop, const clang::Stmt& loop) {
  const Count* count = shop.ranges.count_of(loop);
  if (count == nullptr || !count->values || !count->is_constant) return std::nullopt;
  const std::uint64_t steps =
      (static_cast<std::uint64_t>(count->values->high) - count->values->low) /
      std::abs(count->stride);
  return steps < most_unrolled_rounds ? std::optional(steps + 1) : std::nullopt;
}

}  // namespace

void unroll_short_loops(const Workshop& shop) {
  llvm::DenseMap<const clang::Stmt*, Unrolled> known;
  for (const Body& body : std::views::reverse(shop.code.bodies())) {
    for (const clang::Stmt* node : std::views::reverse(body.nodes)) {
      Unrolled whole = known.lookup(node);
      whole.add(own_share(shop, *node));
      const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
      if (const Body* callee = call != nullptr ? shop.code.callee_of(*call) : nullptr)
        whole.add(known.lookup(callee->function->getBody()));

      const clang::Stmt* parent = shop.code.parent(*node);
      if (llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(node)) {
        whole.size *= few_rounds(shop, *node).value_or(most_unrolled_size);
        // A loop with a hint of its own keeps that.
        if (whole.size <= most_unrolled_size && whole.indexes_private_array && !body.is_own &&
            !llvm::isa<clang::AttributedStmt>(parent) && !shop.stretches.is_collective(*node)) {
          shop.editor[node->getBeginLoc()].before = "\n#pragma unroll\n";
        }
      }
      known[node] = whole;
      if (parent != nullptr) known[parent].add(whole);
    }
  }
}

}  // namespace ossicle::rewriter
