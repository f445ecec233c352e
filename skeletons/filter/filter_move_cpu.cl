// The second pass: one work-item copies the marked elements of its share, or with `rest` the
// others. `counts` has the number of marked elements before each share.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_move(OSC_PARAMETERS,
                                                                    OSC_BUFFER(marks),
                                                                    OSC_BUFFER(counts),
                                                                    OSC_BUFFER(result), ulong share,
                                                                    ulong rest) {
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  const ulong before = OSC_AT(ulong, counts)[get_group_id(0)];
  global osc_element* to = OSC_AT(osc_element, result) + (rest ? first - before : before);
  for (ulong i = first; i < end; i += OSC_PACK) {
    uint flags = OSC_AT(uint, marks)[i / OSC_PACK] ^ (rest ? osc_pack_flags(i, end) : 0);
    if (flags == osc_pack_flags(0, OSC_PACK)) {
      osc_element items[OSC_PACK];
      osc_load_pack(i, items);
      OSC_FOR_PACK(k) to[k] = items[k];
      to += OSC_PACK;
    } else {
      OSC_SCALAR_LOOP for (; flags != 0; flags &= flags - 1) {
        *to++ = osc_load(i + popcount(~flags & (flags - 1)));
      }
    }
  }
}
