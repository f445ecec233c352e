// Many inputs with few reads of each, on a GPU: there is nothing for neighbouring cells to share,
// and one cell fills a work-item's registers. Groups ignore the rows, so their stores are aligned.

#define OSC_INPUT_ROW(k) tile.in##k + row,

OSC_INLINE void osc_cell_at(OSC_PARAMETERS, const osc_grid* grid, ulong target, bool is_plain) {
  const osc_tile tile = {OSC_EACH_INPUT(OSC_INPUT_ADDRESS)};
  const long3 cell = osc_cell_of(grid, target);
  if (!is_plain || osc_is_outside(grid, 0, cell.y - OSC_UP, cell.z - OSC_FRONT) ||
      osc_is_outside(grid, 0, cell.y + OSC_DOWN, cell.z + OSC_BACK)) {
    osc_finish_cell(OSC_ARGUMENTS, grid, &tile, cell.x, cell.y, cell.z);
    return;
  }
  const long row = (cell.z * grid->y.size + cell.y) * grid->x.size - grid->first;
  const osc_tile own = {OSC_EACH_INPUT(OSC_INPUT_ROW)};
  const osc_result result =
      osc_apply_in(OSC_ARGUMENTS, grid, &own, osc_in_layers, cell.x, cell.x, cell.y, cell.z);
  osc_store(target, result);
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_stencil(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_grid grid = OSC_GRID(1);
  const ulong target = (ulong)get_group_id(0) * OSC_GROUP + get_local_id(0);
  // Most cells meet no border but at the ends of their row, and 32 bits reach their neighbours.
  const bool is_near = columns * rows <= INT_MAX / (1 + OSC_FRONT + OSC_BACK);
  if (target < count)
    osc_cell_at(OSC_ARGUMENTS, &grid, target, !OSC_FILLS && !OSC_HAS_SEAM && is_near);
  OSC_END_FOLDS(get_group_id(0));
}
