#include "rewriter/intervals.hpp"

namespace ossicle::rewriter {
namespace {

// Nothing beyond this is tracked, so no operation on two tracked values overflows.
constexpr std::int64_t largest = (std::int64_t{1} << 31) - 1;

bool is_small(const Possible& value) {
  return value && value->low >= -largest && value->high <= largest;
}

Interval decided(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

Possible compare(clang::BinaryOperatorKind operation, const Interval& a, const Interval& b) {
  const bool apart = a.high < b.low || b.high < a.low;
  const bool same = a.is_exact() && a == b;
  switch (operation) {
    case clang::BO_LT:
      return decided(a.high < b.low, a.low >= b.high);
    case clang::BO_LE:
      return decided(a.high <= b.low, a.low > b.high);
    case clang::BO_GT:
      return compare(clang::BO_LT, b, a);
    case clang::BO_GE:
      return compare(clang::BO_LE, b, a);
    default:
      return operation == clang::BO_EQ ? decided(same, apart) : decided(apart, same);
  }
}

/// For an operation that is monotonic in each operand.
template <class Operation>
Possible at_corners(const Interval& a, const Interval& b, const Operation& operation) {
  const auto [low, high] = std::minmax({operation(a.low, b.low), operation(a.low, b.high),
                                        operation(a.high, b.low), operation(a.high, b.high)});
  return Interval{low, high};
}

Possible exact_result(clang::BinaryOperatorKind operation, std::int64_t a, std::int64_t b) {
  const bool can_shift = b >= 0 && b < 31;
  if (operation == clang::BO_Rem && b != 0) return exactly(a % b);
  if (operation == clang::BO_And) return exactly(a & b);
  if (operation == clang::BO_Or) return exactly(a | b);
  if (operation == clang::BO_Xor) return exactly(a ^ b);
  if (operation == clang::BO_Shl && can_shift) return exactly(a << b);
  if (operation == clang::BO_Shr && can_shift) return exactly(a >> b);
  return std::nullopt;
}

}  // namespace

Possible either(const Possible& a, const Possible& b) {
  if (!a || !b) return std::nullopt;
  return Interval{std::min(a->low, b->low), std::max(a->high, b->high)};
}

Interval truth(const Possible& value) {
  return decided(value && (value->low > 0 || value->high < 0), value == exactly(0));
}

Possible combine(clang::BinaryOperatorKind operation, const Possible& a, const Possible& b) {
  if (clang::BinaryOperator::isComparisonOp(operation)) {
    return a && b ? compare(operation, *a, *b) : Interval{0, 1};
  }
  if (!a || !b || !is_small(a) || !is_small(b)) return std::nullopt;
  if (operation == clang::BO_Add) return at_corners(*a, *b, std::plus<std::int64_t>());
  if (operation == clang::BO_Sub) return at_corners(*a, *b, std::minus<std::int64_t>());
  if (operation == clang::BO_Mul) return at_corners(*a, *b, std::multiplies<std::int64_t>());
  if (operation == clang::BO_Div && truth(b).low == 1) {
    return at_corners(*a, *b, std::divides<std::int64_t>());
  }
  return a->is_exact() && b->is_exact() ? exact_result(operation, a->low, b->low) : std::nullopt;
}

Possible call_built_in(const clang::ASTContext& ast, const clang::FunctionDecl& function,
                       const std::vector<Possible>& arguments) {
  const llvm::StringRef name = function.getName();
  const clang::QualType type = function.getReturnType();
  if (!type->isIntegerType()) return std::nullopt;
  // These functions can bring an unknown value within bounds, one side at a time.
  const bool is_signed = type->isSignedIntegerType();
  const auto most = static_cast<std::int64_t>(
      ~std::uint64_t{0} >> std::max<std::uint64_t>(64 - ast.getTypeSize(type) + is_signed, 1));
  const auto argument = [&](std::size_t k) {
    return arguments[k].value_or(Interval{is_signed ? -most - 1 : 0, most});
  };
  const auto least = [](Interval a, Interval b) {
    return Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
  };
  const auto greatest = [](Interval a, Interval b) {
    return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
  };
  // An unknown ulong may be more than any interval holds.
  const bool is_capped = name == "min"     ? arguments[0] || arguments[1]
                         : name == "clamp" ? arguments[2].has_value()
                                           : false;
  if (!is_signed && ast.getTypeSize(type) == 64 && !is_capped) return std::nullopt;
  if (name == "min") return least(argument(0), argument(1));
  if (name == "max") return greatest(argument(0), argument(1));
  if (name == "clamp") return least(greatest(argument(0), argument(1)), argument(2));
  if (name != "abs" || !is_small(arguments[0])) return std::nullopt;
  const Interval a = argument(0);
  return Interval{std::max({a.low, -a.high, std::int64_t{0}}), std::max(-a.low, a.high)};
}

Possible as_type(const clang::ASTContext& ast, const Possible& value, clang::QualType type) {
  if (type->isBooleanType()) return truth(value);
  if (!value || !type->isIntegerType()) return std::nullopt;
  const bool is_signed = type->isSignedIntegerOrEnumerationType();
  const std::uint64_t bits = ast.getTypeSize(type);
  if (bits >= 64) return is_signed || value->low >= 0 ? value : std::nullopt;
  const std::int64_t count = std::int64_t{1} << bits;
  const std::int64_t low = is_signed ? -count / 2 : 0;
  if (value->low >= low && value->high < low + count) return value;
  if (!value->is_exact()) return std::nullopt;
  const std::int64_t wrapped = value->low & (count - 1);
  return exactly(wrapped < low + count ? wrapped : wrapped - count);
}

}  // namespace ossicle::rewriter
