// One work-item a cell, for windows too large for local memory and for functions that use
// work-items. Those may hold barriers, so no test surrounds them: a row's last, smaller group is a
// second launch that skips the cells before it.
kernel void osc_stencil(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_grid grid = OSC_GRID(1);
  const osc_tile tile = {OSC_EACH_INPUT(OSC_INPUT_ADDRESS)};
  const uint3 group = osc_group_place(across, down);
  const long x = grid.x.begin + skipped + (long)group.x * OSC_GROUP + get_local_id(0);
#if !OSC_ITEMS
  if (x >= grid.x.end) return;
#endif
  osc_finish_cell(OSC_ARGUMENTS, &grid, &tile, x, grid.y.begin + group.y, grid.z.begin + group.z);
}
