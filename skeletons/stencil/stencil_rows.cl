// One step on a CPU, whose caches do what a copy in local memory would. One work-item walks a box
// of `wide` by `tall` by `deep` cells.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_stencil(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_grid grid = OSC_GRID(1);
  const uint3 group = osc_group_place(across, down);
  const osc_tile tile = {OSC_EACH_INPUT(OSC_INPUT_ADDRESS) grid.x.begin + group.x * wide,
                         grid.y.begin + group.y * tall, grid.z.begin + group.z * deep, streams};
  const long width = min((long)wide, grid.x.end - tile.x);
  const long begin = max(OSC_LEFT - tile.x, 0L);
  const long end = min(width, grid.x.size - OSC_RIGHT - tile.x);
  const bool has_seam = OSC_HAS_SEAM;

  for (int z = 0; z < deep && tile.z + z < grid.z.end; ++z) {
    for (int y = 0; y < tall && tile.y + y < grid.y.end; ++y) {
      const long row = tile.y + y, plane = tile.z + z;
      const bool fills = osc_row_needs_fill(&grid, row, plane);
      const long packed = end - begin < OSC_PACK || has_seam || fills ? 0 : end - begin;
      // In storage order, for the sake of folds.
      OSC_SCALAR_LOOP for (long x = 0; x < width;) {
        if (packed > 0 && x == begin) {
          osc_finish_row(OSC_ARGUMENTS, &grid, &tile, osc_source(&grid, tile.x, row, plane), begin,
                         end, y, z);
          x = end;
        } else {
          osc_finish_cell(OSC_ARGUMENTS, &grid, &tile, tile.x + x++, row, plane);
        }
      }
    }
  }
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
