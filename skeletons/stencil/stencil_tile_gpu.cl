// A work-item computes columns of OSC_BLOCK_Y cells, which share their reads.

// A work-item loads from this many columns at once.
#define OSC_SWEEP (OSC_TILE_X < 4 * OSC_LANES_X ? (OSC_TILE_X + OSC_LANES_X - 1) / OSC_LANES_X : 4)

OSC_INLINE void osc_load_tile(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                              int3 size) {
  OSC_SCALAR_LOOP for (int first_x = OSC_LANE_X; first_x < size.x;
                       first_x += OSC_SWEEP * OSC_LANES_X) {
    long shares[OSC_SWEEP];
    OSC_UNROLL for (int k = 0; k < OSC_SWEEP; ++k) {
      shares[k] = osc_share(grid, 1, tile->x + first_x + k * OSC_LANES_X);
    }
    OSC_SCALAR_LOOP for (int z = 0; z < size.z; ++z) {
      const long plane = osc_share(grid, 3, tile->z + z);
      // Constant bounds let many loads be in flight at once.
#pragma unroll 4
      for (int row = 0; row < OSC_TILE_Y; row += OSC_LANES_Y) {
        const int y = row + OSC_LANE_Y;
        const long line = plane + osc_share(grid, 2, tile->y + y);
        OSC_UNROLL for (int k = 0; k < OSC_SWEEP; ++k) {
          const int x = first_x + k * OSC_LANES_X;
          const bool fits_across = OSC_TILE_X % (OSC_SWEEP * OSC_LANES_X) == 0 || x < OSC_TILE_X;
          const bool fits_down = OSC_TILE_Y % OSC_LANES_Y == 0 || y < OSC_TILE_Y;
          if (fits_across && fits_down) {
            osc_load_cell(OSC_ARGUMENTS, grid, tile, line + shares[k], x, y, z);
          }
        }
      }
    }
  }
}

OSC_INLINE void osc_step_column(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile, int x,
                                int y, int z, int skipped) {
  const long top = OSC_INDEX(x, y, z);
  osc_result results[OSC_BLOCK_Y];
  OSC_UNROLL for (int dy = 0; dy < OSC_BLOCK_Y; ++dy) {
    results[dy] = osc_apply(OSC_ARGUMENTS, grid, tile, top + dy * OSC_TILE_X, x, y + dy, z);
  }
  if (tile->is_last_step) {
    long target = osc_target(grid, tile->x + x, tile->y + y, tile->z + z);
    OSC_UNROLL for (int dy = 0; dy < OSC_BLOCK_Y; ++dy, target += grid->x.size) {
      const osc_result result = results[dy];
      if (dy >= skipped) {
        osc_store(target, result);
      }
    }
  } else {
    OSC_UNROLL for (int dy = 0; dy < OSC_BLOCK_Y; ++dy) {
      const osc_result result = results[dy];
      const long cell = top + dy * OSC_TILE_X;
      if (dy >= skipped) {
        OSC_EACH_OUTPUT(OSC_STORE_NEXT)
      }
    }
  }
}

OSC_INLINE void osc_step(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile, osc_box box) {
  // Both ways are entered, one with nothing to do: PoCL 5 cannot compile a choice between them.
  const bool is_thin = OSC_BLOCK_Y == 1 || box.high.y - box.low.y < OSC_BLOCK_Y;
  osc_box thin = box;
  thin.high.y = is_thin ? box.high.y : 0;
  osc_step_cell_by_cell(OSC_ARGUMENTS, grid, tile, thin);
  const int first_y = (is_thin ? box.high.y : box.low.y) + OSC_LANE_Y * OSC_BLOCK_Y;
  OSC_SCALAR_LOOP for (int z = box.low.z; z < box.high.z; ++z) {
    OSC_SCALAR_LOOP for (int y = first_y; y < box.high.y; y += OSC_LANES_Y * OSC_BLOCK_Y) {
      // The last column moves up to be whole, and does not store the cells of the one above it.
      const int top = min(y, box.high.y - OSC_BLOCK_Y);
      OSC_SCALAR_LOOP for (int x = box.low.x + OSC_LANE_X; x < box.high.x; x += OSC_LANES_X) {
        osc_step_column(OSC_ARGUMENTS, grid, tile, x, top, z, y - top);
      }
    }
  }
}
