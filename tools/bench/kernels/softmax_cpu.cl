// Softmax of rows that stay in the cache. A work-item takes HEIGHT rows, BATCH at a time. A batch
// fills whole cache lines, so its stores can stream whatever a row's length.

// The last vector ends with its row, and may overlap the one before it.
#define LAST (COLUMNS - 16)
#define LANE (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

INLINE float highest_lane(float16 v) {
  const float8 eight = HIGHER(v.lo, v.hi);
  const float4 four = HIGHER(eight.lo, eight.hi);
  const float2 two = HIGHER(four.lo, four.hi);
  return HIGHER(two.x, two.y);
}

INLINE float sum_of_lanes(float16 v) {
  const float8 eight = v.lo + v.hi;
  const float4 four = eight.lo + eight.hi;
  return (four.x + four.z) + (four.y + four.w);
}

INLINE float highest(IN(float) row) {
  float16 high = UNALIGNED(row + LAST);
  for (size_t x = 0; x < LAST; x += 16) high = HIGHER(high, UNALIGNED(row + x));
  return highest_lane(high);
}

// Returns their sum. Meanwhile the next batch comes in from memory.
INLINE float exponentials(IN(float) row, float high, float* to) {
  const float16 last = two_to_the((UNALIGNED(row + LAST) - high) * M_LOG2E_F);
  float16 sum = LANE < (16 - COLUMNS % 16) % 16 ? 0.0f : last;
  FETCH(row + BATCH * COLUMNS + LAST);
  for (size_t x = 0; x < LAST; x += 16) {
    FETCH(row + BATCH * COLUMNS + x);
    const float16 e = two_to_the((UNALIGNED(row + x) - high) * M_LOG2E_F);
    IN_PRIVATE(to + x) = e;
    sum += e;
  }
  IN_PRIVATE(to + LAST) = last;
  return sum_of_lanes(sum);
}

INLINE void multiply(float* row, float scale) {
  const float16 last = IN_PRIVATE(row + LAST);
  for (size_t x = 0; x < LAST; x += 16) IN_PRIVATE(row + x) *= scale;
  IN_PRIVATE(row + LAST) = last * scale;
}

KERNEL softmax(IN(float) from, OUT(float) to) {
  float batch[BATCH * COLUMNS] __attribute__((aligned(64)));
  const size_t top = get_global_id(0) * HEIGHT, bottom = LOWER(top + HEIGHT, ROWS);
  for (size_t y = top; y < bottom; y += BATCH) {
    // A loop for each step lets the processor overlap the steps of short rows.
    const size_t rows = LOWER(BATCH, bottom - y), first = y * COLUMNS;
    float totals[BATCH];
    for (size_t r = 0; r < rows; ++r) totals[r] = highest(from + first + r * COLUMNS);
    for (size_t r = 0; r < rows; ++r) {
      totals[r] = exponentials(from + first + r * COLUMNS, totals[r], batch + r * COLUMNS);
    }
    for (size_t r = 0; r < rows; ++r) multiply(batch + r * COLUMNS, 1.0f / totals[r]);
    size_t i = 0;
    for (; i + 16 <= rows * COLUMNS; i += 16) STORE(IN_PRIVATE(batch + i), to + first + i);
    for (; i < rows * COLUMNS; ++i) to[first + i] = batch[i];
  }
}
