// A work-item takes 512 x 16 results. It copies its columns of `b` into a panel that fits the first
// cache, and folds 4 x 16 results at a time in registers.

#define EACH(i, count) _Pragma("unroll") for (uint i = 0; i < count; ++i)
#define DEPTH 256

float16 load_some(global const float* from, uint count) {
  if (count == 16) return vload16(0, from);
  float some[16] = {0};
  for (uint j = 0; j < count; ++j) some[j] = from[j];
  return vload16(0, some);
}

void store_some(float16 values, global float* to, uint count) {
  if (count == 16) return vstore16(values, 0, to);
  float some[16];
  vstore16(values, 0, some);
  for (uint j = 0; j < count; ++j) to[j] = some[j];
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void min_plus(global const float* restrict a,
                                                                    global const float* restrict b,
                                                                    global float* restrict c,
                                                                    uint n, uint d, uint m) {
  const uint side = get_group_id(0) * 16, width = min(m - side, 16U);
  const uint top = get_group_id(1) * 512, height = min(n - top, 512U);
  float16 panel[DEPTH], totals[512];
  for (uint row = 0; row < height + 3 && row < 512; ++row) totals[row] = INFINITY;

  for (uint first = 0; first < d; first += DEPTH) {
    const ulong depth = min(d - first, (uint)DEPTH);
    for (ulong k = 0; k < depth; ++k) panel[k] = load_some(b + (first + k) * m + side, width);
    for (uint row = 0; row < height; row += 4) {
      global const float* rows[4];
      float16 best[4];
      EACH(i, 4) {
        rows[i] = a + (ulong)min(top + row + i, n - 1) * d + first;
        best[i] = totals[row + i];
      }
      for (ulong k = 0; k < depth; ++k) {
        EACH(i, 4) {
          const float16 sum = rows[i][k] + panel[k];
          best[i] = best[i] < sum ? best[i] : sum;
        }
      }
      EACH(i, 4) totals[row + i] = best[i];
    }
  }
  for (uint row = 0; row < height; ++row) {
    store_some(totals[row], c + (ulong)(top + row) * m + side, width);
  }
}
