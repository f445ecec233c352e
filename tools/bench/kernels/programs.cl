// What each hand-fused program folds, on any device. One of the programs' names is defined.
// `join` is associative, with NOTHING as its identity, and `total_of` is one element's Total.

#if defined(STATISTICS)

// The sum, the sum of squares, the lowest and the highest.
typedef float4 Total;
#define NOTHING (float4)(0.0f, 0.0f, INFINITY, -INFINITY)
Total total_of(float v) { return (float4)(v, v * v, v, v); }
Total join(Total a, Total b) { return (float4)(a.lo + b.lo, fmin(a.z, b.z), fmax(a.w, b.w)); }

#elif defined(DRAWDOWN)

// The deepest fall lies in one of two runs, or leads from the first one's peak to the second one's
// trough. So one ordered fold does the work of the scan too, and reads the elements once.
typedef struct {
  float fall, peak, trough;
} Total;
Total run_of(float fall, float peak, float trough) {
  const Total run = {fall, peak, trough};
  return run;
}
#define NOTHING run_of(0.0f, -INFINITY, INFINITY)
Total total_of(float v) { return run_of(0.0f, v, v); }
Total join(Total a, Total b) {
  return run_of(fmax(fmax(a.fall, b.fall), a.peak - b.trough), fmax(a.peak, b.peak),
                fmin(a.trough, b.trough));
}

#elif defined(JACOBI)

typedef float Total;
#define NOTHING 0.0f
Total total_of(float change) { return fabs(change); }
Total join(Total a, Total b) { return fmax(a, b); }

#else

typedef float Total;
#define NOTHING 0.0f
Total join(Total a, Total b) { return a + b; }

#if defined(FILTERED_SUM)
Total total_of(float v) { return v < 0.5f ? v * v : 0.0f; }
#elif defined(OPTION_PRICES)
// A driver's erfc has branches, and may go lane by lane. This is a published Chebyshev fit (Press
// et al.), whose relative error is below 1.2e-7.
#define DEFINE_PRICE(name, T)                                            \
  __attribute__((always_inline)) T name##_erfc(T v) {                    \
    const T t = 1.0f / (1.0f + 0.5f * (v < 0.0f ? -v : v));              \
    T fit = 0.17087277f * t - 0.82215223f;                               \
    fit = fit * t + 1.48851587f;                                         \
    fit = fit * t - 1.13520398f;                                         \
    fit = fit * t + 0.27886807f;                                         \
    fit = fit * t - 0.18628806f;                                         \
    fit = fit * t + 0.09678418f;                                         \
    fit = fit * t + 0.37409196f;                                         \
    fit = fit * t + 1.00002368f;                                         \
    fit = fit * t - 1.26551223f;                                         \
    const T tail = t * exp(fit - v * v);                                 \
    return v < 0.0f ? 2.0f - tail : tail;                                \
  }                                                                      \
  T name(T spot) {                                                       \
    const T d = 5.0f * log(0.01f * spot) + 0.35f;                        \
    return 0.5f * (spot * name##_erfc(-M_SQRT1_2_F * d) -                \
                   95.122942f * name##_erfc(-M_SQRT1_2_F * (d - 0.2f))); \
  }
DEFINE_PRICE(total_of, float)
#endif

#endif
