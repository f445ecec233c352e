// A CPU computes a row in packs, which the compiler turns into vector instructions.

#define OSC_COLLECT(k) pack##k.item[dx] = OSC_OUTPUT(result, k);
#define OSC_COMPUTE_PACK(x)                                                      \
  OSC_EACH_OUTPUT(OSC_DECLARE_RESULTS)                                           \
  OSC_FOR_PACK(dx) {                                                             \
    const osc_result result =                                                    \
        osc_apply(OSC_ARGUMENTS, grid, tile, first_cell + x + dx, x + dx, y, z); \
    OSC_EACH_OUTPUT(OSC_COLLECT)                                                 \
  }

// Of a window in global memory, only the last plane, or else the last row, is not in the caches.
#ifdef OSC_INPUT_ADDRESS
#define OSC_FRONTIER ((OSC_BACK > 0 ? OSC_BACK * grid->y.size : OSC_DOWN) * grid->x.size)
#define OSC_PREFETCH_FRONTIER(k) \
  OSC_PREFETCH_PACK(tile->in##k + first_cell + x + OSC_FRONTIER, OSC_AHEAD_IN_TILE)
#else
#define OSC_PREFETCH_FRONTIER(k)
#endif

#define OSC_OWN_RESULT(k) , pack##k.item[own - x]

// Stores the results for at least a pack of cells in a row of the tile. Packs are aligned, so that
// they can go past the cache; those at the ends move inwards, and store only their own share.
OSC_INLINE void osc_finish_row(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                               long first_cell, long begin, long end, int y, int z) {
  const long first_target = osc_target(grid, tile->x, tile->y + y, tile->z + z);
  const long lead = OSC_STORE_LEAD(first_target + begin);
  osc_stream &= tile->streams;
  for (long next = begin - lead; next < end; next += OSC_PACK) {
    const long from = max(next, begin), to = min(next + OSC_PACK, end);
    const long x = min(from, end - OSC_PACK);
    OSC_EACH_INPUT(OSC_PREFETCH_FRONTIER)
    OSC_COMPUTE_PACK(x)
    if (to - from == OSC_PACK) {
      OSC_STORE_RESULTS(first_target + x);
    } else {
      for (long own = from; own < to; ++own) {
        osc_store_one(OSC_ARGUMENTS, first_target + own OSC_EACH_OUTPUT(OSC_OWN_RESULT));
      }
    }
  }
}
