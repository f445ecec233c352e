// The hand-fused programs for GPUs; it follows programs.cl. `parts` gets a Total from each group.

#define PADDED(i) ((i) + (i) / 16)
#define ROOM (PADDED(GROUP) + GROUP / 16)

Total total_of4(float4 v) {
  return join(join(total_of(v.x), total_of(v.y)), join(total_of(v.z), total_of(v.w)));
}

// Joins the work-items' totals in their order, in two steps of 16. `room` has ROOM places.
void store_group_total(Total own, __local Total* room, __global Total* total) {
  __local Total* runs = room + PADDED(GROUP);
  const uint item = get_local_id(0);
  room[PADDED(item)] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < GROUP / 16) {
    Total run = room[PADDED(16 * item)];
#pragma unroll
    for (uint k = 1; k < 16; ++k) run = join(run, room[PADDED(16 * item) + k]);
    runs[item] = run;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    Total all = runs[0];
#pragma unroll
    for (uint k = 1; k < GROUP / 16; ++k) all = join(all, runs[k]);
    *total = all;
  }
}

// Each work-item takes a run of neighbours, which keeps the order, with 8 loads in flight.
KERNEL join_parts(IN(Total) from, uint n, OUT(Total) parts) {
  __local Total room[ROOM];
  const uint length = (n + get_global_size(0) - 1) / get_global_size(0);
  const uint first = get_global_id(0) * length, last = min(first + length, n);
  Total total = NOTHING;
  for (uint i = first; i < last; i += 8) {
    Total batch[8];
#pragma unroll
    for (uint k = 0; k < 8; ++k) batch[k] = i + k < last ? from[i + k] : NOTHING;
#pragma unroll
    for (uint k = 0; k < 8; ++k) total = join(total, batch[k]);
  }
  store_group_total(total, room, parts + get_group_id(0));
}

#if defined(DRAWDOWN)

// A group loads a tile coalesced, and turns it round in local memory so that each work-item joins
// neighbours. LOADS is odd, which spreads their reads over the banks.
KERNEL fold(IN(float) x, uint n, OUT(Total) parts) {
  __local Total tile[LOADS * GROUP];
  __local Total room[ROOM];
  const uint item = get_local_id(0);
  const uint first = get_group_id(0) * LOADS * GROUP;
  float4 quads[LOADS];
  if (first + LOADS * GROUP <= n / 4) {
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) quads[k] = QUADS(x)[first + k * GROUP + item];
  } else {
    // Repeating the last element adds no fall.
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) {
      const uint4 at = min(4 * (first + k * GROUP + item) + (uint4)(0, 1, 2, 3), (uint4)(n - 1));
      quads[k] = (float4)(x[at.x], x[at.y], x[at.z], x[at.w]);
    }
  }
#pragma unroll
  for (uint k = 0; k < LOADS; ++k) tile[k * GROUP + item] = total_of4(quads[k]);
  barrier(CLK_LOCAL_MEM_FENCE);
  Total total = tile[item * LOADS];
#pragma unroll
  for (uint k = 1; k < LOADS; ++k) total = join(total, tile[item * LOADS + k]);
  store_group_total(total, room, parts + get_group_id(0));
}

#elif defined(JACOBI)

#if WIDTH == 4
typedef float4 Cells;
#define LEFT(own, next) (float4)(next, own.s012)
#define RIGHT(own, next) (float4)(own.s123, next)
#define TOTAL_OF total_of4
#else
typedef float Cells;
#define LEFT(own, next) next
#define RIGHT(own, next) next
#define TOTAL_OF total_of
#endif

// A work-item keeps WIDTH x HEIGHT cells in registers, and loads all before it stores any.
KERNEL relax(IN(float) from, OUT(float) to, OUT(Total) parts) {
  __local Total room[ROOM];
  const uint across = (COLUMNS + GROUP * WIDTH - 1) / (GROUP * WIDTH);
  const uint group = get_group_id(0);
  const uint x = (group % across * GROUP + get_local_id(0)) * WIDTH;
  const uint top = group / across * HEIGHT;
  Total total = NOTHING;
  if (x < COLUMNS) {
    Cells cells[HEIGHT + 2];
    float left[HEIGHT], right[HEIGHT];
#pragma unroll
    for (uint k = 0; k < HEIGHT + 2; ++k) {
      const uint y = top + k - 1;  // above the grid, this wraps round to beyond it
      cells[k] = y < ROWS ? *(__global const Cells*)(from + y * COLUMNS + x) : (Cells)(0.0f);
    }
#pragma unroll
    for (uint k = 0; k < HEIGHT; ++k) {
      const uint i = (top + k) * COLUMNS + x;
      left[k] = top + k < ROWS && x > 0 ? from[i - 1] : 0.0f;
      right[k] = top + k < ROWS && x + WIDTH < COLUMNS ? from[i + WIDTH] : 0.0f;
    }
#pragma unroll
    for (uint k = 0; k < HEIGHT; ++k) {
      const Cells own = cells[k + 1];
      const Cells next =
          0.25f * (LEFT(own, left[k]) + RIGHT(own, right[k]) + cells[k] + cells[k + 2]);
      if (top + k < ROWS) {
        *(__global Cells*)(to + (top + k) * COLUMNS + x) = next;
        total = join(total, TOTAL_OF(next - own));
      }
    }
  }
  store_group_total(total, room, parts + group);
}

#else

// Groups take tiles in turn, and each work-item has LOADS loads of 16 bytes in flight.
KERNEL fold(IN(float) x, uint n, OUT(Total) parts) {
  __local Total room[ROOM];
  const uint count = n / 4;
  const uint stride = get_num_groups(0) * LOADS * GROUP;
  Total total = NOTHING;
  uint slot = get_group_id(0) * LOADS * GROUP + get_local_id(0);
  for (; slot + (LOADS - 1) * GROUP < count; slot += stride) {
    float4 quads[LOADS];
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) quads[k] = QUADS(x)[slot + k * GROUP];
#pragma unroll
    for (uint k = 0; k < LOADS; ++k) total = join(total, total_of4(quads[k]));
  }
  for (; slot < count; slot += GROUP) total = join(total, total_of4(QUADS(x)[slot]));
  const uint last = 4 * count + get_global_id(0);
  if (last < n) total = join(total, total_of(x[last]));
  store_group_total(total, room, parts + get_group_id(0));
}

#endif
