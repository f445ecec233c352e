// Maths functions of floats without branches or calls, so that loops over them become vector code.
// They keep OpenCL's accuracy and special values. Each polynomial is a minimax fit.
//
// `items_of` cuts this file up, and `maths_for` picks what a kernel needs.

//: power_of_2
OSC_MATHS float osc_maths_power_of_2(int n) { return as_float((as_uint(n) + 127) << 23); }

//: scaled
// (1 + rest) * 2^n, in two steps, since the power alone may be out of range.
OSC_MATHS float osc_maths_scaled(float rest, int n) {
  const uint both = as_uint(n) + 254, first = both >> 1 << 23;
  return fma(rest, as_float(first), as_float(first)) * as_float((both << 23) - first);
}

//: within
// Unlike clamp, it keeps NaN.
OSC_MATHS float osc_maths_within(float x, float low, float high) {
  const float raised = x < low ? low : x;
  return raised > high ? high : raised;
}

//: nearest
// The integer nearest to a small product. Unlike a conversion, it is defined for NaN.
OSC_MATHS int osc_maths_nearest(float a, float b) {
  return as_int(as_uint(fma(a, b, 0x1.8p23f)) - as_uint(0x1.8p23f));
}

//: small_expm1
// Up to half of log(2).
OSC_MATHS float osc_maths_small_expm1(float r) {
  float p = fma(0.00138706458f, r, 0.00836625881f);
  p = fma(p, r, 0.0416674353f);
  p = fma(p, r, 0.166665465f);
  p = fma(p, r, 0.49999997f);
  return fma(p, r * r, r);
}

//: split_exp nearest small_expm1
// exp(x) is (1 + result) * 2^n.
OSC_MATHS float osc_maths_split_exp(float x, int* n) {
  *n = osc_maths_nearest(x, 1.44269502f);
  const float whole = fma(x, 1.44269502f, 0x1.8p23f) - 0x1.8p23f;
  return osc_maths_small_expm1(fma(whole, 1.90465432e-09f, fma(whole, -0.693147182f, x)));
}

//: exp within split_exp scaled
OSC_MATHS float osc_maths_exp(float x) {
  int n = 0;
  const float rest = osc_maths_split_exp(osc_maths_within(x, -105, 89), &n);
  return osc_maths_scaled(rest, n);
}

//: exp2 within nearest small_expm1 scaled
OSC_MATHS float osc_maths_exp2(float x) {
  const float a = osc_maths_within(x, -151, 129);
  const int n = osc_maths_nearest(a, 1);
  return osc_maths_scaled(osc_maths_small_expm1((a - n) * 0.693147182f), n);
}

//: expm1 within split_exp power_of_2
OSC_MATHS float osc_maths_expm1(float x) {
  int n = 0;
  const float rest = osc_maths_split_exp(osc_maths_within(x, -20, 89), &n);
  const float halved = osc_maths_power_of_2(n - 1);
  return fabs(x) < 0x1p-25f ? x : 2 * fma(halved, rest, halved - 0.5f);
}

//: tanh split_exp power_of_2
OSC_MATHS float osc_maths_tanh(float x) {
  int n = 0;
  const float rest = osc_maths_split_exp(2 * (fabs(x) > 10 ? 10 : fabs(x)), &n);
  const float power = osc_maths_power_of_2(n), e = fma(power, rest, power - 1);
  return copysign(e / (e + 2), x);
}

//: half_exp split_exp scaled
// Of the size of x. It overflows later than exp.
OSC_MATHS float osc_maths_half_exp(float x) {
  int n = 0;
  const float rest = osc_maths_split_exp(fabs(x) > 90 ? 90 : fabs(x), &n);
  return osc_maths_scaled(rest, n - 1);
}

//: sinh expm1 half_exp
OSC_MATHS float osc_maths_sinh(float x) {
  const float e = osc_maths_expm1(fabs(x)), near = 0.5f * (e + e / (e + 1));
  const float far = osc_maths_half_exp(x);
  return copysign(fabs(x) < 20 ? near : far, x);
}

//: cosh half_exp
OSC_MATHS float osc_maths_cosh(float x) {
  const float rising = osc_maths_half_exp(x);
  return rising + 0.25f / rising;
}

//: split_log
// A positive x is (1 + result) * 2^n, and the first factor is within sqrt(2) of 1.
OSC_MATHS float osc_maths_split_log(float x, int* n) {
  const uint least = as_uint(0.707106769f);
  const uint bits = as_uint(x < FLT_MIN ? x * 0x1p23f : x) - least;
  *n = (as_int(bits) >> 23) - (x < FLT_MIN ? 23 : 0);
  return as_float((bits & 0x7FFFFF) + least) - 1;
}

