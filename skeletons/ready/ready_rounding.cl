// OpenCL lets `/` and `sqrt` of floats be off by a few units in the last place, so that 21 / 7 need
// not be 3. The build option against that would keep a call from being fused with others. One step
// of Newton's method does nearly as well, and gives every result exactly that a float can hold.

// The step means nothing for zeros, infinities and NaNs.
float if_close(float corrected, float first) {
  return fabs(corrected - first) < fabs(first) ? corrected : first;
}

float quotient(float a, float b) {
  const float q = a / b;
#if defined(OSSICLE_POCL) && defined(OSSICLE_CPU)
  return q;
#else
  return if_close(fma(fma(-q, b, a), native_recip(b), q), q);
#endif
}

float root(float a) {
  const float r = sqrt(a);
#if defined(OSSICLE_POCL) && defined(OSSICLE_CPU)
  return r;
#else
  return if_close(fma(fma(-r, r, a), native_recip(2 * r), r), r);
#endif
}
