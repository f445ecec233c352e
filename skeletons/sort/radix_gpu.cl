// A group moves a share's records to their places by one digit, tile by tile. `table` has a row of
// counts for each share.

// A work-item looks after some neighbouring digits.
#define OSC_OWN_DIGITS (OSC_DIGITS / OSC_GROUP)
#define OSC_FOR_DIGITS(d)                                                                    \
  OSC_SCALAR_LOOP for (uint k = 0, d = get_local_id(0) * OSC_OWN_DIGITS; k < OSC_OWN_DIGITS; \
                       ++k, ++d)

OSC_KERNEL(OSC_GROUP)
osc_sort_by_digit(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_tile tile;
  local ulong next[OSC_DIGITS];  // the place in the result of the share's next key with each digit
  local uint counting[OSC_COUNTING_WORDS];

  OSC_FOR_DIGITS(d) {
    ulong total = 0;
    OSC_SCALAR_LOOP for (uint row = 0; row < get_num_groups(0); ++row) {
      if (row == get_group_id(0)) next[d] = total;
      total += OSC_AT(ulong, table)[row * OSC_DIGITS + d];
    }
    tile.offsets[d] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    ulong total = 0;
    for (uint d = 0; d < OSC_DIGITS; ++d) {
      next[d] += total;
      total += tile.offsets[d];
    }
  }

  const osc_records from = OSC_RECORDS_AT(from);
  ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  do {
    const uint count = min(end - first, (ulong)OSC_TILE);
    osc_held held;
    osc_clear_tile(&tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    osc_count_tile(&tile, &held, from.keys + first, count, shift);
    uint own = 0, all;
    OSC_FOR_DIGITS(d) own += osc_count_of(&tile, d);
    uint place = osc_count_before(own, counting, &all);
    OSC_FOR_DIGITS(d) {
      const uint after = osc_begin_digit(&tile, d, place);
      tile.offsets[d] = next[d] - place;
      next[d] += after - place;
      place = after;
    }
    osc_sort_tile(&tile, &held, from.values + first, count, shift);
    osc_store_tile(&tile, &held, from.values + first, OSC_RECORDS_AT(to), count, shift);
    first += OSC_TILE;
  } while (first < end);
}
