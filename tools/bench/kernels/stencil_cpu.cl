// The hand-written stencil for CPUs, built for one size of grid. A work-item takes a band of rows
// through all planes, so that the neighbouring planes are still in its cache.

typedef struct __attribute__((packed, aligned(4))) {
  float16 value;
} Unaligned;
#define MANY(pointer) (((__global const Unaligned*)(pointer))->value)
#define ONE(pointer) (*(pointer))

#if STREAMING && defined(__clang__)
#define STORE(value, pointer) __builtin_nontemporal_store(value, (__global float16*)(pointer))
#else
#define STORE(value, pointer) (*(__global float16*)(pointer) = (value))
#endif

#define AROUND(READ, left, right) \
  (READ(own + (left)) + READ(own + (right)) + READ(up + x) + READ(down + x))
#if PLANES > 1
#define CELL(READ, left, right) \
  0.25f * READ(own + x) + 0.125f * (AROUND(READ, left, right) + READ(front + x) + READ(back + x))
#else
#define CELL(READ, left, right) 0.5f * READ(own + x) + 0.125f * AROUND(READ, left, right)
#endif

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void smooth(
    __global const float* restrict from, __global float* restrict to) {
  const long first = get_global_id(0) * BAND, last = min(first + BAND, (long)ROWS);
  for (long z = 0; z < PLANES; ++z) {
    for (long y = first; y < last; ++y) {
      const long start = (z * ROWS + y) * COLUMNS;
      __global const float* own = from + start;
      __global const float* up = y > 0 ? own - COLUMNS : own;
      __global const float* down = y + 1 < ROWS ? own + COLUMNS : own;
      __global const float* front = z > 0 ? own - ROWS * COLUMNS : own;
      __global const float* back = z + 1 < PLANES ? own + ROWS * COLUMNS : own;
      long x = 0;
      for (const long aligned = min(16 - start % 16, (long)COLUMNS); x < aligned; ++x) {
        to[start + x] = CELL(ONE, max(x - 1, 0L), min(x + 1, COLUMNS - 1L));
      }
      for (; x + 16 < COLUMNS; x += 16) STORE(CELL(MANY, x - 1, x + 1), to + start + x);
      for (; x < COLUMNS; ++x) to[start + x] = CELL(ONE, x - 1, min(x + 1, COLUMNS - 1L));
    }
  }
}
