// The hand-written stencil for GPUs, built for one size of grid. A work-item computes WIDTH x
// HEIGHT x DEPTH cells in registers, and the compiler loads each cell that they share once.

#if WIDTH == 4
typedef float4 cells;
#define LEFT(own, next) (float4)(next, own.s012)
#define RIGHT(own, next) (float4)(own.s123, next)
#else
typedef float cells;
#define LEFT(own, next) next
#define RIGHT(own, next) next
#endif

#define ROW(k, j) \
  ((size_t)clamp(z + (k), 0, PLANES - 1) * ROWS + clamp(y + (j), 0, ROWS - 1)) * COLUMNS
#define LOAD(k, j) (*(__global const cells*)(from + ROW(k, j) + x))

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void smooth(
    __global const float* restrict from, __global float* restrict to) {
  const uint across = (COLUMNS + LANES * WIDTH - 1) / (LANES * WIDTH);
  const uint group = get_group_id(0), item = get_local_id(0);
  const int x = (group % across * LANES + item % LANES) * WIDTH;
  const int y = (group / across * (GROUP / LANES) + item / LANES) * HEIGHT;
  const int z = PLANES > 1 ? get_group_id(1) * DEPTH : 0;
  if (x >= COLUMNS) return;

  cells results[DEPTH * HEIGHT];
#pragma unroll
  for (int n = 0; n < DEPTH * HEIGHT; ++n) {
    const int k = n / HEIGHT, j = n % HEIGHT;
    const cells own = LOAD(k, j);
    const cells around = LEFT(own, from[ROW(k, j) + max(x - 1, 0)]) +
                         RIGHT(own, from[ROW(k, j) + min(x + WIDTH, COLUMNS - 1)]) +
                         LOAD(k, j - 1) + LOAD(k, j + 1);
    results[n] = PLANES > 1 ? 0.25f * own + 0.125f * (around + LOAD(k - 1, j) + LOAD(k + 1, j))
                            : 0.5f * own + 0.125f * around;
  }
#pragma unroll
  for (int n = 0; n < DEPTH * HEIGHT; ++n) {
    const int k = n / HEIGHT, j = n % HEIGHT;
    if (z + k < PLANES && y + j < ROWS) *(__global cells*)(to + ROW(k, j) + x) = results[n];
  }
}
