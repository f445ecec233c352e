OSC_INLINE osc_records osc_from_place(osc_records all, ulong place) {
  return (osc_records){all.keys + place, all.values + (OSC_VALUES ? place : 0)};
}

// One work-item sorts a tile.
OSC_KERNEL(1) osc_sort_tiles(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong begin = get_group_id(0) * tile;
  osc_sort_serially(OSC_ARGUMENTS, begin, min(tile, osc_count - begin),
                    osc_from_place(OSC_RECORDS_AT(to), begin),
                    osc_from_place(OSC_RECORDS_AT(other), begin));
}
