// What the hand-fused kernels for CPUs begin with. A work-group is one work-item, which loops with
// explicit vectors.

// Without AVX-512, Clang warns at each call that passes a float16.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpsabi"
#endif

#define KERNEL __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
#define INLINE __attribute__((always_inline))
#define IN(type) __global const type* restrict
#define OUT(type) __global type* restrict

// One instruction each, where fmin and fmax also look for NaN.
#define LOWER(a, b) ((a) < (b) ? (a) : (b))
#define HIGHER(a, b) ((a) > (b) ? (a) : (b))

typedef union {
  float16 all;
  float each[16];
} Lanes;

typedef struct __attribute__((packed, aligned(4))) {
  float16 value;
} Unaligned;

#define LOAD(pointer) (*(__global const float16*)(pointer))
#define UNALIGNED(pointer) (((__global const Unaligned*)(pointer))->value)
#define IN_PRIVATE(pointer) (((__private Unaligned*)(pointer))->value)

// A non-temporal store saves reading the line that it is about to overwrite.
#if STREAMING && defined(__clang__)
#define STORE(value, pointer) __builtin_nontemporal_store(value, (__global float16*)(pointer))
#else
#define STORE(value, pointer) (*(__global float16*)(pointer) = (value))
#endif

// A driver may leave out OpenCL's own prefetch.
#ifdef __clang__
#define FETCH(pointer) __builtin_prefetch((const void*)(size_t)(pointer))
#else
#define FETCH(pointer) prefetch(pointer, 16)
#endif

// For v <= 0, with a relative error below 4e-7, and no less than 2^-125. A driver's exp2 is a call
// that also serves every other argument.
INLINE float16 two_to_the(float16 v) {
  v = HIGHER(v, -125.0f);
  // This leaves the nearest whole number in the lowest bits.
  const float16 shifted = v + 0x1.8p23f;
  const float16 rest = v - (shifted - 0x1.8p23f);
  // The polynomial through the six Chebyshev points of [-1/2, 1/2].
  float16 fit = 0.00133908634f * rest + 0.00967603192f;
  fit = fit * rest + 0.0555035711f;
  fit = fit * rest + 0.240221075f;
  fit = fit * rest + 0.693147188f;
  fit = fit * rest + 1.00000008f;
  return as_float16(as_uint16(fit) + (as_uint16(shifted) << 23));
}
