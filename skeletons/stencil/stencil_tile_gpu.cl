// A work-item computes blocks of OSC_BLOCK_X by OSC_BLOCK_Y cells, which share their reads. The
// width is odd, so that neighbouring work-items use different banks of local memory.

OSC_INLINE void osc_load_tile(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                              int3 size) {
  for (int z = 0; z < size.z; ++z) {
    // Constant bounds let many loads be in flight at once.
#pragma unroll 8
    for (int row = 0; row < OSC_TILE_Y; row += OSC_LANES_Y) {
#pragma unroll 4
      for (int column = 0; column < OSC_TILE_X; column += OSC_LANES_X) {
        const int x = column + OSC_LANE_X, y = row + OSC_LANE_Y;
        if ((OSC_TILE_X % OSC_LANES_X == 0 || x < OSC_TILE_X) &&
            (OSC_TILE_Y % OSC_LANES_Y == 0 || y < OSC_TILE_Y)) {
          osc_load_cell(OSC_ARGUMENTS, grid, tile, x, y, z);
        }
      }
    }
  }
}

OSC_INLINE void osc_step_block(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                               osc_box box, int x, int own_y, int z) {
  // The last block moves up to be whole, and leaves the rows of the one before it alone.
  const int y = min(own_y, box.high.y - OSC_BLOCK_Y);
  const long corner = OSC_INDEX(x, y, z);
  osc_result results[OSC_BLOCK_X][OSC_BLOCK_Y];
#define OSC_FOR_BLOCK(statements)                         \
  OSC_UNROLL for (int dx = 0; dx < OSC_BLOCK_X; ++dx) {   \
    if (x + dx >= box.high.x) break;                      \
    OSC_UNROLL for (int dy = 0; dy < OSC_BLOCK_Y; ++dy) { \
      const long cell = corner + OSC_INDEX(dx, dy, 0);    \
      statements                                          \
    }                                                     \
  }
  OSC_FOR_BLOCK(results[dx][dy] = osc_apply(OSC_ARGUMENTS, grid, tile, cell, x + dx, y + dy, z);)
  if (tile->is_last_step) {
    const long first_target = osc_target(grid, tile->x + x, tile->y + y, tile->z + z);
    OSC_FOR_BLOCK(const osc_result result = results[dx][dy];
                  const long target = first_target + dy * grid->x.size + dx;
                  if (y + dy >= own_y){OSC_EACH_OUTPUT(OSC_STORE)})
  } else {
    OSC_FOR_BLOCK(const osc_result result = results[dx][dy];
                  if (y + dy >= own_y){OSC_EACH_OUTPUT(OSC_STORE_NEXT)})
  }
}

OSC_INLINE void osc_step(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile, osc_box box) {
  if (OSC_BLOCK_X * OSC_BLOCK_Y == 1 || box.high.y - box.low.y < OSC_BLOCK_Y) {
    osc_step_cell_by_cell(OSC_ARGUMENTS, grid, tile, box);
    return;
  }
  const int first_x = box.low.x + OSC_LANE_X * OSC_BLOCK_X;
  const int first_y = box.low.y + OSC_LANE_Y * OSC_BLOCK_Y;
  OSC_SCALAR_LOOP for (int z = box.low.z; z < box.high.z; ++z) {
    OSC_SCALAR_LOOP for (int y = first_y; y < box.high.y; y += OSC_LANES_Y * OSC_BLOCK_Y) {
      OSC_SCALAR_LOOP for (int x = first_x; x < box.high.x; x += OSC_LANES_X * OSC_BLOCK_X) {
        osc_step_block(OSC_ARGUMENTS, grid, tile, box, x, y, z);
      }
    }
  }
}
