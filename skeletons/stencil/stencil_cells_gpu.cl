// Many inputs with few reads of each, on a GPU: there is nothing for neighbouring cells to share,
// and one cell fills a work-item's registers. Groups ignore the rows, so their stores are aligned.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_stencil(
    OSC_DIRECT_PARAMETERS, ulong count) {
  const osc_grid grid = OSC_GRID(1);
  const osc_tile tile = {OSC_EACH_INPUT(OSC_INPUT_ADDRESS)};
  const ulong target = (ulong)get_group_id(0) * OSC_GROUP + get_local_id(0);
  if (target >= count) return;
  const long3 cell = osc_cell_of(&grid, target);
  osc_finish_cell(OSC_ARGUMENTS, &grid, &tile, cell.x, cell.y, cell.z);
}
