#include "rewriter/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace ossicle::rewriter {
namespace {

using Bits = std::uint64_t;
using Operands = const Amount*;
template <class Result>
using Table = std::map<std::string_view, Result (*)(Operands)>;

Bits bits_of(Amount whole) {
  return whole < 0 ? static_cast<Bits>(static_cast<std::int64_t>(whole)) : static_cast<Bits>(whole);
}

int width_of(Number integer) { return 8 << (static_cast<int>(integer) - 1) / 2; }

Amount wrapped(Bits bits, Number integer) {
  const int spare = 64 - width_of(integer);
  return is_signed_integer(integer)
             ? static_cast<Amount>(static_cast<std::int64_t>(bits << spare) >> spare)
             : static_cast<Amount>(bits << spare >> spare);
}

// The tables are never destroyed, so that globals can construct skeletons after `main`.
const Table<bool>& tests() {
  static const auto* const table =
      new Table<bool>{{"<", [](Operands x) { return x[0] < x[1]; }},
                      {"<=", [](Operands x) { return x[0] <= x[1]; }},
                      {"==", [](Operands x) { return x[0] == x[1]; }},
                      {"!=", [](Operands x) { return x[0] != x[1]; }},
                      {"&&", [](Operands x) { return x[0] != 0 && x[1] != 0; }},
                      {"||", [](Operands x) { return x[0] != 0 || x[1] != 0; }},
                      {"unary !", [](Operands x) { return x[0] == 0; }},
                      {"isnan", [](Operands x) { return std::isnan(x[0]); }}};
  return *table;
}

const Table<Bits>& wrapping_operations() {
  static const auto* const table =
      new Table<Bits>{{"+", [](Operands x) { return bits_of(x[0]) + bits_of(x[1]); }},
                      {"-", [](Operands x) { return bits_of(x[0]) - bits_of(x[1]); }},
                      {"*", [](Operands x) { return bits_of(x[0]) * bits_of(x[1]); }},
                      {"&", [](Operands x) { return bits_of(x[0]) & bits_of(x[1]); }},
                      {"|", [](Operands x) { return bits_of(x[0]) | bits_of(x[1]); }},
                      {"^", [](Operands x) { return bits_of(x[0]) ^ bits_of(x[1]); }},
                      {"unary -", [](Operands x) { return Bits{0} - bits_of(x[0]); }},
                      {"unary ~", [](Operands x) { return ~bits_of(x[0]); }}};
  return *table;
}

const Table<Amount>& real_operations() {
  static const auto* const table =
      new Table<Amount>{{"+", [](Operands x) { return x[0] + x[1]; }},
                        {"-", [](Operands x) { return x[0] - x[1]; }},
                        {"*", [](Operands x) { return x[0] * x[1]; }},
                        {"/", [](Operands x) { return x[0] / x[1]; }},
                        {"%", [](Operands x) { return std::fmod(x[0], x[1]); }},
                        {"unary +", [](Operands x) { return x[0]; }},
                        {"unary -", [](Operands x) { return -x[0]; }},
                        {"convert", [](Operands x) { return x[0]; }},
                        {"abs", [](Operands x) { return std::abs(x[0]); }},
                        {"abs_diff", [](Operands x) { return std::abs(x[0] - x[1]); }},
                        {"add_sat", [](Operands x) { return x[0] + x[1]; }},
                        {"ceil", [](Operands x) { return std::ceil(x[0]); }},
                        {"clamp", [](Operands x) { return std::min(std::max(x[0], x[1]), x[2]); }},
                        {"cos", [](Operands x) { return std::cos(x[0]); }},
                        {"exp", [](Operands x) { return std::exp(x[0]); }},
                        {"exp2", [](Operands x) { return std::exp2(x[0]); }},
                        {"fabs", [](Operands x) { return std::abs(x[0]); }},
                        {"floor", [](Operands x) { return std::floor(x[0]); }},
                        {"fma", [](Operands x) { return x[0] * x[1] + x[2]; }},
                        {"fmax", [](Operands x) { return std::max(x[0], x[1]); }},
                        {"fmin", [](Operands x) { return std::min(x[0], x[1]); }},
                        {"fmod", [](Operands x) { return std::fmod(x[0], x[1]); }},
                        {"hadd", [](Operands x) { return std::floor((x[0] + x[1]) / 2); }},
                        {"hypot", [](Operands x) { return std::hypot(x[0], x[1]); }},
                        {"log", [](Operands x) { return std::log(x[0]); }},
                        {"log10", [](Operands x) { return std::log10(x[0]); }},
                        {"log1p", [](Operands x) { return std::log1p(x[0]); }},
                        {"log2", [](Operands x) { return std::log2(x[0]); }},
                        {"mad", [](Operands x) { return x[0] * x[1] + x[2]; }},
                        {"max", [](Operands x) { return std::max(x[0], x[1]); }},
                        {"min", [](Operands x) { return std::min(x[0], x[1]); }},
                        {"mix", [](Operands x) { return x[0] + (x[1] - x[0]) * x[2]; }},
                        {"pow", [](Operands x) { return std::pow(x[0], x[1]); }},
                        {"pown", [](Operands x) { return std::pow(x[0], x[1]); }},
                        {"rhadd", [](Operands x) { return std::ceil((x[0] + x[1]) / 2); }},
                        {"sin", [](Operands x) { return std::sin(x[0]); }},
                        {"sqrt", [](Operands x) { return std::sqrt(x[0]); }},
                        {"sub_sat", [](Operands x) { return x[0] - x[1]; }}};
  return *table;
}

/// An integer result, unless it is undefined.
std::optional<Amount> on_integers(const Operation& operation, Operands x) {
  const std::string& name = operation.name;
  const Number type = operation.type;
  if (const auto found = wrapping_operations().find(name); found != wrapping_operations().end())
    return wrapped(found->second(x), type);
  if (name == "<<" || name == ">>") {
    const int count = static_cast<int>(bits_of(x[1]) % width_of(type));
    return name == "<<" ? wrapped(bits_of(x[0]) << count, type)
                        : std::floor(std::ldexp(x[0], -count));
  }
  if (name == "wrap") return wrapped(bits_of(x[0]), type);

  // A quotient of 64 bits could round up to the next integer.
  const Amount exact = name == "/" ? (x[0] - std::fmod(x[0], x[1])) / x[1]
                                   : std::trunc(real_operations().at(name)(x));
  const Amount above = std::ldexp(Amount{1}, width_of(type) - (is_signed_integer(type) ? 1 : 0));
  const Amount held = std::clamp(exact, is_signed_integer(type) ? -above : 0, above - 1);
  return held == exact || name.ends_with("_sat") ? std::optional(held) : std::nullopt;
}

}  // namespace

bool is_computable(const std::string& function) {
  return tests().contains(function) || real_operations().contains(function);
}

std::optional<Amount> compute(const Operation& operation, std::span<const Amount> operands) {
  if constexpr (std::numeric_limits<Amount>::digits < 64) return std::nullopt;
  const Operands x = operands.data();
  if (operation.name == "constant") {
    return std::isnan(operation.constant) ? std::nullopt : std::optional(operation.constant);
  }
  if (const auto test = tests().find(operation.name); test != tests().end())
    return !test->second(x) ? 0 : operation.in_lanes ? -1 : 1;
  if (operation.type == Number::boolean) return x[0] != 0 ? 1 : 0;
  if (!is_floating(operation.type)) return on_integers(operation, x);
  const Amount result = real_operations().at(operation.name)(x);
  return std::isnan(result) ? std::nullopt : std::optional(result);
}

}  // namespace ossicle::rewriter
