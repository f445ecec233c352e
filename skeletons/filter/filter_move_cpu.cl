#define OSC_FIRST_FLAG(flags) popcount(~(flags) & ((flags)-1))

// The second pass: one work-item copies the marked elements of its share, or with `rest` the
// others. `counts` has the number of marked elements before each share.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_move(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  const ulong before = OSC_AT(ulong, counts)[get_group_id(0)];
  ulong to = rest ? first - before : before;
#if OSC_WHOLE_PACKS
  // The hooks have arithmetic, which only becomes vector instructions for whole packs.
  osc_element waiting[2 * OSC_PACK] = {};
  uint count = 0;
#endif
  for (ulong i = first; i < end; i += OSC_PACK) {
    uint flags = OSC_AT(uint, marks)[i / OSC_PACK] ^ (rest ? osc_pack_flags(i, end) : 0);
    OSC_DECLARE_PACK(pack, osc_element, osc_word)
#if OSC_WHOLE_PACKS
    if (flags != 0 && i + OSC_PACK <= end) {
      osc_load_pack(i, pack.item);
      OSC_SCALAR_LOOP for (; flags != 0; flags &= flags - 1) {
        waiting[count++] = pack.item[OSC_FIRST_FLAG(flags)];
      }
    }
    OSC_SCALAR_LOOP for (; flags != 0; flags &= flags - 1) {
      waiting[count++] = osc_load(i + OSC_FIRST_FLAG(flags));
    }
    if (count < OSC_PACK) continue;
    OSC_FOR_PACK(k) pack.item[k] = waiting[k];
    OSC_FOR_PACK(k) waiting[k] = waiting[OSC_PACK + k];
    count -= OSC_PACK;
#else
    if (flags != osc_pack_flags(0, OSC_PACK)) {
      OSC_SCALAR_LOOP for (; flags != 0; flags &= flags - 1) {
        osc_store(to++, osc_load(i + OSC_FIRST_FLAG(flags)));
      }
      continue;
    }
    osc_load_pack(i, pack.item);
#endif
    osc_store_many(OSC_ARGUMENTS, to, pack.item);
    to += OSC_PACK;
  }
#if OSC_WHOLE_PACKS
  OSC_SCALAR_LOOP for (uint k = 0; k < count; ++k) osc_store(to + k, waiting[k]);
#endif
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
