// Each group folds its tiles into one total. A work-item has OSC_LOADS packs of a tile: side by
// side if the order must be kept, else a group's width apart, so that neighbours read neighbouring
// words.

#define OSC_TILE (OSC_GROUP * OSC_LOADS * OSC_PACK)
#define OSC_ITEM_STRIDE (OSC_ORDERED ? OSC_LOADS * OSC_PACK : OSC_PACK)
#define OSC_LOAD_STRIDE (OSC_ORDERED ? OSC_PACK : OSC_GROUP * OSC_PACK)

// How many work-items have elements of the tile that begins here.
uint osc_busy_items(ulong begin, ulong count) {
  return min((count - begin + OSC_ITEM_STRIDE - 1) / OSC_ITEM_STRIDE, (ulong)OSC_GROUP);
}

// Both branches fold in one order, so alignment never changes a result.
osc_element osc_fold_own(OSC_PARAMETERS, ulong begin) {
  const ulong first = begin + get_local_id(0) * OSC_ITEM_STRIDE;
  osc_element total;
  if (OSC_PACKS_ALLOWED && begin + OSC_TILE <= osc_count) {
    osc_element items[OSC_LOADS * OSC_PACK];
    OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {
      osc_load_pack(first + load * OSC_LOAD_STRIDE, items + load * OSC_PACK);
    }
    total = items[0];
    OSC_UNROLL for (uint k = 1; k < OSC_LOADS * OSC_PACK; ++k) total =
        osc_function(total, items[k]);
  } else {
    OSC_SCALAR_LOOP for (uint k = 0; k < OSC_LOADS * OSC_PACK; ++k) {
      const ulong i = first + k / OSC_PACK * OSC_LOAD_STRIDE + k % OSC_PACK;
      if (i >= osc_count) break;
      const osc_element item = osc_load(i);
      total = k == 0 ? item : osc_function(total, item);
    }
  }
  return total;
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_reduce(OSC_PARAMETERS,
                                                                              OSC_BUFFER(totals),
                                                                              ulong is_last_pass,
                                                                              ulong share) {
  local osc_element shared[OSC_SHARED];
  const uint item = get_local_id(0);
  osc_element total;
#if OSC_ORDERED
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  for (ulong begin = first; begin < end; begin += OSC_TILE) {
    const osc_element tile = osc_group_reduce(OSC_ARGUMENTS, osc_fold_own(OSC_ARGUMENTS, begin),
                                              osc_busy_items(begin, osc_count), shared);
    if (item == 0) total = begin == first ? tile : osc_function(total, tile);
  }
#else
  const ulong first = (ulong)get_group_id(0) * OSC_TILE;
  const ulong step = (ulong)get_num_groups(0) * OSC_TILE;
  for (ulong begin = first; begin + item * OSC_ITEM_STRIDE < osc_count; begin += step) {
    const osc_element own = osc_fold_own(OSC_ARGUMENTS, begin);
    total = begin == first ? own : osc_function(total, own);
  }
  total = osc_group_reduce(OSC_ARGUMENTS, total, osc_busy_items(first, osc_count), shared);
#endif
  if (item == 0) {
#if OSC_HAS_START
    if (is_last_pass) total = osc_function(osc_start, total);
#endif
    OSC_AT(osc_element, totals)[get_group_id(0)] = total;
  }
}
