// One work-item walks a tile's rows, in packs that the compiler turns into vector instructions.

OSC_INLINE void osc_load_tile(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile,
                              int3 size) {
  for (int z = 0; z < size.z; ++z) {
    for (int y = 0; y < size.y; ++y) {
      const int begin = max(-tile->x, 0L);
      const int end = min(grid->x.size - tile->x, (long)size.x);
      OSC_SCALAR_LOOP for (int k = 0; k < size.x - (end - begin); ++k) {
        osc_load_cell(OSC_ARGUMENTS, grid, tile, k < begin ? k : k - begin + end, y, z);
      }
      const long first = osc_source(grid, tile->x + begin, tile->y + y, tile->z + z);
      const bool outside = osc_is_outside(grid, 0, tile->y + y, tile->z + z);
#pragma clang loop interleave_count(4)
      for (long k = 0; k < end - begin; ++k) {
        const osc_inputs loaded = osc_load(first + k);
        const long cell = OSC_INDEX(begin, y, z) + k;
        OSC_EACH_INPUT(OSC_KEEP)
      }
    }
  }
}

#define OSC_DECLARE_RESULTS(k) OSC_DECLARE_PACK(pack##k, osc_output##k, osc_output##k##_word)
#define OSC_COLLECT(k) pack##k.item[dx] = OSC_OUTPUT(result, k);
#define OSC_STORE_RESULTS(k) \
  OSC_WRITE_PACK(pack##k, osc_output##k, osc_output##k##_word, grid->out##k + first_target + x)
#if OSC_STEPS > 1
#define OSC_KEEP_RESULTS(k) OSC_FOR_PACK(dx) OSC_NEXT(k)[first_cell + x + dx] = pack##k.item[dx];
#else
#define OSC_KEEP_RESULTS(k)
#endif

// The first and last packs of a row overlap their neighbours, so that the others are aligned.
OSC_INLINE void osc_step_row(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile, int begin,
                             int end, int y, int z) {
  const long first_cell = OSC_INDEX(0, y, z);
  const long first_target = osc_target(grid, tile->x, tile->y + y, tile->z + z);
  const long lead = tile->is_last_step ? (size_t)(grid->out0 + first_target + begin) /
                                             sizeof(osc_output0) % OSC_PACK
                                       : 0;
  osc_stream = tile->streams;
  for (long next = begin - lead; next < end; next += OSC_PACK) {
    const long x = min(max(next, (long)begin), (long)end - OSC_PACK);
    OSC_EACH_OUTPUT(OSC_DECLARE_RESULTS)
    OSC_FOR_PACK(dx) {
      const osc_result result =
          osc_apply(OSC_ARGUMENTS, grid, tile, first_cell + x + dx, x + dx, y, z);
      OSC_EACH_OUTPUT(OSC_COLLECT)
    }
    if (tile->is_last_step) {
      OSC_EACH_OUTPUT(OSC_STORE_RESULTS)
    } else {
      OSC_EACH_OUTPUT(OSC_KEEP_RESULTS)
    }
  }
}

OSC_INLINE void osc_step(OSC_PARAMETERS, const osc_grid* grid, const osc_tile* tile, osc_box box) {
  if (OSC_PACK == 1 || box.high.x - box.low.x < OSC_PACK) {
    osc_step_cell_by_cell(OSC_ARGUMENTS, grid, tile, box);
    return;
  }
  for (int z = box.low.z; z < box.high.z; ++z) {
    for (int y = box.low.y; y < box.high.y; ++y) {
      osc_step_row(OSC_ARGUMENTS, grid, tile, box.low.x, box.high.x, y, z);
    }
  }
}