//: log_less_x
// log(1 + f) - f, for what split_log gives.
OSC_MATHS float osc_maths_log_less_x(float f) {
  float p = fma(-0.0762286186f, f, 0.129084989f);
  p = fma(p, f, -0.132446885f);
  p = fma(p, f, 0.14181219f);
  p = fma(p, f, -0.166087627f);
  p = fma(p, f, 0.20002f);
  p = fma(p, f, -0.250016004f);
  p = fma(p, f, 0.333333254f);
  p = fma(p, f, -0.499999881f);
  return p * (f * f);
}

//: log_or
OSC_MATHS float osc_maths_log_or(float x, float usual) {
  const float special = x == 0 ? -INFINITY : x < 0 ? NAN : x;
  return (x > 0) & (x < INFINITY) ? usual : special;
}

//: log split_log log_less_x log_or
OSC_MATHS float osc_maths_log(float x) {
  int n = 0;
  const float f = osc_maths_split_log(x, &n);
  return osc_maths_log_or(x, fma((float)n, 0.693147182f, f + osc_maths_log_less_x(f)));
}

//: log2 split_log log_less_x log_or
OSC_MATHS float osc_maths_log2(float x) {
  int n = 0;
  const float f = osc_maths_split_log(x, &n);
  return osc_maths_log_or(x, n + fma(f, 1.44269502f, osc_maths_log_less_x(f) * 1.44269502f));
}

//: log10 split_log log_less_x log_or
OSC_MATHS float osc_maths_log10(float x) {
  int n = 0;
  const float f = osc_maths_split_log(x, &n), whole = n;
  const float small = fma(osc_maths_log_less_x(f), 0.434294492f, whole * -1.43209889e-08f);
  return osc_maths_log_or(x, fma(whole, 0.30103001f, fma(f, 0.434294492f, small)));
}

//: log1p split_log power_of_2 log_less_x log_or
OSC_MATHS float osc_maths_log1p(float x) {
  int n = 0;
  osc_maths_split_log(1 + x, &n);
  // That sum has lost the last bits of x.
  const float scale = osc_maths_power_of_2(2 - n), f = fma(0.25f * x, scale, 0.25f * scale - 1);
  const float usual = fma((float)n, 0.693147182f, f + osc_maths_log_less_x(f));
  return fabs(x) < 0x1p-25f ? x : osc_maths_log_or(1 + x, usual);
}

//: pow split_log
// It works in doubles, so that a result which a float can hold is exact. Their constants are made
// of floats and integers, since a build option turns literals into floats.
OSC_MATHS float osc_maths_pow(float x, float y) {
  const float a = fabs(x);
  const double one = 1, ln2 = (double)0.693147182f - 1.90465432e-09f;
  int k = 0;
  const double f = osc_maths_split_log(a, &k), s = f / (2 + f), z = s * s;
  double series = one / 13;
#pragma unroll
  for (int j = 11; j > 0; j -= 2) series = __builtin_fma(series, z, one / j);
  const double power = y * __builtin_fma(s * series, 2 / ln2, (double)k);
  const double raised = power > -160 ? power : -160, kept = raised < 160 ? raised : 160;
  const int n = (int)(kept + 160.5f) - 160;
  const double r = (kept - n) * ln2;
  double rest = one / 362880;
#pragma unroll
  for (int j = 9, factorial = 40320; j > 1; factorial /= --j)
    rest = __builtin_fma(rest, r, one / factorial);
  const float usual = __builtin_fma(rest, r, one) * as_double((ulong)(n + 1023) << 52);

  const bool is_extreme = (a == 0) | (a == INFINITY), is_whole = floor(y) == y;
  const bool is_odd = is_whole & (floor(0.5f * y) != 0.5f * y);
  const float extreme = (a > 1) == (y > 0) ? INFINITY : 0;
  const float size = a == 1 ? 1 : is_extreme ? extreme : usual;
  const bool is_nan = (x != x) | (y != y) | ((x < 0) & !is_extreme & !is_whole);
  return (x == 1) | (y == 0) ? 1 : is_nan ? NAN : is_odd ? copysign(size, x) : size;
}

//: exp10 pow
OSC_MATHS float osc_maths_exp10(float x) { return osc_maths_pow(10, x); }

