// A group computes one tile through all levels. A level applies the joints of the one before it and
// then its hook, to the cells of its box that are in the grid. Those that are not get what the
// border of their reader says, so each Stencil sees what it would in a kernel of its own.

// Cells, counted from the tile's first, without `high`.
typedef struct {
  int3 low, high;
} osc_box;

typedef struct {
  long x, y, z;
  // What a tile at the end of the grid lacks of its full size.
  int3 missing;
  // As far as any box goes.
  osc_box in_grid;
  // How far on the next group's tile is. A CPU fetches that while memory would be idle.
  long next;
} osc_tile;

#define OSC_ITEM_NUMBER (OSC_GROUP == 1 ? 0 : (int)get_local_id(0))
#define OSC_FOR(i, count) OSC_UNROLL for (int i = 0; i < (count); ++i)
#define OSC_INSIDE(axis, place) (OSC_WRAPS ? osc_inside(place, grid->axis.size, OSC_BORDER) : place)

// Joints that share a slot must not share arithmetic, which might then be contracted differently.
#define OSC_APART(cell, sibling) (&cell + (uint)osc_zero * (sibling * OSC_PACK))
#define OSC_WINDOW(type, cell, k, level, checked, left, right, up, down, front, back)      \
  ((type){0,                                                                               \
          (local void*)cell,                                                               \
          0,                                                                               \
          {osc_in_local, checked, left, right, up, down, front, back, osc_here.column + k, \
           osc_here.row, osc_here.plane, osc_pitch##level, osc_tall##level}})

#define OSC_BOX(level)                                                       \
  osc_box_of(tile, (int3)(osc_left##level, osc_up##level, osc_front##level), \
             (int3)(osc_wide##level, osc_tall##level, osc_deep##level))

OSC_INLINE osc_box osc_box_of(const osc_tile* tile, int3 margin, int3 size) {
  return (osc_box){-margin, size - margin - tile->missing};
}

OSC_INLINE osc_box osc_common(osc_box a, osc_box b) {
  return (osc_box){max(a.low, b.low), min(a.high, b.high)};
}

// Goes to a cell, and returns its index for the level's hook.
OSC_INLINE long osc_go_to(osc_spot* spot, const osc_grid* grid, const osc_tile* tile, int x, int y,
                          int z, int block_row, int block_column, bool is_last) {
  spot->x = x;
  spot->y = y;
  spot->z = z;
  spot->block_row = block_row;
  spot->block_column = block_column;
  spot->column = OSC_INSIDE(x, tile->x + x + block_column);
  spot->row = OSC_RANK < 2 ? 0 : OSC_INSIDE(y, tile->y + y + block_row);
  spot->plane = OSC_RANK < 3 ? 0 : OSC_INSIDE(z, tile->z + z);
  if (is_last) return osc_target(grid, spot->column, spot->row, spot->plane);
  return (spot->plane * grid->y.size + spot->row) * grid->x.size + spot->column - grid->first;
}

// The first cell of a block. Neighbours take blocks side by side, unless those run along a row.
OSC_INLINE int3 osc_corner_of(uint block, uint3 counts, int3 size, int3 margin) {
  const uint in_layer = OSC_RANK < 3 ? block : block % (counts.x * counts.y);
  const bool runs_along = size.x > OSC_PACK;
  return (int3)(runs_along ? in_layer / counts.y : in_layer % counts.x,
                runs_along ? in_layer % counts.y : in_layer / counts.x,
                OSC_RANK < 3 ? 0 : block / (counts.x * counts.y)) *
             size -
         margin;
}

#if OSC_GPU
#define OSC_FOR_BLOCKS(level, margin, size, counts)                                          \
  OSC_SCALAR_LOOP for (uint block = OSC_ITEM_NUMBER; block < counts.x * counts.y * counts.z; \
                       block += OSC_GROUP) {                                                 \
    const int3 at = osc_corner_of(block, counts, size, margin);                              \
    if (at.z >= box.low.z && at.z < box.high.z) {                                            \
      osc_block##level(OSC_ARGUMENTS, grid, tile, box, at.x, at.y, at.z);                    \
    }                                                                                        \
  }
#else
// The packs between a row's ends need no tests.
#define OSC_FOR_BLOCKS(level, margin, size, counts)                                               \
  const int first =                                                                               \
      min((max(box.low.x, tile->in_grid.low.x) + OSC_PACK - 1) & -OSC_PACK, box.high.x);          \
  const int last = max(min(box.high.x, tile->in_grid.high.x) & -OSC_PACK, first);                 \
  for (int z = box.low.z; z < box.high.z; ++z) {                                                  \
    for (int y = box.low.y; y < box.high.y; ++y) {                                                \
      osc_spot start = osc_here;                                                                  \
      const long i = osc_go_to(&start, grid, tile, first, y, z, 0, 0, level == OSC_LAST_LEVEL);   \
      OSC_SCALAR_LOOP for (long done = 0; done < last - first; done += OSC_PACK) {                \
        osc_results results;                                                                      \
        osc_here = start;                                                                         \
        osc_here.results = &results;                                                              \
        osc_here.block_column = done;                                                             \
        osc_here.column += done;                                                                  \
        if (level == 1) {                                                                         \
          OSC_PREFETCH_STEP0(i + done + tile->next, OSC_FOR_LATER)                                \
        }                                                                                         \
        OSC_PREFETCH_STEP##level(i + done, OSC_AHEAD_IN_TILE)                                     \
            OSC_FOR_PACK(k){OSC_APPLY##level(k)} osc_step##level##_many(OSC_ARGUMENTS, i + done); \
      }                                                                                           \
      OSC_SCALAR_LOOP for (int x = box.low.x; x < box.high.x - (last - first); ++x) {             \
        osc_cell##level(OSC_ARGUMENTS, grid, tile, x < first ? x : x + last - first, y, z);       \
      }                                                                                           \
    }                                                                                             \
  }
#endif

// A block is some packs below each other, or some cells of a row. All of its joints come before its
// hooks, so that they share their reads. One that is not whole goes cell by cell.
#define OSC_DEFINE_LEVEL(level, left, up, front, wide, tall, deep, rows, columns)                \
  OSC_INLINE void osc_cell##level(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,    \
                                  int x, int y, int z) {                                         \
    osc_results results;                                                                         \
    osc_here.results = &results;                                                                 \
    const long i = osc_go_to(&osc_here, grid, tile, x, y, z, 0, 0, level == OSC_LAST_LEVEL);     \
    OSC_APPLY##level(0) osc_step##level##_one(OSC_ARGUMENTS, i);                                 \
  }                                                                                              \
                                                                                                 \
  OSC_INLINE void osc_block##level(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,   \
                                   osc_box box, int x, int y, int z) {                           \
    const bool is_last = level == OSC_LAST_LEVEL;                                                \
    const int end = x + columns * OSC_PACK;                                                      \
    osc_results results;                                                                         \
    osc_here.results = &results;                                                                 \
    const long i = osc_go_to(&osc_here, grid, tile, x, y, z, 0, 0, is_last);                     \
    const bool is_aligned =                                                                      \
        OSC_PACK == 1 || (OSC_STEP_PACKS_ALLOWED(level) && (OSC_RANK > 1 || i % OSC_PACK == 0)); \
    if (is_aligned && x >= max(box.low.x, tile->in_grid.low.x) &&                                \
        end <= min(box.high.x, tile->in_grid.high.x) && y >= box.low.y &&                        \
        y + rows <= box.high.y) {                                                                \
      OSC_FOR(dy, rows) OSC_FOR(dx, columns) {                                                   \
        osc_go_to(&osc_here, grid, tile, x, y, z, dy, dx, is_last);                              \
        OSC_FOR_PACK(k) { OSC_APPLY##level(k) }                                                  \
      }                                                                                          \
      OSC_FOR(dy, rows) OSC_FOR(dx, columns) {                                                   \
        const long at = osc_go_to(&osc_here, grid, tile, x, y, z, dy, dx, is_last);              \
        osc_step##level##_many(OSC_ARGUMENTS, at);                                               \
      }                                                                                          \
      return;                                                                                    \
    }                                                                                            \
    OSC_SCALAR_LOOP for (int row = max(y, box.low.y); row < min(y + rows, box.high.y); ++row) {  \
      OSC_SCALAR_LOOP for (int column = max(x, box.low.x); column < min(end, box.high.x);        \
                           ++column) {                                                           \
        osc_cell##level(OSC_ARGUMENTS, grid, tile, column, row, z);                              \
      }                                                                                          \
    }                                                                                            \
  }                                                                                              \
                                                                                                 \
  OSC_INLINE void osc_level##level(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile) { \
    const osc_box box = OSC_WRAPS ? OSC_BOX(level) : osc_common(OSC_BOX(level), tile->in_grid);  \
    const int3 margin = (int3)(left, up, front), size = (int3)(columns * OSC_PACK, rows, 1);     \
    const uint3 counts = (uint3)(wide / (columns * OSC_PACK), tall / rows, deep);                \
    OSC_FOR_BLOCKS(level, margin, size, counts)                                                  \
  }
OSC_EACH_LEVEL(OSC_DEFINE_LEVEL)

// Gives the cells that are beyond the grid, and within a reader's halo of it, `value` for the cell
// that stands for them.
#define OSC_LANES (OSC_GROUP < 32 ? OSC_GROUP : OSC_RANK == 1 ? OSC_GROUP : 32)
#define OSC_STAND_IN(axis, border) \
  (border == osc_constant_border   \
       ? 0                         \
       : (int)(osc_inside(tile->axis + axis, grid->axis.size, border) - tile->axis))
#define OSC_RENEW_BORDER(slot, level, border, before, after, value)                              \
  {                                                                                              \
    const osc_box in = tile->in_grid;                                                            \
    const osc_box box = osc_common(OSC_BOX(level), (osc_box){in.low - before, in.high + after}); \
    for (int z = box.low.z; z < box.high.z; ++z) {                                               \
      for (int y = box.low.y + OSC_ITEM_NUMBER / OSC_LANES; y < box.high.y;                      \
           y += OSC_GROUP / OSC_LANES) {                                                         \
        const bool crosses = y >= in.low.y && y < in.high.y && z >= in.low.z && z < in.high.z;   \
        const int gap = max(box.low.x, in.low.x);                                                \
        const int skipped = crosses ? min(box.high.x, in.high.x) - gap : 0;                      \
        OSC_SCALAR_LOOP for (int next = box.low.x + OSC_ITEM_NUMBER % OSC_LANES;                 \
                             next < box.high.x - skipped; next += OSC_LANES) {                   \
          const int x = next < gap ? next : next + skipped;                                      \
          osc_here.x = OSC_STAND_IN(x, border);                                                  \
          osc_here.y = OSC_STAND_IN(y, border);                                                  \
          osc_here.z = OSC_STAND_IN(z, border);                                                  \
          osc_here.kept->of##slot[OSC_IN_BOX(level, x, y, z)] = value;                           \
        }                                                                                        \
      }                                                                                          \
    }                                                                                            \
  }

// Other drivers have miscompiled barriers under a condition.
#define OSC_RUN_LEVEL(level, left, up, front, wide, tall, deep, rows, columns) \
  osc_level##level(OSC_ARGUMENTS, grid, tile);                                 \
  if (level < OSC_LAST_LEVEL) {                                                \
    barrier(CLK_LOCAL_MEM_FENCE);                                              \
    if (has_border) {                                                          \
      OSC_BORDERS##level                                                       \
    }                                                                          \
    if (!OSC_PTX || has_border) barrier(CLK_LOCAL_MEM_FENCE);                  \
  }

#define OSC_EXTENT(name, level) OSC_EXTENT_OF(name, level)
#define OSC_EXTENT_OF(name, level) osc_##name##level

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_chain_stencils(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_kept kept;
  osc_here.kept = &kept;
  const osc_grid whole = OSC_GRID(1);
  const osc_grid* const grid = &whole;
  const uint3 group = osc_group_place(across, down);
  const long3 full = (long3)(OSC_EXTENT(wide, OSC_LAST_LEVEL), OSC_EXTENT(tall, OSC_LAST_LEVEL),
                             OSC_EXTENT(deep, OSC_LAST_LEVEL));
  const long3 corner =
      (long3)(grid->x.begin, grid->y.begin, grid->z.begin) + convert_long3(group) * full;
  const long3 end = (long3)(grid->x.end, grid->y.end, grid->z.end);
  const long3 size = (long3)(grid->x.size, grid->y.size, grid->z.size);
  const long3 far = (long3)(1 << 24);
  const osc_tile own = {corner.x,
                        corner.y,
                        corner.z,
                        convert_int3(max(corner + full - end, (long3)(0))),
                        {convert_int3(max(-corner, -far)), convert_int3(min(size - corner, far))},
                        group.x + 1 < across ? full.x : full.y * size.x - group.x * full.x};
  const osc_tile* const tile = &own;
  const osc_box first_box = OSC_BOX(0);
  const bool has_border = !OSC_WRAPS && (any(first_box.low < tile->in_grid.low) ||
                                         any(first_box.high > tile->in_grid.high));
  OSC_EACH_LEVEL(OSC_RUN_LEVEL)
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
