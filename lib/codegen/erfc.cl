// Takes the place of the driver's erfc for floats, which has branches and is slow.
//
// With t = 1 / (2 + x), erfc(x) * exp(x * x) / t is smooth for x >= 0. The polynomial is a minimax
// fit of that up to x = 10.5, where erfc has become 0, and its relative error is 8e-8.
__attribute__((overloadable, always_inline)) float osc_erfc(float x) {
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
  const float tail = fma(-lost, p, p) * exp(-square);
  return x == 0 ? 1.0f : x < 0 ? 2.0f - tail : tail;
}

#define OSC_ERFC_OF(type, body) \
  __attribute__((overloadable)) type osc_erfc(type x) { return body; }
OSC_ERFC_OF(float2, (float2)(osc_erfc(x.x), osc_erfc(x.y)))
OSC_ERFC_OF(float3, (float3)(osc_erfc(x.xy), osc_erfc(x.z)))
OSC_ERFC_OF(float4, (float4)(osc_erfc(x.lo), osc_erfc(x.hi)))
OSC_ERFC_OF(float8, (float8)(osc_erfc(x.lo), osc_erfc(x.hi)))
OSC_ERFC_OF(float16, (float16)(osc_erfc(x.lo), osc_erfc(x.hi)))

#ifdef cl_khr_fp64
OSC_ERFC_OF(double, erfc(x))
OSC_ERFC_OF(double2, erfc(x))
OSC_ERFC_OF(double3, erfc(x))
OSC_ERFC_OF(double4, erfc(x))
OSC_ERFC_OF(double8, erfc(x))
OSC_ERFC_OF(double16, erfc(x))
#endif

#undef erfc
#define erfc osc_erfc
