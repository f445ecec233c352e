// The hand-fused programs for CPUs; it follows programs.cl. A work-group is one work-item, which
// loops over a chunk with explicit vectors and stores its Total in `parts`.

// Chunks start at multiples of 16, so vectors are aligned.
size_t chunk_start(size_t chunk, size_t n) {
  return chunk == get_global_size(0) ? n : n * chunk / get_global_size(0) / 16 * 16;
}
#define FIRST chunk_start(get_global_id(0), n)
#define LAST chunk_start(get_global_id(0) + 1, n)

Total with_elements(Total total, IN(float) x, size_t first, size_t last) {
  for (size_t i = first; i < last; ++i) total = join(total, total_of(x[i]));
  return total;
}

KERNEL join_parts(IN(Total) from, uint n, OUT(Total) parts) {
  Total total = NOTHING;
  for (uint i = 0; i < n; ++i) total = join(total, from[i]);
  *parts = total;
}

#if defined(STATISTICS)

KERNEL fold(IN(float) x, uint n, OUT(Total) parts) {
  const size_t last = LAST;
  size_t i = FIRST;
  float16 sum = 0.0f, squares = 0.0f, low = INFINITY, high = -INFINITY;
  for (; i + 16 <= last; i += 16) {
    const float16 v = LOAD(x + i);
    sum += v;
    squares += v * v;
    low = LOWER(low, v);
    high = HIGHER(high, v);
  }
  const Lanes a = {sum}, b = {squares}, c = {low}, d = {high};
  Total total = NOTHING;
  for (int k = 0; k < 16; ++k) {
    total = join(total, (float4)(a.each[k], b.each[k], c.each[k], d.each[k]));
  }
  parts[get_global_id(0)] = with_elements(total, x, i, last);
}

#elif defined(DRAWDOWN)

KERNEL fold(IN(float) x, uint n, OUT(Total) parts) {
  const size_t last = LAST;
  size_t i = FIRST;
  float16 fall = 0.0f, peak = -INFINITY, trough = INFINITY;
  for (; i + 16 <= last; i += 16) {
    const float16 v = LOAD(x + i);
    // The running peak within the vector, in four doubling steps.
    float16 running = HIGHER(v, v.s0022446688aaccee);
    running = HIGHER(running, running.s011145558999cddd);
    running = HIGHER(running, running.s0123333389abbbbb);
    running = HIGHER(running, running.s0123456777777777);
    const float16 below = HIGHER(peak, running) - v;
    fall = HIGHER(fall, below);
    peak = HIGHER(peak, running.sffffffffffffffff);
    trough = LOWER(trough, v);
  }
  const Lanes falls = {fall}, troughs = {trough};
  Total total = run_of(0.0f, peak.s0, INFINITY);
  for (int k = 0; k < 16; ++k) {
    total.fall = fmax(total.fall, falls.each[k]);
    total.trough = fmin(total.trough, troughs.each[k]);
  }
  parts[get_global_id(0)] = with_elements(total, x, i, last);
}

#elif defined(JACOBI)

// Stores one cell, and returns its change.
Total relax_cell(IN(float) from, OUT(float) to, size_t y, size_t x) {
  const size_t i = y * COLUMNS + x;
  to[i] = 0.25f * ((x > 0 ? from[i - 1] : 0.0f) + (x + 1 < COLUMNS ? from[i + 1] : 0.0f) +
                   (y > 0 ? from[i - COLUMNS] : 0.0f) + (y + 1 < ROWS ? from[i + COLUMNS] : 0.0f));
  return total_of(to[i] - from[i]);
}

// A work-item takes HEIGHT rows. Vectors go over whole cache lines, and single cells take the rest.
KERNEL relax(IN(float) from, OUT(float) to, OUT(Total) parts) {
  const size_t top = get_global_id(0) * HEIGHT, bottom = LOWER(top + HEIGHT, ROWS);
  Total total = NOTHING;
  float16 largest = 0.0f;
  for (size_t y = top; y < bottom; ++y) {
    size_t x = 0;
    for (const size_t aligned = LOWER(-y * COLUMNS % 16, COLUMNS); x < aligned; ++x) {
      total = join(total, relax_cell(from, to, y, x));
    }
    for (; x + 16 <= COLUMNS; x += 16) {
      __global const float* at = from + y * COLUMNS + x;
      const float16 own = LOAD(at);
      const float16 left =
          x > 0 ? UNALIGNED(at - 1) : (float16)(0.0f, own.s012, own.s3456, own.s789abcde);
      const float16 right = x + 16 < COLUMNS ? UNALIGNED(at + 1)
                                             : (float16)(own.s12345678, own.s9abc, own.sdef, 0.0f);
      const float16 up = y > 0 ? UNALIGNED(at - COLUMNS) : (float16)(0.0f);
      const float16 down = y + 1 < ROWS ? UNALIGNED(at + COLUMNS) : (float16)(0.0f);
      const float16 next = 0.25f * (left + right + up + down);
      STORE(next, to + y * COLUMNS + x);
      const float16 change = HIGHER(next - own, own - next);
      largest = HIGHER(largest, change);
    }
    for (; x < COLUMNS; ++x) total = join(total, relax_cell(from, to, y, x));
  }
  const Lanes lanes = {largest};
  for (int k = 0; k < 16; ++k) total = join(total, lanes.each[k]);
  parts[get_global_id(0)] = total;
}

#else

#if defined(FILTERED_SUM)

float16 terms_of(float16 v) { return v < 0.5f ? v * v : 0.0f; }

#elif defined(OPTION_PRICES)

DEFINE_PRICE(terms_of, float16)

#endif

KERNEL fold(IN(float) x, uint n, OUT(Total) parts) {
  const size_t last = LAST;
  size_t i = FIRST;
  float16 a = 0.0f, b = 0.0f;
  for (; i + 32 <= last; i += 32) {
    a += terms_of(LOAD(x + i));
    b += terms_of(LOAD(x + i + 16));
  }
  const Lanes sums = {a + b};
  Total total = NOTHING;
  for (int k = 0; k < 16; ++k) total += sums.each[k];
  parts[get_global_id(0)] = with_elements(total, x, i, last);
}

#endif
