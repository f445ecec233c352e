// An unsharp mask. A work-item takes HEIGHT rows. The two blurs commute, and with the one downwards
// first a single row has to be kept.

#define BINOMIAL(a, b, c, d, e) (0.0625f * ((a) + (e)) + 0.25f * ((b) + (d)) + 0.375f * (c))
#define SHARPENED(own, soft) ((own) + AMOUNT * ((own) - (soft)))

// `line` has two further places on each side, for the border.
INLINE void blur_down(IN(float) from, long y, float* line) {
  __global const float* rows[5];
  for (int k = 0; k < 5; ++k) rows[k] = from + LOWER(HIGHER(y + k - 2, 0), ROWS - 1) * COLUMNS;
  size_t x = 0;
  for (; x + 16 <= COLUMNS; x += 16) {
    IN_PRIVATE(line + x) =
        BINOMIAL(UNALIGNED(rows[0] + x), UNALIGNED(rows[1] + x), UNALIGNED(rows[2] + x),
                 UNALIGNED(rows[3] + x), UNALIGNED(rows[4] + x));
  }
  for (; x < COLUMNS; ++x) {
    line[x] = BINOMIAL(rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x]);
  }
  line[-2] = line[-1] = line[0];
  line[COLUMNS + 1] = line[COLUMNS] = line[COLUMNS - 1];
}

INLINE float sharpened_cell(float own, const float* at) {
  return SHARPENED(own, BINOMIAL(at[-2], at[-1], at[0], at[1], at[2]));
}

// Vectors go over whole cache lines of the result, and single cells take the rest.
KERNEL sharpen(IN(float) from, OUT(float) to) {
  float room[16 + COLUMNS + 2] __attribute__((aligned(64)));
  float* line = room + 16;
  const size_t top = get_global_id(0) * HEIGHT, bottom = LOWER(top + HEIGHT, ROWS);
  for (size_t y = top; y < bottom; ++y) {
    blur_down(from, y, line);
    const size_t first = y * COLUMNS;
    size_t x = 0;
    for (const size_t aligned = LOWER(-first % 16, COLUMNS); x < aligned; ++x) {
      to[first + x] = sharpened_cell(from[first + x], line + x);
    }
    for (; x + 16 <= COLUMNS; x += 16) {
      FETCH(from + first + 3 * COLUMNS + x);
      float* at = line + x;
      const float16 soft = BINOMIAL(IN_PRIVATE(at - 2), IN_PRIVATE(at - 1), IN_PRIVATE(at),
                                    IN_PRIVATE(at + 1), IN_PRIVATE(at + 2));
      STORE(SHARPENED(LOAD(from + first + x), soft), to + first + x);
    }
    for (; x < COLUMNS; ++x) to[first + x] = sharpened_cell(from[first + x], line + x);
  }
}