//: turned_far
// The size of a large x, with pi / 2 added if `odd`, is result + halves * pi. Of
// the bits of 2 / pi, only the 96 around the place that x's exponent names can matter (Payne and
// Hanek, 1983).
OSC_MATHS float osc_maths_turned_far(float x, uint odd, uint* halves) {
  const uint exponent = (as_uint(x) >> 23) + 1, m = (as_uint(x) & 0x7FFFFF) | 0x800000;
  const bool far = exponent & 64, further = exponent & 32;
  const uint v0 = far ? 0x220A94FE : 0x51, v1 = far ? 0x13ABE8FA : 0x7CC1B727,
             v2 = far ? 0x9A6EE06D : 0x220A94FE, v3 = far ? 0xB14ACC9E : 0x13ABE8FA,
             v4 = far ? 0x21C820FF : 0x9A6EE06D;
  const uint w0 = further ? v1 : v0, w1 = further ? v2 : v1, w2 = further ? v3 : v2,
             w3 = further ? v4 : v3;
  const uint left = exponent & 31, right = 31 - left;
  const uint high = w0 << left | w1 >> 1 >> right, middle = w1 << left | w2 >> 1 >> right,
             low = w2 << left | w3 >> 1 >> right;
  const ulong product = (ulong)m * middle + (int)((float)(int)m * (int)(low >> 1) * 0x1p-31f);
  // With 30 bits after the point, and 32 more in the product.
  const uint turns = m * high + (uint)(product >> 32) + (odd << 30);
  *halves = (turns + (1 << 30)) >> 31;
  const int fraction = as_int(turns - (*halves << 31));
  const float head = fraction;
  const float tail = fma((float)(int)((uint)product >> 1), 0x1p-31f, (float)(fraction - (int)head));
  const float unit = 1.57079637f * 0x1p-30f, unit_tail = -4.37113901e-08f * 0x1p-30f;
  return fabs(x) < INFINITY ? fma(head, unit, fma(tail, unit, head * unit_tail)) : NAN;
}

//: wave turned_far within
// The sine of the size of x, or with `odd` its cosine. With `far`, it only says so if x is large.
OSC_MATHS float osc_maths_wave(float x, uint odd, uint* far) {
  const float a = fabs(x);
  const float shifted =
      odd ? fma(a, 0.318309873f, 0.5f) + 0x1.8p23f : fma(a, 0.318309873f, 0x1.8p23f);
  const float whole = shifted - 0x1.8p23f, quarters = odd ? fma(whole, 2.0f, -1.0f) : whole;
  const float unit = odd ? 1 : 2;
  uint halves = as_uint(shifted);
  float r = fma(quarters, unit * -1.57079637f, a);
  r = fma(quarters, unit * 1.71512451e-15f, fma(quarters, unit * 4.37113883e-08f, r));
  if (far != 0) {
    *far |= a >= 0x1p16f;
  } else if (a >= 0x1p16f) {
    r = osc_maths_turned_far(x, odd, &halves);
  }
  const float z = r * r;
  const float p =
      fma(fma(fma(2.60438719e-06f, z, -0.000198090042f), z, 0.00833306089f), z, -0.166666597f);
  return as_float(as_uint(osc_maths_within(fma(p, z * r, r), -1, 1)) ^ halves << 31);
}

//: sin wave
OSC_MATHS float osc_maths_sin(float x, uint* far) {
  return as_float(as_uint(osc_maths_wave(x, 0, far)) ^ (as_uint(x) & 0x80000000));
}

//: cos wave
OSC_MATHS float osc_maths_cos(float x, uint* far) { return osc_maths_wave(x, 1, far); }

//: tan sin cos
OSC_MATHS float osc_maths_tan(float x, uint* far) {
  return osc_maths_sin(x, far) / osc_maths_cos(x, far);
}

//: atan2
OSC_MATHS float osc_maths_atan2(float y, float x) {
  const float a = fabs(x), b = fabs(y), ratio = (b > a ? a : b) / (b > a ? b : a);
  const float t = a != b ? ratio : a == 0 ? 0 : 1, z = t * t;
  float p = fma(0.00292035984f, z, -0.0163665209f);
  p = fma(p, z, 0.0432094261f);
  p = fma(p, z, -0.0755199343f);
  p = fma(p, z, 0.106658928f);
  p = fma(p, z, -0.142110243f);
  p = fma(p, z, 0.199937686f);
  p = fma(p, z, -0.333331525f);
  const float flat = fma(p, z * t, t), acute = b > a ? M_PI_2_F - flat : flat;
  return copysign(as_int(x) < 0 ? M_PI_F - acute : acute, y);
}

