#include "ready/sources.hpp"

#include <algorithm>

#include <ossicle/detail/registry.hpp>

#include "embedded/ready_rounding_cl.hpp"
#include "function/faults.hpp"
#include "ready/formulas.hpp"
#include "rewriter/complex.hpp"
#include "support/text.hpp"

namespace ossicle::detail::ready {

const Type& stored_as(Numeric type) {
  return registry::interned(
      number_type(type.number == Number::f16 ? Number::u16 : type.number, type.is_complex ? 2 : 1));
}

}  // namespace ossicle::detail::ready

namespace ossicle::skeletons {
namespace {

using detail::ready::stored_as;

constexpr Numeric half{Number::f16};

constexpr const char* half_from_double = R"(
  ushort double_to_half(double v) { ushort bits; vstore_half_rte(v, 0, (half*)&bits); return bits; }
)";

const std::string& name_of(Numeric type) { return stored_as(type).name; }

/// Out of range, C leaves it open. This wraps around where NumPy on x86 does.
std::string truncated(const std::string& variable, Number to) {
  const Type& type = stored_as({to});
  if (to == Number::u64) {
    return text('(', variable, " < 0 ? (ulong)convert_long_sat(", variable,
                ") : convert_ulong_sat(", variable, "))");
  }
  return text('(', type.name, ")convert_", to == Number::i64 || to == Number::u32 ? "long" : "int",
              "_sat(", variable, ')');
}

const char* text_of(const Formula& formula, Numeric type) {
  if (type.is_complex) return formula.complex;
  if (is_floating(type.number)) return formula.real;
  if (type.number == Number::boolean && formula.boolean != nullptr) return formula.boolean;
  return formula.natural != nullptr && !is_signed_integer(type.number) ? formula.natural
                                                                       : formula.integer;
}

/// Formulas see a complex number as a struct, and a half as a float.
std::string working_name(Numeric type) {
  return type.is_complex ? rewriter::complex_name(type.number) : name_of(widened(type));
}

std::string definitions_for(Numeric type, std::string_view body) {
  if (type.is_complex) return rewriter::complex_definitions(type.number);
  const Type& plain = stored_as(type);
  std::string all = text("#define T ", plain.name, '\n');
  if (!is_floating(type.number)) {
    return text(all, "#define U ", plain.size == 8 ? "ulong" : "uint", "\n#define BITS ",
                8 * plain.size, '\n');
  }
  if (type.number == Number::f64)
    return all + "#define K(x) x\n#define quotient(a, b) ((a) / (b))\n#define root sqrt\n";
  const bool rounds = body.find("quotient(") != body.npos || body.find("root(") != body.npos;
  return text(all, "#define K(x) x##f\n", rounds ? embedded::ready_rounding_cl : "");
}

/// For a long and an unsigned one, which no type holds both of: two ints that compare as they do.
std::string alike_in_order(std::span<const Slot> operands) {
  const bool first_is_signed = operands[0].used.number == Number::i64;
  const std::string a = converted("x0", operands[0].given, operands[0].used),
                    b = converted("x1", operands[1].given, operands[1].used);
  return text(first_is_signed ? a + " < 0 ? -1" : b + " < 0 ? 1", " : ((ulong)", a, " > (ulong)", b,
              ") - ((ulong)", a, " < (ulong)", b, "), 0");
}

}  // namespace

Numeric widened(Numeric type) { return type == half ? Numeric{Number::f32} : type; }

std::string converted(const std::string& variable, Numeric from, Numeric to) {
  if (from == to) return variable;
  if (from == half) return converted(text("from_half(", variable, ')'), widened(from), to);
  if (from.is_complex) {
    const std::string real = converted(variable + ".x", {from.number}, {to.number}),
                      imag = converted(variable + ".y", {from.number}, {to.number});
    if (to.is_complex) return text('(', name_of(to), ")(", real, ", ", imag, ')');
    return to.number == Number::boolean ? text('(', real, " || ", imag, ')') : real;
  }
  if (to.is_complex)
    return text('(', name_of(to), ")(", converted(variable, from, {to.number}), ", 0)");
  if (to == half)
    return text(from.number == Number::f64 ? "double_to_half(" : "to_half(", variable, ')');
  if (to.number == Number::boolean) return text('(', variable, " != 0)");
  if (is_floating(from.number) && !is_floating(to.number)) return truncated(variable, to.number);
  return text('(', name_of(to), ')', variable);
}

Source source_for(std::string_view name, std::span<const Slot> operands,
                  std::span<const std::size_t> order, Numeric result) {
  const Formula& wanted = formula(name);
  const bool is_mixed = operands.size() == 2 && operands[0].used != operands[1].used;
  const Numeric type = is_mixed ? Numeric{Number::i32} : widened(operands.back().used);
  const char* const found = text_of(wanted, type);
  // The next float would round to the same half.
  if (found == nullptr || (name == "nextafter" && result == half)) {
    throw ArgumentError(text('`', name, "` does not take ",
                             type.is_complex  ? "complex numbers"
                             : result == half ? "halves"
                                              : text('`', name_of(type), '`')));
  }
  const std::string_view body = found;
  const std::string statements =
      body.find("return") != body.npos ? std::string(body) : text("return ", body, ';');

  // Without conversions it is one function, which the proofs of a fold understand best.
  const auto is_direct = [](const Slot& slot) {
    return slot.given == slot.used && slot.used != half && !slot.used.is_complex;
  };
  const bool converts = is_mixed || result == half || !std::ranges::all_of(operands, is_direct);
  std::vector<std::string> inner, outer, passed;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const auto [kind, given, used] = operands[k];
    const std::size_t place = converts ? k : order[k];
    inner.push_back(text(working_name(is_mixed ? type : operands[place].used), ' ', "abc"[place]));
    outer.push_back(text(name_of(operands[order[k]].given), " x", order[k]));
    const std::string value = converted(converted(text('x', k), given, used), used, widened(used));
    passed.push_back(used.is_complex ? text("CMPLX((", value, ").x, (", value, ").y)") : value);
  }
  const std::string entry = text("ready_", name), gives = working_name(result);
  std::string all =
      text(graph::own_source, definitions_for(type, body), gives, ' ', converts ? "work" : entry,
           '(', join(inner, ", "), ") { ", statements, " }\n");
  if (converts) {
    const std::string rest =
        text(name_of(result), ' ', entry, '(', join(outer, ", "), ") { const ", gives, " r = work(",
             is_mixed ? alike_in_order(operands) : join(passed, ", "), "); return ",
             result.is_complex ? text('(', name_of(result), ")(r.real, r.imag)")
                               : converted("r", widened(result), result),
             "; }");
    if (rest.find("_half(") != rest.npos) all += half_conversions;
    if (rest.find("double_to_half(") != rest.npos) all += half_from_double;
    all += rest;
  }
  Source source = Source(all).entry(entry);
  return wanted.divides ? source : source.unchecked();
}

Source source_for(std::string_view name, Numeric type) {
  const Slot both{Slot::Kind::elements, type, type};
  return source_for(name, std::array{both, both}, std::array<std::size_t, 2>{0, 1}, type);
}

}  // namespace ossicle::skeletons
