// Many valid functions are associative only on the values that they are meant for, such as
// residues, flags or probabilities, or only up to rounding. So one counterexample is not enough:
// there must be one in each set of values that a function could be meant for.

#include <cmath>

#include "rewriter/formula.hpp"
#include "rewriter/interpreter.hpp"
#include "rewriter/passes.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace ossicle::rewriter {
namespace {

/// Bounds the time that one function takes.
constexpr std::size_t most_terms = 2048;
constexpr std::size_t most_constants = 8;

using Domain = std::vector<Amount>;

struct Counterexample {
  Amount a, b, c;
  Amount left_first, right_first;
};

/// One number of an element, which a formula gives from the same number of the two operands.
class Trial {
 public:
  Trial(const Formula& formula, Number type) : formula_(formula), type_(type) {}

  std::optional<Counterexample> refute() const {
    // Like a struct's members, fields that are packed into a number may have invariants.
    if (formula_.uses_of_each_operand({">>", "&", "/", "%", "wrap", "floor", "fmod"}) > 1)
      return std::nullopt;
    if (type_ == Number::boolean) return search({0, 1});
    // Such as `abs(a - b)`. A mean also acts like `and` or `or` on flags, so those prove nothing.
    const auto tells_flags_apart = [&](Amount alike) {
      return formula_(0, 0) == alike && formula_(1, 1) == alike && formula_(0, 1) == 1 - alike &&
             formula_(1, 0) == 1 - alike;
    };
    if (tells_flags_apart(0) || tells_flags_apart(1)) return std::nullopt;

    std::vector<Domain> domains = plausible_domains();
    const Domain results = results_on(domains);
    if (results == Domain{0, 1}) return search(results);
    // A function that counts or picks shows nothing on values that it passes over.
    std::erase_if(domains, [&](const Domain& domain) { return passes_over(domain); });
    if (domains.empty()) return search_near_constants();
    // Few results suggest that they are the states that it is meant for.
    if (results.size() <= 3) domains.push_back(results);

    std::optional<Counterexample> found;
    for (const Domain& domain : domains) {
      found = search(domain);
      if (!found) break;
    }
    return found;
  }

 private:
  /// The last one is for the message.
  std::vector<Domain> plausible_domains() const {
    // Round fractions could lie on a threshold, where rounding decides the side.
    std::vector<Domain> domains = is_floating(type_)
                                      ? std::vector<Domain>{{0.137, 0.421, 0.863}, {1, 2, 3}}
                                      : std::vector<Domain>{{0, 1, 2}, {5, 23, 60}, {1, 2, 3}};
    if (formula_.takes_magnitude() && (is_floating(type_) || is_signed_integer(type_))) {
      for (Domain& domain : domains) domain[1] = -domain[1];
    }
    return domains;
  }

  Domain results_on(const std::vector<Domain>& domains) const {
    std::set<Amount> results;
    for (const Domain& domain : domains) {
      for (std::size_t k = 0; k < 9; ++k) {
        if (const auto result = formula_(domain[k / 3], domain[k % 3])) results.insert(*result);
      }
    }
    return {results.begin(), results.end()};
  }

  bool passes_over(const Domain& domain) const {
    return std::ranges::all_of(domain, [&](Amount a) {
      return std::ranges::all_of(domain, [&](Amount b) { return formula_(a, b) == a; });
    });
  }

  std::optional<Counterexample> search_near_constants() const {
    const auto is_held = [&](Amount value) {
      return compute({"convert", type_}, {&value, 1}) == value;
    };
    std::vector<Amount> constants = formula_.constants();
    constants.resize(std::min(constants.size(), most_constants));
    for (const Amount constant : constants) {
      Domain domain{constant - 1, constant, constant + 1};
      std::erase_if(domain, std::not_fn(is_held));
      if (auto found = search(domain)) return found;
    }
    return std::nullopt;
  }

