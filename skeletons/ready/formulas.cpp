#include "ready/formulas.hpp"

#include <algorithm>

#include <ossicle/error.hpp>

#include "support/text.hpp"

namespace ossicle::skeletons {
namespace {

constexpr Formula numbers(std::string_view name, const char* both, const char* complex = nullptr) {
  return {name, both, both, complex};
}

constexpr Formula floats(std::string_view name, const char* real, const char* complex = nullptr) {
  return {name, nullptr, real, complex};
}

constexpr Formula formulas[] = {
    numbers("convert", "a", "a"),
    numbers("where", "a ? b : c", "a ? b : c"),

    numbers("add", "a + b", "osc_complex_add(a, b)"),
    numbers("subtract", "a - b", "osc_complex_subtract(a, b)"),
    numbers("multiply", "a * b", "osc_complex_multiply(a, b)"),
    numbers("negative", "-a", "osc_complex_negative(a)"),
    numbers("positive", "a", "a"),
    numbers("square", "a * a", "osc_complex_multiply(a, a)"),
    floats("divide", "quotient(a, b)", "osc_complex_divide(a, b)"),
    floats("reciprocal", "quotient(1, a)", "osc_complex_divide(CMPLX(1, 0), a)"),
    {.name = "truncating_divide", .integer = "a / b", .real = "quotient(a, b)", .divides = true},
    {.name = "truncating_remainder", .integer = "a % b", .divides = true},
    {"floor_divide", "b == 0 ? 0 : b == -1 ? -a : a / b - (a % b != 0 && (a < 0) != (b < 0))",
     R"(if (b == 0) return a / b;
        const T rest = fmod(a, b);
        const T near = quotient(a - rest, b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
        const T whole = floor(near);
        return near == 0 ? copysign((T)0, a / b) : near - whole > K(0.5) ? whole + 1 : whole;)",
     nullptr, "b == 0 ? 0 : a / b"},
    {"remainder",
     R"(const T rest = b == 0 || b == -1 ? 0 : a % b;
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;)",
     R"(const T rest = fmod(a, b);
        return rest == 0 ? copysign((T)0, b) : (rest < 0) != (b < 0) ? rest + b : rest;)",
     nullptr, "b == 0 ? 0 : a % b"},
    {"fmod", "b == 0 || b == -1 ? 0 : a % b", "fmod(a, b)", nullptr, "b == 0 ? 0 : a % b"},
    {"power",
     R"(U result = 1;
        for (U base = a, rest = b; rest != 0; rest >>= 1, base *= base) result *= rest & 1 ? base : 1;
        return result;)",
     "pow(a, b)", "cpow(a, b)"},
    floats("float_power", "pow(a, b)", "cpow(a, b)"),
    {"absolute", "a < 0 ? -a : a", "fabs(a)", "cabs(a)", "a"},
    floats("fabs", "fabs(a)"),
    {"sign", "(a > 0) - (a < 0)", "a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a", nullptr, "a > 0"},
    floats("copysign", "copysign(a, b)"),
    floats("nextafter", "nextafter(a, b)"),
    floats("heaviside", "a > 0 ? 1 : a < 0 ? 0 : a == 0 ? b : a"),
    {"floor", "a", "floor(a)"},
    {"ceil", "a", "ceil(a)"},
    {"trunc", "a", "trunc(a)"},
    floats("round", "round(a)"),
    floats("rint", "rint(a)", "CMPLX(rint(a.real), rint(a.imag))"),

    {"minimum", "a < b ? a : b", "(a < b) | (a != a) ? a : b"},
    {"maximum", "a > b ? a : b", "(a > b) | (a != a) ? a : b"},
    {"fmin", "a < b ? a : b", "fmin(a, b)"},
    {"fmax", "a > b ? a : b", "fmax(a, b)"},

    floats("sqrt", "root(a)", "csqrt(a)"),
    floats("cbrt", "cbrt(a)"),
    floats("hypot", "hypot(a, b)"),
    floats("exp", "exp(a)", "cexp(a)"),
    floats("exp2", "exp2(a)"),
    floats("expm1", "expm1(a)"),
    floats("log", "log(a)", "clog(a)"),
    floats("log2", "log2(a)"),
    floats("log10", "log10(a)"),
    floats("log1p", "log1p(a)"),
    floats("logaddexp",
           "a == b ? a + K(0.6931471805599453) : fmax(a, b) + log1p(exp(-fabs(a - b)))"),
    floats("sin", "sin(a)", "csin(a)"),
    floats("cos", "cos(a)", "ccos(a)"),
    floats("tan", "tan(a)"),
    floats("arcsin", "asin(a)"),
    floats("arccos", "acos(a)"),
    floats("arctan", "atan(a)"),
    floats("arctan2", "atan2(a, b)"),
    floats("sinh", "sinh(a)"),
    floats("cosh", "cosh(a)"),
    floats("tanh", "tanh(a)"),
    floats("arcsinh", "asinh(a)"),
    floats("arccosh", "acosh(a)"),
    floats("arctanh", "atanh(a)"),
    floats("erf", "erf(a)"),
    floats("erfc", "erfc(a)"),
    floats("deg2rad", "a * K(0.017453292519943295)"),
    floats("rad2deg", "a * K(57.29577951308232)"),

    numbers("conjugate", "a", "conj(a)"),
    numbers("real", "a", "a.real"),
    numbers("imag", "0", "a.imag"),

    numbers("equal", "a == b", "osc_complex_equal(a, b)"),
    numbers("not_equal", "a != b", "!osc_complex_equal(a, b)"),
    numbers("less", "a < b"),
    numbers("less_equal", "a <= b"),
    numbers("greater", "a > b"),
    numbers("greater_equal", "a >= b"),
    {"isnan", "false", "isnan(a)", "isnan(a.real) || isnan(a.imag)"},
    {"isinf", "false", "isinf(a)", "isinf(a.real) || isinf(a.imag)"},
    {"isfinite", "true", "isfinite(a)", "isfinite(a.real) && isfinite(a.imag)"},
    floats("signbit", "signbit(a)"),

    {.name = "logical_and", .boolean = "a & b"},
    {.name = "logical_or", .boolean = "a | b"},
    {.name = "logical_xor", .boolean = "a ^ b"},
    {.name = "logical_not", .boolean = "!a"},
    {"bitwise_and", "a & b"},
    {"bitwise_or", "a | b"},
    {"bitwise_xor", "a ^ b"},
    {.name = "invert", .integer = "~a", .boolean = "!a"},
    {"left_shift", "(U)b < BITS ? (U)a << b : 0"},
    {"right_shift", "a >> ((U)b < BITS ? b : BITS - 1)", nullptr, nullptr, "b < BITS ? a >> b : 0"},
};

}  // namespace

const Formula& formula(std::string_view name) {
  const auto* found = std::ranges::find(formulas, name, &Formula::name);
  if (found == std::end(formulas))
    throw ArgumentError(text("there is no ready-made operation `", name, '`'));
  return *found;
}

}  // namespace ossicle::skeletons
