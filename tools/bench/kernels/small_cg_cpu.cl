// A whole conjugate-gradient solve in one work-item: the grids fit one core's cache, and waking
// the other cores takes longer than an iteration. `work` has room for four grids.

#define ACROSS (SIDE / 16)
#define VECTORS (SIDE * ACROSS)

typedef struct __attribute__((packed, aligned(4))) {
  float16 value;
} Unaligned;
#define SHIFTED(pointer, by) \
  (((__global const Unaligned*)((__global float*)(pointer) + (by)))->value)

float lane_sum(float8 v) {
  const float4 four = v.lo + v.hi;
  return (four.x + four.y) + (four.z + four.w);
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void solve(
    __global const float16* restrict b, uint iterations, __global float16* restrict x,
    __global float16* work) {
  __global float16* r = work;
  __global float16* q = r + VECTORS;
  // With a row of zeros above it and one below.
  __global float16* p = q + VECTORS + ACROSS;
  for (int k = 0; k < ACROSS; ++k) p[k - ACROSS] = p[VECTORS + k] = 0.0f;

  float16 sum = 0.0f;
  for (int i = 0; i < VECTORS; ++i) {
    x[i] = 0.0f;
    r[i] = p[i] = b[i];
    sum += b[i] * b[i];
  }
  float rr = lane_sum(sum.lo + sum.hi);

  for (uint step = 0; step < iterations; ++step) {
    sum = 0.0f;
    for (int row = 0; row < VECTORS; row += ACROSS) {
      float16 row_sum = 0.0f;
#pragma unroll
      for (int k = 0; k < ACROSS; ++k) {
        const int i = row + k;
        float16 left = SHIFTED(p + i, -1), right = SHIFTED(p + i, 1);
        if (k == 0) left.s0 = 0.0f;
        if (k == ACROSS - 1) right.sf = 0.0f;
        const float16 own = p[i];
        const float16 value = 4.0f * own - (left + right + p[i - ACROSS] + p[i + ACROSS]);
        q[i] = value;
        row_sum += own * value;
      }
      sum += row_sum;
    }
    const float alpha = rr / lane_sum(sum.lo + sum.hi);
    sum = 0.0f;
    for (int i = 0; i < VECTORS; ++i) {
      const float16 value = r[i] - alpha * q[i];
      r[i] = value;
      sum += value * value;
    }
    const float next = lane_sum(sum.lo + sum.hi);
    const float beta = next / rr;
    for (int i = 0; i < VECTORS; ++i) {
      const float16 direction = p[i];
      x[i] += alpha * direction;
      p[i] = r[i] + beta * direction;
    }
    rr = next;
  }
}
