// Simple built-in functions, as the instructions that they are. PoCL's own take up to 20
// instructions, and its version 5 makes vector code before it knows what they do.
//
// `enable_if` makes each a further overload, which is preferred and has a symbol of its own. PoCL 7
// cannot link a function of its library that calls a symbol which the program defines too.
//
// `items_of` cuts this file up, and `maths_for` picks what a kernel names.

//: osc_own
#define OSC_OWN __attribute__((overloadable, always_inline, enable_if(1, "")))
#define OSC_OF_1(name, of_float, of_double)           \
  OSC_OWN float name(float a) { return of_float(a); } \
  OSC_OWN double name(double a) { return of_double(a); }
#define OSC_OF_2(name, of_float, of_double)                       \
  OSC_OWN float name(float a, float b) { return of_float(a, b); } \
  OSC_OWN double name(double a, double b) { return of_double(a, b); }
#define OSC_FOR_REALS(X) X(float) X(double)
#define OSC_FOR_NUMBERS(X) X(uchar) X(int) X(uint) X(long) X(ulong) OSC_FOR_REALS(X)

//: fabs osc_own
OSC_OF_1(fabs, __builtin_fabsf, __builtin_fabs)

//: floor osc_own
OSC_OF_1(floor, __builtin_floorf, __builtin_floor)

//: ceil osc_own
OSC_OF_1(ceil, __builtin_ceilf, __builtin_ceil)

//: trunc osc_own
OSC_OF_1(trunc, __builtin_truncf, __builtin_trunc)

//: rint osc_own
OSC_OF_1(rint, __builtin_rintf, __builtin_rint)

//: round osc_own
OSC_OF_1(round, __builtin_roundf, __builtin_round)

//: sqrt osc_own
OSC_OF_1(sqrt, __builtin_sqrtf, __builtin_sqrt)

//: fmin osc_own
OSC_OF_2(fmin, __builtin_fminf, __builtin_fmin)

//: fmax osc_own
OSC_OF_2(fmax, __builtin_fmaxf, __builtin_fmax)

//: copysign osc_own
OSC_OF_2(copysign, __builtin_copysignf, __builtin_copysign)

//: fma osc_own
OSC_OWN float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
OSC_OWN double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }

//: mad fma
#define OSC_MAD(T) \
  OSC_OWN T mad(T a, T b, T c) { return fma(a, b, c); }
OSC_FOR_REALS(OSC_MAD)

//: mix fma
#define OSC_MIX(T) \
  OSC_OWN T mix(T a, T b, T t) { return fma(b - a, t, a); }
OSC_FOR_REALS(OSC_MIX)

//: rsqrt sqrt
#define OSC_RSQRT(T) \
  OSC_OWN T rsqrt(T a) { return 1 / sqrt(a); }
OSC_FOR_REALS(OSC_RSQRT)

//: step osc_own
#define OSC_EDGE(T) \
  OSC_OWN T step(T edge, T a) { return a < edge ? 0 : 1; }
OSC_FOR_REALS(OSC_EDGE)

//: isnan osc_own
#define OSC_ISNAN(T) \
  OSC_OWN int isnan(T a) { return a != a; }
OSC_FOR_REALS(OSC_ISNAN)

//: isinf fabs
#define OSC_ISINF(T) \
  OSC_OWN int isinf(T a) { return fabs(a) == INFINITY; }
OSC_FOR_REALS(OSC_ISINF)

//: isfinite fabs
#define OSC_ISFINITE(T) \
  OSC_OWN int isfinite(T a) { return fabs(a) < INFINITY; }
OSC_FOR_REALS(OSC_ISFINITE)

//: min osc_own
#define OSC_LESSER(T) \
  OSC_OWN T min(T a, T b) { return b < a ? b : a; }
OSC_FOR_NUMBERS(OSC_LESSER)

//: max osc_own
#define OSC_GREATER(T) \
  OSC_OWN T max(T a, T b) { return a < b ? b : a; }
OSC_FOR_NUMBERS(OSC_GREATER)

//: clamp min max fmin fmax
#define OSC_CLAMP(T) \
  OSC_OWN T clamp(T a, T low, T high) { return min(max(a, low), high); }
OSC_CLAMP(int)
OSC_CLAMP(uint)
OSC_CLAMP(long) OSC_CLAMP(ulong) OSC_OWN float clamp(float a, float low, float high) {
  return fmin(fmax(a, low), high);
}
OSC_OWN double clamp(double a, double low, double high) { return fmin(fmax(a, low), high); }

//: abs osc_own
OSC_OWN uint abs(int a) { return a < 0 ? -(uint)a : a; }
OSC_OWN ulong abs(long a) { return a < 0 ? -(ulong)a : a; }

//: convert_float osc_own
#define OSC_TO_FLOAT(T) \
  OSC_OWN float convert_float(T a) { return a; }
OSC_FOR_NUMBERS(OSC_TO_FLOAT)
