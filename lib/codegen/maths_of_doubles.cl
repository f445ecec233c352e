// As maths.cl, for doubles. The polynomials are Taylor series. A constant that no float holds is
// given by its bits or as a quotient, since a build option turns literals into floats.

//: constants_double
#define OSC_ONE ((double)1)
#define OSC_LN2 as_double(0x3FE62E42FEFA39EFUL)
#define OSC_LN2_TAIL as_double(0x3C7ABC9E3B39803FUL)
#define OSC_LOG2_E as_double(0x3FF71547652B82FEUL)
#define OSC_LOG10_E as_double(0x3FDBCB7B1526E50EUL)
#define OSC_LOG10_2 as_double(0x3FD34413509F79FFUL)
#define OSC_LOG10_2_TAIL as_double(0xBC49DC1DA994FD21UL)
// Adding it leaves the nearest integer in the last bits.
#define OSC_ROUNDER ((double)0x1.8p52f)

//: within_double
OSC_MATHS double osc_maths_within_double(double x, double low, double high) {
  const double raised = x < low ? low : x;
  return raised > high ? high : raised;
}

//: scaled_double
// `n` has the exponent in its last bits.
OSC_MATHS double osc_maths_scaled_double(double rest, ulong n) {
  const ulong both = n + 2046, first = both >> 1 << 52;
  return fma(rest, as_double(first), as_double(first)) * as_double((both << 52) - first);
}

//: small_expm1_double constants_double
OSC_MATHS double osc_maths_small_expm1_double(double r) {
  double factorial = 6227020800L, p = OSC_ONE / factorial;
#pragma unroll
  for (int j = 13; j > 2; --j) p = fma(p, r, OSC_ONE / (factorial /= j));
  return fma(p, r * r, r);
}

//: split_exp_double small_expm1_double
OSC_MATHS double osc_maths_split_exp_double(double x, ulong* n) {
  const double shifted = fma(x, OSC_LOG2_E, OSC_ROUNDER), whole = shifted - OSC_ROUNDER;
  *n = as_ulong(shifted);
  return osc_maths_small_expm1_double(fma(whole, -OSC_LN2_TAIL, fma(whole, -OSC_LN2, x)));
}

//: exp_double within_double split_exp_double scaled_double
OSC_MATHS double osc_maths_exp_double(double x) {
  ulong n = 0;
  const double rest = osc_maths_split_exp_double(osc_maths_within_double(x, -746, 710), &n);
  return osc_maths_scaled_double(rest, n);
}

//: exp2_double within_double small_expm1_double scaled_double
OSC_MATHS double osc_maths_exp2_double(double x) {
  const double a = osc_maths_within_double(x, -1076, 1025), shifted = a + OSC_ROUNDER;
  const double rest = osc_maths_small_expm1_double((a - (shifted - OSC_ROUNDER)) * OSC_LN2);
  return osc_maths_scaled_double(rest, as_ulong(shifted));
}

//: expm1_double within_double split_exp_double
OSC_MATHS double osc_maths_expm1_double(double x) {
  ulong n = 0;
  const double rest = osc_maths_split_exp_double(osc_maths_within_double(x, -40, 710), &n);
  const double halved = as_double((n + 1022) << 52);
  return fabs(x) < 0x1p-54f ? x : 2 * fma(halved, rest, halved - 0.5f);
}

//: tanh_double expm1_double
OSC_MATHS double osc_maths_tanh_double(double x) {
  const double e = osc_maths_expm1_double(2 * (fabs(x) > 20 ? 20 : fabs(x)));
  return copysign(e / (e + 2), x);
}

//: half_exp_double split_exp_double scaled_double
OSC_MATHS double osc_maths_half_exp_double(double x) {
  ulong n = 0;
  const double rest = osc_maths_split_exp_double(fabs(x) > 711 ? 711 : fabs(x), &n);
  return osc_maths_scaled_double(rest, n - 1);
}

//: sinh_double expm1_double half_exp_double
OSC_MATHS double osc_maths_sinh_double(double x) {
  const double e = osc_maths_expm1_double(fabs(x)), near = 0.5f * (e + e / (e + 1));
  const double far = osc_maths_half_exp_double(x);
  return copysign(fabs(x) < 40 ? near : far, x);
}

//: cosh_double half_exp_double
OSC_MATHS double osc_maths_cosh_double(double x) {
  const double rising = osc_maths_half_exp_double(x);
  return rising + 0.25f / rising;
}

