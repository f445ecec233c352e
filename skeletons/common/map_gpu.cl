// One pack a work-item. The last tile, and buffers that are not aligned, go element by element.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_map(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong begin = (ulong)get_group_id(0) * (OSC_GROUP * OSC_PACK);
  const ulong end = begin + OSC_GROUP * OSC_PACK;
  if (OSC_PACK > 1 && OSC_PACKS_ALLOWED && end <= osc_count) {
    osc_load_many(OSC_ARGUMENTS, begin + get_local_id(0) * OSC_PACK);
  } else {
    for (ulong i = begin + get_local_id(0); i < min(end, osc_count); i += OSC_GROUP) osc_load(i);
  }
}