  std::optional<Counterexample> search(const Domain& domain) const {
    const std::size_t n = domain.size();
    for (std::size_t k = 0; k < n * n * n; ++k) {
      // It begins with three different values, which make the clearest message.
      const Amount a = domain[k / n / n], b = domain[(k / n + 1) % n], c = domain[(k + 2) % n];
      const std::optional<Amount> ab = formula_(a, b), bc = formula_(b, c);
      const std::optional<Amount> left = ab ? formula_(*ab, c) : ab,
                                  right = bc ? formula_(a, *bc) : bc;
      if (left && right && differ(*left, *right, domain.back())) return {{a, b, c, *left, *right}};
    }
    return std::nullopt;
  }

  /// By more than rounding and a function's imprecise constants explain.
  bool differ(Amount x, Amount y, Amount largest_operand) const {
    const Amount distance = std::abs(x - y);
    if (is_floating(type_)) {
      const Amount scale = std::max({std::abs(x), std::abs(y), Amount{1}});
      return distance > scale * (formula_.is_piecewise_polynomial() ? 1e-5 : 2e-2);
    }
    // Among the smallest integers no result could be further off than rounding takes it.
    return distance > (formula_.rounds() && largest_operand > 3 ? 2 : 0);
  }

  const Formula& formula_;
  Number type_;
};

struct Part {
  /// Such as `.corners[1].x`.
  std::string path;
  Number type;
};

void list_parts(const Type& type, const std::string& path, std::vector<Part>& parts) {
  for (std::size_t k = 0; k < type.count; ++k) {
    if (type.kind == Type::Kind::number) {
      parts.push_back({path, type.number});
    } else if (type.kind == Type::Kind::vector) {
      parts.push_back(
          {type.count <= 4 ? text(path, '.', "xyzw"[k]) : text(path, ".s", "0123456789abcdef"[k]),
           type.number});
    }
    for (const Member& member : type.members) {
      list_parts(
          member.type,
          type.kind == Type::Kind::array ? text(path, '[', k, ']') : text(path, '.', member.name),
          parts);
    }
  }
}

std::string in_words(const Counterexample& found, const std::string& function, const Part& part) {
  const auto number = [&](Amount value) {
    if (is_floating(part.type)) {
      const auto rounded = static_cast<float>(value);
      return number_text(Number::f32, &rounded);
    }
    return value < 0 ? text(static_cast<std::int64_t>(value))
                     : text(static_cast<std::uint64_t>(value));
  };
  const auto call = [&](const std::string& a, const std::string& b) {
    return text(function, '(', a, ", ", b, ')');
  };
  const std::string a = number(found.a), b = number(found.b), c = number(found.c);
  return text(part.path.empty() ? "" : text("in `", part.path, "`, "), call(call(a, b), c), " is ",
              number(found.left_first), ", but ", call(a, call(b, c)), " is ",
              number(found.right_first));
}

}  // namespace

std::string refute_associativity(const Unit& unit, const clang::FunctionDecl& entry) {
  const clang::QualType type = entry.getReturnType();
  if (entry.getNumParams() < 2 || entry.getParamDecl(0)->getType()->getCanonicalTypeUnqualified() !=
                                      type->getCanonicalTypeUnqualified()) {
    return "";
  }
  const std::optional<Runs> runs = run_on_symbols(unit, entry, false);
  if (!runs) return "";
  std::vector<Part> parts;
  list_parts(describe(unit, type, {}), "", parts);

  // Members have invariants between them, so only one that depends on no other can be refuted.
  std::size_t budget = most_terms;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const auto formula =
        Formula::of(runs->terms, runs->result[k], runs->first[k], runs->second[k], budget);
    const auto found = formula ? Trial(*formula, parts[k].type).refute() : std::nullopt;
    if (found) return in_words(*found, entry.getNameAsString(), parts[k]);
  }
  return "";
}

}  // namespace ossicle::rewriter
