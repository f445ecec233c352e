// One work-item walks a tile's rows.

OSC_INLINE void osc_load_tile(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                              int3 size) {
  for (int z = 0; z < size.z; ++z) {
    for (int y = 0; y < size.y; ++y) {
      const long line = osc_share(grid, 3, tile->z + z) + osc_share(grid, 2, tile->y + y);
      const int begin = max(-tile->x, 0L);
      const int end = min(grid->x.size - tile->x, (long)size.x);
      OSC_SCALAR_LOOP for (int k = 0; k < size.x - (end - begin); ++k) {
        const int x = k < begin ? k : k - begin + end;
        osc_load_cell(OSC_ARGUMENTS, grid, tile, line + osc_share(grid, 1, tile->x + x), x, y, z);
      }
      const long first = line + osc_share(grid, 1, tile->x + begin);
      const bool outside = osc_is_outside(grid, 0, tile->y + y, tile->z + z);
      OSC_VECTORS(4)
      for (long k = 0; k < end - begin; ++k) {
        const osc_inputs loaded = osc_load(first + k);
        const long cell = OSC_INDEX(begin, y, z) + k;
        OSC_EACH_INPUT(OSC_KEEP)
      }
    }
  }
}

#define OSC_OWN_RESULT(k) , pack##k.item[own - x]

// Stores the results for at least a pack of cells in a row of the tile. Packs are aligned, so that
// they can go past the cache; those at the ends move inwards, and store only their own share.
OSC_INLINE void osc_finish_row(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                               long first_cell, long begin, long end, int y, int z) {
  const long first_target = osc_target(grid, tile->x, tile->y + y, tile->z + z);
  const long lead = OSC_STORE_LEAD(first_target + begin);
  osc_stream &= tile->streams;
  for (long next = begin - lead; next < end; next += OSC_PACK) {
    const long from = max(next, begin), to = min(next + OSC_PACK, end);
    const long x = min(from, end - OSC_PACK);
    OSC_COMPUTE_PACK(x)
    if (to - from == OSC_PACK) {
      OSC_STORE_RESULTS(first_target + x);
    } else {
      for (long own = from; own < to; ++own) {
        osc_store_one(OSC_ARGUMENTS, first_target + own OSC_EACH_OUTPUT(OSC_OWN_RESULT));
      }
    }
  }
}

#if OSC_STEPS > 1
#define OSC_KEEP_PACK(k) OSC_FOR_PACK(dx) OSC_NEXT(k)[first_cell + x + dx] = pack##k.item[dx];
#else
#define OSC_KEEP_PACK(k)
#endif

OSC_INLINE void osc_step(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile, osc_box box) {
  if (OSC_PACK == 1 || box.high.x - box.low.x < OSC_PACK) {
    osc_step_cell_by_cell(OSC_ARGUMENTS, grid, tile, box);
    return;
  }
  for (int z = box.low.z; z < box.high.z; ++z) {
    for (int y = box.low.y; y < box.high.y; ++y) {
      const long first_cell = OSC_INDEX(0, y, z);
      if (tile->is_last_step) {
        osc_finish_row(OSC_ARGUMENTS, grid, tile, first_cell, box.low.x, box.high.x, y, z);
        continue;
      }
      // The last pack overlaps the one before it.
      for (long next = box.low.x; next < box.high.x; next += OSC_PACK) {
        const long x = min(next, (long)box.high.x - OSC_PACK);
        OSC_COMPUTE_PACK(x)
        OSC_EACH_OUTPUT(OSC_KEEP_PACK)
      }
    }
  }
}