//: atan atan2
OSC_MATHS float osc_maths_atan(float x) { return osc_maths_atan2(x, 1); }

//: small_asin
// The arc sine of a if that is at most 0.5, and else half of its arc cosine.
OSC_MATHS float osc_maths_small_asin(float a) {
  const float z = a > 0.5f ? 0.5f - 0.5f * a : a * a, root = sqrt(z), s = a > 0.5f ? root : a;
  float p = fma(0.0421583056f, z, 0.0241847783f);
  p = fma(p, z, 0.0454691499f);
  p = fma(p, z, 0.0749530941f);
  p = fma(p, z, 0.166667521f);
  return fma(p, z * s, s);
}

//: asin small_asin
OSC_MATHS float osc_maths_asin(float x) {
  const float small = osc_maths_small_asin(fabs(x));
  return copysign(fabs(x) > 0.5f ? M_PI_2_F - 2 * small : small, x);
}

//: acos small_asin
OSC_MATHS float osc_maths_acos(float x) {
  const float small = osc_maths_small_asin(fabs(x));
  return x > 0.5f ? 2 * small : x < -0.5f ? M_PI_F - 2 * small : M_PI_2_F - copysign(small, x);
}

//: erf exp
OSC_MATHS float osc_maths_erf(float x) {
  const float a = fabs(x) > 4 ? 4 : fabs(x), z = a * a;
  float p = fma(-2.55707273e-05f, z, -0.000485364726f);
  p = fma(p, z, 0.00482852757f);
  p = fma(p, z, -0.0266641043f);
  p = fma(p, z, 0.112790391f);
  p = fma(p, z, -0.376122236f);
  p = fma(p, z, 1.12837911f);
  // The logarithm of erfc.
  float q = fma(0.000154240974f, a, -0.00263910228f);
  q = fma(q, a, 0.0206312947f);
  q = fma(q, a, -0.10064356f);
  q = fma(q, a, -0.640915036f);
  q = fma(q, a, -1.12545991f);
  q = fma(q, a, -0.000733457622f);
  const float far = 1 - osc_maths_exp(q);
  return copysign(a < 1 ? p * a : far, x);
}

//: cbrt
// Newton's method, twice for the root's reciprocal and then once for the root.
OSC_MATHS float osc_maths_cbrt(float x) {
  const bool is_tiny = fabs(x) < 0x1p-60f;
  const float a = fabs(x) * (is_tiny ? 0x1p72f : 0.125f), third = 1.0f / 3;
  float y = as_float(0x54A23000 - (int)(as_int(a) * third));
  y = fma(fma(-a * y, y * y, 1.0f), y * third, y);
  y = fma(fma(-a * y, y * y, 1.0f), y * third, y);
  const float r = a * y * y, square = r * r;
  const float excess = fma(fma(r, r, -square), r, fma(square, r, -a));
  const float root = fma(-excess, y * y * third, r) * (is_tiny ? 0x1p-24f : 2);
  return (a > 0) & (a < INFINITY) ? copysign(root, x) : x;
}

//: hypot
OSC_MATHS float osc_maths_hypot(float x, float y) {
  const float length = __builtin_sqrt(__builtin_fma(x, x, (double)y * y));
  return (fabs(x) == INFINITY) | (fabs(y) == INFINITY) ? INFINITY : length;
}

//: erfc exp
// With t = 1 / (2 + x), erfc(x) * exp(x * x) / t is smooth for x >= 0. The polynomial is a minimax
// fit of that up to x = 10.5, where erfc has become 0, and its relative error is 8e-8.
OSC_MATHS float osc_maths_erfc(float x) {
  const float a = fabs(x) > 10.5f ? 10.5f : fabs(x);
  const float t = 1.0f / (2.0f + a), u = t - 0.25f;
  float p = fma(-30.307497f, u, 12.3930111f);
  p = fma(p, u, 12.2017069f);
  p = fma(p, u, -6.59287453f);
  p = fma(p, u, -5.49971819f);
  p = fma(p, u, 2.3318634f);
  p = fma(p, u, 4.47151327f);
  p = fma(p, u, 2.74864388f);
  p = fma(p, u, 1.02158272f);
  p *= t;
  // The square's rounding error would be up to 64 units in the last place of the exponential.
  const float square = a * a, lost = fma(a, a, -square);
  const float tail = fma(-lost, p, p) * osc_maths_exp(-square);
  return x == 0 ? 1.0f : x < 0 ? 2.0f - tail : tail;
}
