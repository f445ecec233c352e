// An unsharp mask. A work-item makes WIDTH x HEIGHT cells in registers. The cells around them are
// some other work-item's own, so they come from the cache.

#define BINOMIAL(a, b, c, d, e) (0.0625f * ((a) + (e)) + 0.25f * ((b) + (d)) + 0.375f * (c))

#if WIDTH == 4

typedef float4 Cells;

Cells across(IN(float) row, uint x, Cells own) {
  const float2 left = x > 0 ? *(__global const float2*)(row + x - 2) : own.xx;
  const float2 right = x + 4 < COLUMNS ? *(__global const float2*)(row + x + 4) : own.ww;
  return BINOMIAL((float4)(left, own.xy), (float4)(left.y, own.xyz), own,
                  (float4)(own.yzw, right.x), (float4)(own.zw, right));
}

#else

typedef float Cells;

Cells across(IN(float) row, int x, Cells own) {
  return BINOMIAL(row[max(x - 2, 0)], row[max(x - 1, 0)], own, row[min(x + 1, COLUMNS - 1)],
                  row[min(x + 2, COLUMNS - 1)]);
}

#endif

KERNEL sharpen(IN(float) from, OUT(float) to) {
  const uint x = get_global_id(0) * WIDTH;
  const int top = get_group_id(1) * HEIGHT;
  if (x >= COLUMNS) return;
  Cells own[HEIGHT + 4], blurred[HEIGHT + 4];
#pragma unroll
  for (int k = 0; k < HEIGHT + 4; ++k) {
    __global const float* row = from + clamp(top + k - 2, 0, ROWS - 1) * COLUMNS;
    own[k] = *(__global const Cells*)(row + x);
    blurred[k] = across(row, x, own[k]);
  }
#pragma unroll
  for (int k = 0; k < HEIGHT; ++k) {
    const Cells soft =
        BINOMIAL(blurred[k], blurred[k + 1], blurred[k + 2], blurred[k + 3], blurred[k + 4]);
    const Cells sharp = own[k + 2] + AMOUNT * (own[k + 2] - soft);
    if (top + k < ROWS) *(__global Cells*)(to + (top + k) * COLUMNS + x) = sharp;
  }
}
