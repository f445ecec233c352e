// Windows that look straight into stored inputs.

// The cells of one work-item begin at (x, y, z) in the grid.
#define OSC_INPUT_POINTER(k) global const osc_input##k* in##k;
typedef struct {
  OSC_EACH_INPUT(OSC_INPUT_POINTER)
  long x, y, z;
} osc_tile;
#define OSC_INPUT_ADDRESS(k) OSC_STORED(k),

#if OSC_FILLS
#define OSC_DECLARE_FILL(k) const osc_input##k fill##k = osc_fill##k;
#define OSC_FILL(k) &fill##k
#else
#define OSC_DECLARE_FILL(k)
#define OSC_FILL(k) 0
#endif
#define OSC_CELL(k) tile->in##k[cell]
#define OSC_WINDOW(k)                                                                       \
  ((osc_parameter##k){OSC_FILL(k),                                                          \
                      0,                                                                    \
                      tile->in##k,                                                          \
                      {OSC_FRAME(space, x, y, z), grid->x.size, grid->y.size, grid->z.size, \
                       grid->first, OSC_BORDER}})

#define OSC_AXES(member) convert_ulong3((long3)(grid->x.member, grid->y.member, grid->z.member))
#undef OSC_ITEM
#define OSC_ITEM                                                                         \
  (osc_item) {                                                                           \
    convert_ulong3((long3)(x, y, z)) - OSC_AXES(begin), OSC_AXES(end) - OSC_AXES(begin), \
        (ulong3)(OSC_GROUP, 1, 1)                                                        \
  }

// In a kernel: whether the buffers run past the end of the grid and on from its beginning.
#define OSC_HAS_SEAM (OSC_WRAPS && first + osc_count > columns * rows * planes)

OSC_INLINE bool osc_row_needs_fill(const osc_grid* grid, long y, long z) {
  return OSC_FILLS && (osc_is_outside(grid, 0, y - OSC_UP, z - OSC_FRONT) ||
                       osc_is_outside(grid, 0, y + OSC_DOWN, z + OSC_BACK));
}

// For the cell at (x, y, z) in the grid, which is `cell` in the buffers.
OSC_INLINE osc_result osc_apply_in(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                                   int space, long cell, long x, long y, long z) {
  OSC_EACH_INPUT(OSC_DECLARE_FILL)
  OSC_APPLY(result, OSC_WINDOW, OSC_CELL);
  return result;
}

OSC_INLINE void osc_finish_cell(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile, long x,
                                long y, long z) {
  const osc_result result =
      osc_apply_in(OSC_ARGUMENTS, grid, tile, osc_in_global, osc_source(grid, x, y, z), x, y, z);
  const long target = osc_target(grid, x, y, z);
  osc_store(target, result);
}

// For a cell of the tile whose window needs no fill value, and lies within the grid's columns.
OSC_INLINE osc_result osc_apply(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                                long cell, long x, int y, int z) {
  return osc_apply_in(OSC_ARGUMENTS, grid, tile, osc_in_rows, cell, tile->x + x, tile->y + y,
                      tile->z + z);
}
