// Many inputs with few reads of each, on a CPU. The processor cannot follow so many streams by
// itself, and it can write past its caches only in whole lines. So the inputs are prefetched, and
// the results collect in a pack that is aligned in the outputs, wherever the rows end.

// Cells are computed a pack at a time, which near the end of a row lies across two stored packs.
#define OSC_PACKS_MEMBER(k) osc_output##k out##k[3 * OSC_PACK] __attribute__((aligned(128)));
typedef struct {
  OSC_EACH_OUTPUT(OSC_PACKS_MEMBER)
} osc_packs;

#define OSC_COLLECT(k) packs->out##k[OSC_PACK + origin + x] = OSC_OUTPUT(result, k);
#define OSC_COMPUTE(space)                                                                    \
  const osc_result result = osc_apply_in(OSC_ARGUMENTS, grid, tile, space, row + x, x, y, z); \
  OSC_EACH_OUTPUT(OSC_COLLECT)

#define OSC_AHEAD 512
#define OSC_NEAR(dx, dy, dz) (row + from + dx + (dz * grid->y.size + dy) * grid->x.size)
// The read of the cell itself is usually masked, as for a wall. AMD's cores wait for its line even
// if no lane takes it.
#define OSC_PREFETCH_READ(k, dx, dy, dz, again)               \
  OSC_PREFETCH(tile->in##k + OSC_NEAR(dx, dy, dz), OSC_AHEAD) \
  if (OSC_WAITS_IF_MASKED & again & ((dy | dz) != 0)) {       \
    OSC_PREFETCH(tile->in##k + OSC_NEAR(0, 0, 0), OSC_AHEAD)  \
  }

// Computes at most a pack of cells, from column `from` to `to`. Column 0 would be at `row` in the
// inputs, and at `origin` in the pack.
OSC_INLINE void osc_collect(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                            osc_packs* packs, long row, long origin, long from, long to, long y,
                            long z, bool is_plain) {
  OSC_EACH_FIRST_READ(OSC_PREFETCH_READ)
  const long last_pack = min(grid->x.size - OSC_RIGHT, grid->x.end) - OSC_PACK;
  const bool has_packs = is_plain && last_pack >= max((long)OSC_LEFT, grid->x.begin);
  const long begin = clamp((long)OSC_LEFT, from, to);
  const long end = has_packs ? clamp(last_pack + OSC_PACK, begin, to) : begin;
  if (begin < end) {
    const long first = min(begin, last_pack);
    OSC_ONE_VECTOR(OSC_PACK) for (long k = 0; k < OSC_PACK; ++k) {
      const long x = first + k;
      OSC_COMPUTE(osc_in_rows)
    }
  }
  OSC_SCALAR_LOOP for (long k = from; k < to - (end - begin); ++k) {
    const long x = k < begin ? k : k + end - begin;
    OSC_COMPUTE(osc_in_global)
  }
}

#define OSC_STORED_PACK(k) , packs.out##k + OSC_PACK
#define OSC_STORED_CELL(k) , packs.out##k[OSC_PACK + own - start]

// One work-item computes `share` of the `count` cells.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_stencil(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_grid grid = OSC_GRID(1);
  const osc_tile tile = {OSC_EACH_INPUT(OSC_INPUT_ADDRESS)};
  const long lead = OSC_STORE_LEAD(0);
  osc_packs packs;
  // The targets of the pack's first cell, of the next cell to compute, and of the end of the share.
  long start = get_group_id(0) * share - lead, target = max(start, 0L);
  const long end = min(start + (long)share, (long)count);

  while (target < end) {
    const long3 cell = osc_cell_of(&grid, target);
    const long row = osc_source(&grid, cell.x, cell.y, cell.z) - cell.x;
    const long to_column = cell.x - target, row_end = min(grid.x.end - to_column, end);
    const bool is_plain = !OSC_HAS_SEAM && !osc_row_needs_fill(&grid, cell.y, cell.z);
    while (target < row_end) {
      const long stop = min(start + OSC_PACK, row_end);
      osc_collect(OSC_ARGUMENTS, &grid, &tile, &packs, row, -start - to_column, target + to_column,
                  stop + to_column, cell.y, cell.z, is_plain);
      target = stop;
      const bool is_full = stop == start + OSC_PACK;
      if (is_full && start >= 0) {
        osc_store_many(OSC_ARGUMENTS, start OSC_EACH_OUTPUT(OSC_STORED_PACK));
      } else if (is_full || stop == end) {
        OSC_SCALAR_LOOP for (long own = max(start, 0L); own < stop; ++own) {
          osc_store_one(OSC_ARGUMENTS, own OSC_EACH_OUTPUT(OSC_STORED_CELL));
        }
      }
      if (is_full) start = stop;
    }
  }
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