//: split_log_double
OSC_MATHS double osc_maths_split_log_double(double x, int* n) {
  const bool is_tiny = x < as_double(1UL << 52);
  const ulong least = as_ulong((double)0.707106769f);
  const ulong bits = as_ulong(is_tiny ? x * 0x1p52f : x) - least;
  *n = (as_int((uint)(bits >> 32)) >> 20) - (is_tiny ? 52 : 0);
  return as_double((bits << 12 >> 12) + least) - 1;
}

//: log_less_x_double constants_double
OSC_MATHS double osc_maths_log_less_x_double(double f) {
  const double s = f / (2 + f), z = s * s;
  double p = 2 * OSC_ONE / 21;
#pragma unroll
  for (int j = 19; j > 1; j -= 2) p = fma(p, z, 2 * OSC_ONE / j);
  return s * fma(p, z, -f);
}

//: log_or_double
OSC_MATHS double osc_maths_log_or_double(double x, double usual) {
  const double special = x == 0 ? -INFINITY : x < 0 ? NAN : x;
  return (x > 0) & (x < INFINITY) ? usual : special;
}

//: log_double split_log_double log_less_x_double log_or_double
OSC_MATHS double osc_maths_log_double(double x) {
  int n = 0;
  const double f = osc_maths_split_log_double(x, &n), whole = n;
  const double small = fma(whole, OSC_LN2_TAIL, osc_maths_log_less_x_double(f));
  return osc_maths_log_or_double(x, fma(whole, OSC_LN2, f + small));
}

//: log2_double split_log_double log_less_x_double log_or_double
OSC_MATHS double osc_maths_log2_double(double x) {
  int n = 0;
  const double f = osc_maths_split_log_double(x, &n);
  const double part = fma(f, OSC_LOG2_E, osc_maths_log_less_x_double(f) * OSC_LOG2_E);
  return osc_maths_log_or_double(x, n + part);
}

//: log10_double split_log_double log_less_x_double log_or_double
OSC_MATHS double osc_maths_log10_double(double x) {
  int n = 0;
  const double f = osc_maths_split_log_double(x, &n), whole = n;
  const double small = fma(osc_maths_log_less_x_double(f), OSC_LOG10_E, whole * OSC_LOG10_2_TAIL);
  return osc_maths_log_or_double(x, fma(whole, OSC_LOG10_2, fma(f, OSC_LOG10_E, small)));
}

//: log1p_double split_log_double log_less_x_double log_or_double
OSC_MATHS double osc_maths_log1p_double(double x) {
  int n = 0;
  osc_maths_split_log_double(1 + x, &n);
  const double scale = as_double((ulong)(1025 - n) << 52);
  const double f = fma(0.25f * x, scale, 0.25f * scale - 1);
  const double usual = fma((double)n, OSC_LN2, f + osc_maths_log_less_x_double(f));
  return fabs(x) < 0x1p-54f ? x : osc_maths_log_or_double(1 + x, usual);
}

//: wave_double constants_double within_double
// A large x goes to the driver.
OSC_MATHS double osc_maths_wave_double(double x, uint odd, uint* far) {
  const double a = fabs(x), over_pi = as_double(0x3FD45F306DC9C883UL);
  if (far != 0) {
    *far |= a >= 0x1p30f;
  } else if (a >= 0x1p30f) {
    return odd ? cos(a) : sin(a);
  }
  const double shifted = fma(a, over_pi, 0.5f * odd * OSC_ONE) + OSC_ROUNDER;
  const double quarters = 2 * (shifted - OSC_ROUNDER) - odd;
  double r = fma(quarters, -as_double(0x3FF921FB54442D18UL), a);
  r = fma(quarters, -as_double(0x3C91A62633145C07UL), r);
  r = fma(quarters, as_double(0x391F1976B7ED8FBCUL), r);
  const double z = r * r;
  double factorial = 21 * (double)2432902008176640000L, p = OSC_ONE / factorial;
#pragma unroll
  for (int j = 21; j > 3; j -= 2) p = fma(p, -z, OSC_ONE / (factorial /= j * (j - 1)));
  const double sine = osc_maths_within_double(fma(-p, z * r, r), -1, 1);
  return as_double(as_ulong(sine) ^ as_ulong(shifted) << 63);
}

//: sin_double wave_double
OSC_MATHS double osc_maths_sin_double(double x, uint* far) {
  return as_double(as_ulong(osc_maths_wave_double(x, 0, far)) ^ as_ulong(x) >> 63 << 63);
}

//: cos_double wave_double
OSC_MATHS double osc_maths_cos_double(double x, uint* far) {
  return osc_maths_wave_double(x, 1, far);
}
