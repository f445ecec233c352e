// Many inputs with few reads of each, on a GPU: there is nothing for neighbouring cells to share,
// and one cell fills a work-item's registers. Groups ignore the rows, so their stores are aligned.

#undef OSC_INPUT_BUFFER
#define OSC_INPUT_BUFFER(k) , global const uchar *restrict in##k, ulong in##k##_offset
#define OSC_INPUT_ROW(k) tile.in##k + row,

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_stencil(
    OSC_DIRECT_PARAMETERS, ulong count) {
  const osc_grid whole = OSC_GRID(1);
  const osc_grid* grid = &whole;
  const osc_tile tile = {OSC_EACH_INPUT(OSC_INPUT_ADDRESS)};
  const ulong target = (ulong)get_group_id(0) * OSC_GROUP + get_local_id(0);
  if (target >= count) return;
  const long3 cell = osc_cell_of(grid, target);

  // Most cells meet no border but at the ends of their row, and 32 bits reach their neighbours.
  const bool is_near = columns * rows <= INT_MAX / (1 + OSC_FRONT + OSC_BACK);
  if (OSC_FILLS || OSC_HAS_SEAM || !is_near ||
      osc_is_outside(grid, 0, cell.y - OSC_UP, cell.z - OSC_FRONT) ||
      osc_is_outside(grid, 0, cell.y + OSC_DOWN, cell.z + OSC_BACK)) {
    osc_finish_cell(OSC_ARGUMENTS, grid, &tile, cell.x, cell.y, cell.z);
    return;
  }
  const long row = (cell.z * rows + cell.y) * columns - first;
  const osc_tile own = {OSC_EACH_INPUT(OSC_INPUT_ROW)};
  const osc_result result =
      osc_apply_in(OSC_ARGUMENTS, grid, &own, osc_in_layers, cell.x, cell.x, cell.y, cell.z);
  OSC_EACH_OUTPUT(OSC_STORE)
}
