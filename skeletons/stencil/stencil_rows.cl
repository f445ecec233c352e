// One step on a CPU, whose caches do what a copy in local memory would. One work-item walks a box
// of `wide` by `tall` by `deep` cells, in storage order for the sake of folds.

// Of a window, only the last plane, or else the last row, is not in the caches.
#define OSC_FRONTIER ((OSC_BACK > 0 ? OSC_BACK * grid->y.size : OSC_DOWN) * grid->x.size)
#define OSC_PREFETCH_FRONTIER(k) \
  OSC_PREFETCH_PACK(tile->in##k + first_cell + x + OSC_FRONTIER, OSC_AHEAD_IN_TILE)

// The results at the end of a row and at the beginning of the next wait until they fill an aligned
// pack, which can go past the cache. They have room for a whole pack on either side.
#define OSC_DECLARE_WAITING(k) osc_output##k of##k[3 * OSC_PACK];
typedef struct {
  OSC_EACH_OUTPUT(OSC_DECLARE_WAITING)
} osc_waiting;
#define OSC_WAITING(k) (waiting->of##k + OSC_PACK)

#define OSC_KEEP_CELL(k) OSC_WAITING(k)[count] = OSC_OUTPUT(result, k);
#define OSC_KEEP_PACK(k) \
  __builtin_memcpy(OSC_WAITING(k) + count - (from - x), pack##k.item, sizeof pack##k.item);
#define OSC_TAKE_PACK(k) __builtin_memcpy(pack##k.item, OSC_WAITING(k), sizeof pack##k.item);
#define OSC_TAKE_CELL(k) , OSC_WAITING(k)[own]

OSC_INLINE void osc_store_waiting(OSC_PARAMETERS, osc_waiting* waiting, long target, long count) {
  if (count == OSC_PACK) {
    OSC_EACH_OUTPUT(OSC_DECLARE_RESULTS)
    OSC_EACH_OUTPUT(OSC_TAKE_PACK)
    OSC_STORE_RESULTS(target);
    return;
  }
  for (long own = 0; own < count; ++own) {
    osc_store_one(OSC_ARGUMENTS, target + own OSC_EACH_OUTPUT(OSC_TAKE_CELL));
  }
}

// Returns how many results wait after the row, which is none unless the next one `follows` it.
OSC_INLINE long osc_walk_row(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile, long width,
                             int y, int z, bool has_packs, osc_waiting* waiting, long count,
                             bool follows) {
  const long row = tile->y + y, plane = tile->z + z;
  const long first_cell = osc_source(grid, tile->x, row, plane);
  const long first_target = osc_target(grid, tile->x, row, plane);
  const long begin = max(OSC_LEFT - tile->x, 0L);
  const long end = min(width, grid->x.size - OSC_RIGHT - tile->x);
  has_packs &= end - begin >= OSC_PACK && !osc_row_needs_fill(grid, row, plane);

  OSC_SCALAR_LOOP for (long from = 0; from < width;) {
    if (has_packs && from >= begin && from < end) {
      long size = min(OSC_PACK - (long)OSC_STORE_LEAD(first_target + from), end - from);
      do {
        const long x = min(from, end - OSC_PACK);
        OSC_EACH_INPUT(OSC_PREFETCH_FRONTIER)
        OSC_COMPUTE_PACK(x)
        if (size < OSC_PACK) {
          OSC_EACH_OUTPUT(OSC_KEEP_PACK)
          break;
        }
        OSC_STORE_RESULTS(first_target + x);
        from += OSC_PACK;
        size = min((long)OSC_PACK, end - from);
      } while (size > 0);
      from += size;
      count += size;
    } else {
      const long x = tile->x + from++;
      const osc_result result = osc_apply_in(OSC_ARGUMENTS, grid, tile, osc_in_global,
                                             osc_source(grid, x, row, plane), x, row, plane);
      OSC_EACH_OUTPUT(OSC_KEEP_CELL)
      ++count;
    }
    if (OSC_STORE_LEAD(first_target + from) == 0 || (from == width && !follows)) {
      osc_store_waiting(OSC_ARGUMENTS, waiting, first_target + from - count, count);
      count = 0;
    }
  }
  return count;
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_stencil(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_grid grid = OSC_GRID(1);
  const uint3 group = osc_group_place(across, down);
  const osc_tile tile = {OSC_EACH_INPUT(OSC_INPUT_ADDRESS) grid.x.begin + group.x * wide,
                         grid.y.begin + group.y * tall, grid.z.begin + group.z * deep};
  const long width = min((long)wide, grid.x.end - tile.x);
  const int height = min((long)tall, grid.y.end - tile.y);
  osc_waiting waiting;
  long count = 0;

  for (int z = 0; z < deep && tile.z + z < grid.z.end; ++z) {
    for (int y = 0; y < height; ++y) {
      count = osc_walk_row(OSC_ARGUMENTS, &grid, &tile, width, y, z, !OSC_HAS_SEAM, &waiting, count,
                           width == grid.x.size && y + 1 < height);
    }
  }
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
