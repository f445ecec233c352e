// A group moves a stretch of records to their places by one digit. `table` says where each share's
// keys with each digit go, and `earlier` how many of them precede the stretch. So groups that run
// together write side by side, which memory does much faster than a place for each share.

// A work-item looks after some neighbouring digits.
#define OSC_OWN_DIGITS (OSC_DIGITS / OSC_GROUP)
#define OSC_FOR_DIGITS(d)                                                                    \
  OSC_SCALAR_LOOP for (uint k = 0, d = get_local_id(0) * OSC_OWN_DIGITS; k < OSC_OWN_DIGITS; \
                       ++k, ++d)

OSC_INLINE void osc_move_tile(local osc_tile* tile, local ulong* next, local uint* counting,
                              global const osc_element* keys, global const osc_value* values,
                              osc_records to, uint count, uint shift) {
  osc_held held;
  osc_clear_tile(tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  osc_count_tile(tile, &held, keys, count, shift);
  uint own = 0, all;
  OSC_FOR_DIGITS(d) own += osc_count_of(tile, d);
  uint place = osc_count_before(own, counting, &all);
  OSC_FOR_DIGITS(d) {
    const uint after = osc_begin_digit(tile, d, place);
    tile->offsets[d] = next[d] - place;
    next[d] += after - place;
    place = after;
  }
  osc_sort_tile(tile, &held, values, count, shift);
  osc_store_tile(tile, &held, values, to, count, shift);
}

OSC_KERNEL(OSC_GROUP)
osc_sort_by_digit(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_tile tile;
  local ulong next[OSC_DIGITS];  // the place in the result of the next key with each digit
  local uint counting[OSC_COUNTING_WORDS];
  const ulong begin = (ulong)get_group_id(0) * OSC_STRETCH;
  OSC_FOR_DIGITS(d) {
    next[d] = OSC_AT(ulong, table)[begin / share * OSC_DIGITS + d] +
              OSC_AT(uint, earlier)[(ulong)get_group_id(0) * OSC_DIGITS + d];
  }

  const osc_records from = OSC_RECORDS_AT(from);
  // A stretch is one tile, unless the device allows only smaller groups.
  for (uint done = 0; done < OSC_STRETCH; done += OSC_TILE) {
    const ulong first = min(begin + done, osc_count);
    const uint count = min(osc_count - first, (ulong)OSC_TILE);
#define OSC_MOVE_TILE(count)                                                                       \
  osc_move_tile(&tile, next, counting, from.keys + first, from.values + first, OSC_RECORDS_AT(to), \
                count, shift)
#if OSC_HAS_REGISTERS
    count == OSC_TILE ? OSC_MOVE_TILE(OSC_TILE) : OSC_MOVE_TILE(count);
#else
    OSC_MOVE_TILE(count);
#endif
  }
}
