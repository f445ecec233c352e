// Complex numbers, with C's names. The type COMPLEX has parts of type REAL.

typedef struct __attribute__((aligned(2 * sizeof(REAL)))) {
  REAL real, imag;
} COMPLEX;

COMPLEX CMPLX(REAL real, REAL imag) { return (COMPLEX){real, imag}; }
REAL creal(COMPLEX z) { return z.real; }
REAL cimag(COMPLEX z) { return z.imag; }
REAL cabs(COMPLEX z) { return hypot(z.real, z.imag); }
REAL carg(COMPLEX z) { return atan2(z.imag, z.real); }
COMPLEX conj(COMPLEX z) { return CMPLX(z.real, -z.imag); }

COMPLEX osc_complex_of(REAL real) { return CMPLX(real, 0); }
COMPLEX osc_complex_negative(COMPLEX z) { return CMPLX(-z.real, -z.imag); }
COMPLEX osc_complex_add(COMPLEX a, COMPLEX b) { return CMPLX(a.real + b.real, a.imag + b.imag); }
COMPLEX osc_complex_subtract(COMPLEX a, COMPLEX b) {
  return CMPLX(a.real - b.real, a.imag - b.imag);
}
COMPLEX osc_complex_multiply(COMPLEX a, COMPLEX b) {
  return CMPLX(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);
}
bool osc_complex_equal(COMPLEX a, COMPLEX b) { return a.real == b.real && a.imag == b.imag; }

// Smith's method, in which no square can overflow.
COMPLEX osc_complex_divide(COMPLEX a, COMPLEX b) {
  if (b.real == 0 && b.imag == 0) return CMPLX(a.real / fabs(b.real), a.imag / fabs(b.imag));
  if (fabs(b.real) < fabs(b.imag)) {
    a = CMPLX(a.imag, -a.real);
    b = CMPLX(b.imag, -b.real);
  }
  const REAL slope = b.imag / b.real, length = b.real + b.imag * slope;
  return CMPLX((a.real + a.imag * slope) / length, (a.imag - a.real * slope) / length);
}

COMPLEX csqrt(COMPLEX z) {
  if (isinf(z.imag)) return CMPLX(INFINITY, z.imag);
  if (z.real == 0 && z.imag == 0) return CMPLX(0, z.imag);
  // Halving first would lose the smallest numbers, and adding first the largest.
  const REAL scale = fmax(fabs(z.real), fabs(z.imag)) < 1 ? 8192 : 0.5f, twice = scale * scale / 2;
  const REAL large = sqrt(hypot(z.real * twice, z.imag * twice) + fabs(z.real) * twice) / scale;
  const REAL small = fabs(z.imag) / (2 * large);
  return z.real >= 0 ? CMPLX(large, copysign(small, z.imag))
                     : CMPLX(small, copysign(large, z.imag));
}

COMPLEX cexp(COMPLEX z) {
  const REAL length = exp(z.real);
  return z.imag == 0 ? CMPLX(length, z.imag) : CMPLX(length * cos(z.imag), length * sin(z.imag));
}

COMPLEX clog(COMPLEX z) { return CMPLX(log(cabs(z)), carg(z)); }

COMPLEX csin(COMPLEX z) { return CMPLX(sin(z.real) * cosh(z.imag), cos(z.real) * sinh(z.imag)); }
COMPLEX ccos(COMPLEX z) { return CMPLX(cos(z.real) * cosh(z.imag), -sin(z.real) * sinh(z.imag)); }

// Small whole powers are products, and so exact for Gaussian integers.
COMPLEX cpow(COMPLEX a, COMPLEX b) {
  if (b.real == 0 && b.imag == 0) return CMPLX(1, 0);
  if (a.real == 0 && a.imag == 0) return b.real > 0 ? CMPLX(0, 0) : CMPLX(NAN, NAN);
  if (b.imag != 0 || b.real != trunc(b.real) || fabs(b.real) >= 100)
    return cexp(osc_complex_multiply(b, clog(a)));
  COMPLEX result = CMPLX(1, 0);
  for (int rest = fabs(b.real); rest != 0; rest >>= 1, a = osc_complex_multiply(a, a)) {
    if (rest & 1) result = osc_complex_multiply(result, a);
  }
  return b.real > 0 ? result : osc_complex_divide(CMPLX(1, 0), result);
}
