// The portable shape: each group scans its share tile by tile, one pack a work-item, from the total
// that an earlier pass found for the shares before it.

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_scan(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_element shared[OSC_GROUP];
  const uint item = get_local_id(0);
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  const bool aligned = OSC_PACKS_ALLOWED && OSC_STORE_PACKS_ALLOWED && first % OSC_PACK == 0;
  osc_prefix prefix =
      osc_first_prefix(OSC_ARGUMENTS, OSC_AT(osc_element, carries), has_carry, get_group_id(0));

  for (ulong begin = first; begin < end; begin += OSC_GROUP * OSC_PACK) {
    const ulong i = begin + item * OSC_PACK;
    const uint count = osc_pack_count(i, end);
    const bool whole = aligned && count == OSC_PACK;
    const uint valid = min((end - begin + OSC_PACK - 1) / OSC_PACK, (ulong)OSC_GROUP);
    osc_element totals[OSC_PACK];
    osc_read_pack(OSC_ARGUMENTS, i, totals, count, whole);
    osc_scan_pack(OSC_ARGUMENTS, totals, count);
    osc_group_scan(OSC_ARGUMENTS, totals[OSC_PACK - 1], valid, shared);
    if (count > 0) {
      const osc_prefix own =
          item == 0 ? prefix : osc_extend(OSC_ARGUMENTS, prefix, shared[item - 1]);
      osc_pack pack;
      osc_finish_pack(OSC_ARGUMENTS, own, totals, pack.item, count);
      osc_write_pack(OSC_ARGUMENTS, &pack, i, count, whole);
    }
    prefix = osc_extend(OSC_ARGUMENTS, prefix, shared[valid - 1]);
    barrier(CLK_LOCAL_MEM_FENCE);
    OSC_END_ROUND();
  }
  OSC_END_FOLDS(get_group_id(0));
}
