// The portable shape: each group scans its share tile by tile, from the total that an earlier pass
// found for the shares before it. A tile has OSC_LOADS rows of one pack a work-item, so neighbours
// move neighbouring words. A work-item then scans a stretch of as many totals of packs, which
// leaves the group one scan for all rows.

#define OSC_ROW (OSC_GROUP * OSC_PACK)
// The gaps spread the stretches over the banks of local memory.
#define OSC_TOTAL_OF(pack) packs[(pack) + (pack) / 32]

// Turns the totals of the first `valid` packs into running totals within each stretch. Returns that
// of the work-item's stretch, or `other` if it has none.
OSC_INLINE osc_element osc_scan_stretch(OSC_PARAMETERS, local osc_element* packs, uint valid,
                                        osc_element other) {
  const uint first = get_local_id(0) * OSC_LOADS;
  osc_element running = other;
  OSC_UNROLL for (uint k = 0; k < OSC_LOADS; ++k) {
    if (first + k >= valid) continue;
    running = k == 0 ? OSC_TOTAL_OF(first) : osc_function(running, OSC_TOTAL_OF(first + k));
    OSC_TOTAL_OF(first + k) = running;
  }
  return running;
}

// Extends a prefix by the tile's first `count` packs.
OSC_INLINE osc_prefix osc_after_packs(OSC_PARAMETERS, osc_prefix prefix, uint count,
                                      local osc_element* packs, local osc_element* stretches) {
  if (count >= OSC_LOADS)
    prefix = osc_extend(OSC_ARGUMENTS, prefix, stretches[count / OSC_LOADS - 1]);
  if (count % OSC_LOADS != 0) prefix = osc_extend(OSC_ARGUMENTS, prefix, OSC_TOTAL_OF(count - 1));
  return prefix;
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_scan(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_element stretches[OSC_GROUP];
#if OSC_LOADS > 1
  local osc_element packs[OSC_LOADS * OSC_GROUP * 33 / 32];
#else
  local osc_element* const packs = stretches;
#endif
  const uint item = get_local_id(0);
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  const bool aligned = OSC_PACKS_ALLOWED && OSC_STORE_PACKS_ALLOWED && first % OSC_PACK == 0;
  osc_prefix prefix =
      osc_first_prefix(OSC_ARGUMENTS, OSC_AT(osc_element, carries), has_carry, get_group_id(0));

  for (ulong begin = first; begin < end; begin += OSC_LOADS * OSC_ROW) {
    const uint size = min(end - begin, (ulong)(OSC_LOADS * OSC_ROW));
    const uint valid = (size + OSC_PACK - 1) / OSC_PACK;
#define OSC_PLACE(row) ((row)*OSC_ROW + item * OSC_PACK)
#define OSC_COUNT(row) min(sub_sat(size, (uint)OSC_PLACE(row)), (uint)OSC_PACK)
    osc_element totals[OSC_LOADS][OSC_PACK];
#define OSC_ROW_OF_TOTALS(row) totals[row]
    if (aligned && size == OSC_LOADS * OSC_ROW) {
      OSC_READ_TILE(OSC_ROW_OF_TOTALS, OSC_LOADS, begin + OSC_PLACE(0), OSC_ROW, end, true)
    } else {
      OSC_READ_TILE(OSC_ROW_OF_TOTALS, OSC_LOADS, begin + OSC_PLACE(0), OSC_ROW, end, false)
    }
    OSC_UNROLL for (uint row = 0; row < OSC_LOADS; ++row) {
      osc_scan_pack(OSC_ARGUMENTS, totals[row], OSC_COUNT(row));
      if (OSC_LOADS > 1) OSC_TOTAL_OF(row * OSC_GROUP + item) = totals[row][OSC_PACK - 1];
    }
    osc_element stretch = totals[0][OSC_PACK - 1];
#if OSC_LOADS > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    stretch = osc_scan_stretch(OSC_ARGUMENTS, packs, valid, stretch);
#endif
    osc_group_scan(OSC_ARGUMENTS, stretch, (valid + OSC_LOADS - 1) / OSC_LOADS, stretches);

    OSC_UNROLL for (uint row = 0; row < OSC_LOADS; ++row) {
      const uint count = OSC_COUNT(row);
      if (count > 0) {
        const osc_prefix own =
            osc_after_packs(OSC_ARGUMENTS, prefix, row * OSC_GROUP + item, packs, stretches);
        osc_pack pack;
        osc_finish_pack(OSC_ARGUMENTS, own, totals[row], pack.item, count);
        osc_write_pack(OSC_ARGUMENTS, &pack, begin + OSC_PLACE(row), count,
                       aligned && count == OSC_PACK);
      }
    }
    prefix = osc_after_packs(OSC_ARGUMENTS, prefix, valid, packs, stretches);
    barrier(CLK_LOCAL_MEM_FENCE);
    OSC_END_ROUND();
  }
  OSC_END_FOLDS(get_group_id(0));
}
