// A group takes a tile with its surroundings into local memory, and does up to OSC_STEPS steps
// there. Each step leaves a smaller box of valid cells, and the last writes the outputs.

#define OSC_CELLS (OSC_TILE_X * OSC_TILE_Y * OSC_TILE_Z)
#define OSC_LANES_X (OSC_LANES < OSC_GROUP ? OSC_LANES : OSC_GROUP)
#define OSC_LANES_Y (OSC_GROUP / OSC_LANES_X)
#define OSC_LANE_X (OSC_LANES_X == 1 ? 0 : (int)((uint)get_local_id(0) % OSC_LANES_X))
#define OSC_LANE_Y (OSC_LANES_Y == 1 ? 0 : (int)((uint)get_local_id(0) / OSC_LANES_X))

// An input that the steps change has two arrays, which take turns.
#define OSC_CHANGES(k) (OSC_STEPS > 1 && k < OSC_OUTPUTS)
#define OSC_DECLARE_CELLS(k) osc_input##k in##k[(OSC_CHANGES(k) ? 2 : 1) * OSC_CELLS];
typedef struct {
  OSC_EACH_INPUT(OSC_DECLARE_CELLS)
} osc_arrays;

typedef struct {
  local osc_arrays* arrays;
  // The place of its first cell in the grid.
  long x, y, z;
  // Where the arrays that hold the latest step begin: 0 or OSC_CELLS.
  int latest;
  bool is_last_step;
  bool streams;
} osc_tile;

// Cells of a tile, without `high`.
typedef struct {
  int3 low, high;
} osc_box;

#define OSC_FOR_BOX(box)                                                   \
  for (int z = box.low.z; z < box.high.z; ++z)                             \
    for (int y = box.low.y + OSC_LANE_Y; y < box.high.y; y += OSC_LANES_Y) \
  OSC_SCALAR_LOOP for (int x = box.low.x + OSC_LANE_X; x < box.high.x; x += OSC_LANES_X)

#define OSC_INDEX(x, y, z) (((z)*OSC_TILE_Y + (y)) * OSC_TILE_X + (x))
#define OSC_LATEST(k) (tile->arrays->in##k + (OSC_CHANGES(k) ? tile->latest : 0))
#define OSC_NEXT(k) ((local osc_output##k*)(tile->arrays->in##k + (OSC_CELLS - tile->latest)))
#define OSC_KEEP(k) tile->arrays->in##k[cell] = OSC_OR_FILL(k, outside, OSC_INPUT(loaded, k));

OSC_INLINE void osc_load_cell(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                              long source, int x, int y, int z) {
  const osc_inputs loaded = osc_load(source);
  const bool outside = osc_is_outside(grid, tile->x + x, tile->y + y, tile->z + z);
  const int cell = OSC_INDEX(x, y, z);
  OSC_EACH_INPUT(OSC_KEEP)
}

// Only steps before the last compute cells beyond a border that wraps.
#define OSC_POSITION(axis)                                                                 \
  (OSC_WRAPS && OSC_STEPS > 1 ? osc_inside(tile->axis + axis, grid->axis.size, OSC_BORDER) \
                              : tile->axis + axis)
#define OSC_CELL(k) OSC_LATEST(k)[cell]
#define OSC_WINDOW(k)                                                                              \
  ((osc_parameter##k){0,                                                                           \
                      OSC_LATEST(k) + cell,                                                        \
                      0,                                                                           \
                      {OSC_FRAME(osc_in_local, OSC_POSITION(x), OSC_POSITION(y), OSC_POSITION(z)), \
                       OSC_TILE_X, OSC_TILE_Y}})

// `cell` is the index of (x, y, z), in a form that shows the compiler which reads neighbours share.
OSC_INLINE osc_result osc_apply(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                                long cell, long x, int y, int z) {
  OSC_APPLY(result, OSC_WINDOW, OSC_CELL);
  return result;
}

#if OSC_STEPS > 1
#define OSC_STORE_NEXT(k) OSC_NEXT(k)[cell] = OSC_OUTPUT(result, k);
#else
#define OSC_STORE_NEXT(k)
#endif

OSC_INLINE void osc_step_cell_by_cell(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                                      osc_box box) {
  OSC_FOR_BOX(box) {
    const int cell = OSC_INDEX(x, y, z);
    const osc_result result = osc_apply(OSC_ARGUMENTS, grid, tile, cell, x, y, z);
    if (tile->is_last_step) {
      const long target = osc_target(grid, tile->x + x, tile->y + y, tile->z + z);
      osc_store(target, result);
    } else {
      OSC_EACH_OUTPUT(OSC_STORE_NEXT)
    }
  }
}

#if OSC_STEPS > 1
#define OSC_SOURCE(axis) \
  (int)(osc_inside(tile->axis + axis, grid->axis.size, OSC_BORDER) - tile->axis)
#define OSC_RENEW(k)     \
  OSC_LATEST(k)          \
  [OSC_INDEX(x, y, z)] = \
      OSC_OR_FILL(k, true, OSC_LATEST(k)[OSC_INDEX(OSC_SOURCE(x), OSC_SOURCE(y), OSC_SOURCE(z))]);

// Gives the cells of `box` that are not `inside` the grid their values from the latest step.
OSC_INLINE void osc_renew_border(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                                 osc_box box, osc_box inside) {
  OSC_SCALAR_LOOP for (int face = 0; face < 2 * OSC_RANK; ++face) {
    const int3 is_axis = (int3)(0, 1, 2) == face / 2;
    osc_box strip = box;
    if (face % 2 == 0) {
      box.low = select(box.low, max(box.low, inside.low), is_axis);
      strip.high = select(strip.high, box.low, is_axis);
    } else {
      box.high = select(box.high, min(box.high, inside.high), is_axis);
      strip.low = select(strip.low, box.high, is_axis);
    }
    if (all(strip.low < strip.high)) {
      OSC_FOR_BOX(strip) { OSC_EACH_OUTPUT(OSC_RENEW) }
    }
  }
}
#endif
