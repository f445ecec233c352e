// The first of two passes: notes each pack's flags, and how many elements each group's share keeps.
// On a CPU, a group is one work-item.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_mark(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  uint kept = 0;
  for (ulong i = first + get_local_id(0) * OSC_PACK; i < end; i += OSC_GROUP * OSC_PACK) {
    uint flags = 0;
    if (OSC_PACKS_ALLOWED && i + OSC_PACK <= end) {
      osc_element items[OSC_PACK];
      osc_load_pack(i, items);
      flags = osc_judge(OSC_ARGUMENTS, OSC_AT(osc_element, edge), i, items, OSC_PACK);
    } else {
      OSC_SCALAR_LOOP for (uint k = 0; k < osc_pack_count(i, end); ++k) {
        const osc_element item = osc_load(i + k);
        flags |= osc_judge(OSC_ARGUMENTS, OSC_AT(osc_element, edge), i + k, &item, 1) << k;
      }
    }
    OSC_AT(uint, marks)[i / OSC_PACK] = flags;
    kept += popcount(flags);
  }
#if OSC_GPU
  local uint shared[OSC_COUNTING_WORDS];
  osc_count_before(kept, shared, &kept);
#else
  OSC_END_STREAMING();
#endif
  if (get_local_id(0) == 0) OSC_AT(ulong, counts)[get_group_id(0)] = kept;
}
