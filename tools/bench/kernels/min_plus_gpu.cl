// A group takes 128 x 128 results and a work-item 8 x 8, as four squares of 4 x 4. Slices of both
// inputs, 8 deep, alternate between two local buffers. Infinity pads the last slice.

#define EACH(i, count) _Pragma("unroll") for (uint i = 0; i < count; ++i)

#define FETCH(first)                                                                         \
  EACH(w, 4) {                                                                               \
    next_a[w] = first + id % 8 < d ? a[a_rows[w] + first] : INFINITY;                        \
    next_b[w] = first + id / 128 + 2 * w < d ? b[(first + 2 * w) * m + b_column] : INFINITY; \
  }

kernel __attribute__((reqd_work_group_size(256, 1, 1))) void min_plus(
    global const float* restrict a, global const float* restrict b, global float* restrict c,
    uint n, uint d, uint m) {
  // The padding of `as` spreads the transposing stores over all banks.
  local float4 as[2][8][33], bs[2][8][32];
  const uint id = get_local_id(0), x = id % 16, y = id / 16;
  const uint top = get_group_id(1) * 128, side = get_group_id(0) * 128;

  uint a_rows[4];
  EACH(w, 4) a_rows[w] = min(top + id / 8 + 32 * w, n - 1) * d + id % 8;
  const uint b_column = id / 128 * m + min(side + id % 128, m - 1);

  float best[8][8], next_a[4], next_b[4];
  EACH(i, 8) EACH(j, 8) best[i][j] = INFINITY;
  FETCH(0)
  for (uint first = 0, stage = 0; first < d; first += 8, stage ^= 1) {
    EACH(w, 4) {
      ((local float*)as[stage][id % 8])[id / 8 + 32 * w] = next_a[w];
      ((local float*)bs[stage][id / 128 + 2 * w])[id % 128] = next_b[w];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FETCH(first + 8)
    EACH(k, 8) {
      const float4 p = as[stage][k][y], q = as[stage][k][16 + y];
      const float4 r = bs[stage][k][x], s = bs[stage][k][16 + x];
      const float row[8] = {p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w};
      const float column[8] = {r.x, r.y, r.z, r.w, s.x, s.y, s.z, s.w};
      EACH(i, 8) EACH(j, 8) best[i][j] = min(best[i][j], row[i] + column[j]);
    }
  }
  EACH(i, 8) EACH(j, 8) {
    const uint row = top + i / 4 * 64 + y * 4 + i % 4, column = side + j / 4 * 64 + x * 4 + j % 4;
    if (row < n && column < m) c[row * m + column] = best[i][j];
  }
}
