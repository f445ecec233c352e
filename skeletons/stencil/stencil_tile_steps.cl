// The kernel around osc_load_tile and osc_step, which differ between CPUs and GPUs.

#if OSC_GROUP > 1
#define OSC_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define OSC_BARRIER()
#endif

// What must be valid while `left` steps are still to come, of `steps` that give `size` cells.
OSC_INLINE osc_box osc_needed(int3 size, int steps, int left) {
  return (osc_box){(steps - left) * OSC_BEFORE, steps * OSC_BEFORE + size + left * OSC_AFTER};
}

// A tile gives `wide` by `tall` by `deep` cells.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_stencil(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_arrays arrays;
  const int steps = OSC_STEPS > 1 ? step_count : 1;
  const osc_grid grid = OSC_GRID(steps);
  const uint3 group = osc_group_place(across, down);
  const long x = grid.x.begin + group.x * wide;
  const long y = grid.y.begin + group.y * tall;
  const long z = grid.z.begin + group.z * deep;
  const int3 size = (int3)((int)min((long)wide, grid.x.end - x),
                           OSC_RANK < 2 ? 1 : (int)min((long)tall, grid.y.end - y),
                           OSC_RANK < 3 ? 1 : (int)min((long)deep, grid.z.end - z));
  osc_tile tile = {&arrays, x - steps * OSC_LEFT, y - steps * OSC_UP, z - steps * OSC_FRONT};
  tile.streams = streams;

  osc_load_tile(OSC_ARGUMENTS, &grid, &tile, osc_needed(size, steps, steps).high);
  OSC_BARRIER();
#if OSC_STEPS == 1
  tile.is_last_step = true;
  osc_step(OSC_ARGUMENTS, &grid, &tile, osc_needed(size, 1, 0));
#else
  // Where the border wraps, the cells beyond it are computed like any others.
  const long3 corner = (long3)(tile.x, tile.y, tile.z);
  const long3 extent = (long3)(grid.x.size, grid.y.size, grid.z.size);
  const int3 all_cells = osc_needed(size, steps, steps).high;
  const osc_box inside = {
      OSC_WRAPS ? (int3)(0) : convert_int3(max(-corner, (long3)(0))),
      OSC_WRAPS ? all_cells : convert_int3(min(extent - corner, convert_long3(all_cells)))};
  const bool has_border = any(inside.low > 0) || any(inside.high < all_cells);

  // PoCL 5 cannot compile barriers in a loop that might not run.
  int left = steps - 1;
  do {
    const osc_box now = osc_needed(size, steps, left);
    tile.is_last_step = left == 0;
    osc_step(OSC_ARGUMENTS, &grid, &tile,
             (osc_box){max(now.low, inside.low), min(now.high, inside.high)});
    tile.latest = OSC_CELLS - tile.latest;
    OSC_BARRIER();
    if (has_border && left > 0) {
      const osc_box read = {max(now.low, inside.low - OSC_BEFORE),
                            min(now.high, inside.high + OSC_AFTER)};
      osc_renew_border(OSC_ARGUMENTS, &grid, &tile, read, inside);
    }
    // Other drivers have miscompiled barriers under a condition.
    if (!OSC_PTX || has_border) OSC_BARRIER();
  } while (--left >= 0);
#endif
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
