// Each group feeds its tiles to the folds: a `share` of them if OSC_CONTIGUOUS, and else every so
// many. A work-item has OSC_LOADS packs of a tile.

#define OSC_TILE (OSC_GROUP * OSC_LOADS * OSC_PACK)

// All branches fold in one order, so neither alignment nor what is fused in changes a result.
OSC_INLINE void osc_fold_tile(OSC_PARAMETERS, ulong begin) {
  const ulong first = begin + get_local_id(0) * OSC_ITEM_STRIDE;
  if (!OSC_PACKS_ALLOWED || begin + OSC_TILE > osc_count) {
    OSC_SCALAR_LOOP for (uint k = 0; k < OSC_LOADS * OSC_PACK; ++k) {
      const ulong i = first + k / OSC_PACK * OSC_LOAD_STRIDE + k % OSC_PACK;
      if (i >= osc_count) break;
      osc_load(i);
    }
  } else if (OSC_EXPENSIVE) {
    // Copies of much arithmetic would only cost registers.
    OSC_SCALAR_LOOP for (uint load = 0; load < OSC_LOADS; ++load) {
      osc_load_many(OSC_ARGUMENTS, first + load * OSC_LOAD_STRIDE);
    }
  } else {
    osc_operands packs[OSC_LOADS];
    OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {
      osc_load_operands(OSC_ARGUMENTS, first + load * OSC_LOAD_STRIDE, packs + load);
    }
    OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load)
        osc_take_pack(OSC_ARGUMENTS, packs + load);
  }
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_reduce(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  ulong begin = get_group_id(0) * (OSC_CONTIGUOUS ? share : OSC_TILE);
  const ulong end = OSC_CONTIGUOUS ? min(begin + share, osc_count) : osc_count;
  const ulong step = OSC_CONTIGUOUS ? OSC_TILE : (ulong)get_num_groups(0) * OSC_TILE;
  do {
    osc_fold_tile(OSC_ARGUMENTS, begin);
    OSC_END_ROUND();
    begin += step;
  } while (begin < end);
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
