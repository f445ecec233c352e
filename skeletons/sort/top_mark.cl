// Marks the elements that a stable sort would put no later than the sample at `rank`, and counts
// those of each share. A mark has OSC_ITEMS bits, and a share whole words of four marks.

#define OSC_ITEMS (OSC_LOADS * OSC_PACK)

OSC_KERNEL(OSC_GROUP) osc_mark_first(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local uint counting[OSC_COUNTING_WORDS];
  const osc_element limit = OSC_AT(osc_element, keys)[rank];
  const ulong position = OSC_AT(ulong, positions)[rank];
  uint count = 0;
  for (ulong mark = get_group_id(0) * share + get_local_id(0); mark < (get_group_id(0) + 1) * share;
       mark += OSC_GROUP) {
    const ulong i = mark * OSC_ITEMS;
    // A few more of the equal ones do no harm.
    const bool takes_equals = i <= position;
    uint flags = 0;
    if (OSC_PACKS_ALLOWED && i + OSC_ITEMS <= osc_count) {
      osc_inputs records[OSC_ITEMS];
      OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; k += OSC_PACK) osc_load_pack(i + k, records + k);
      if (takes_equals) {
        OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; ++k) flags |=
            osc_before(limit, OSC_KEY_OF(records[k])) ? 0 : 1u << k;
      } else {
        OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; ++k) flags |=
            osc_before(OSC_KEY_OF(records[k]), limit) ? 1u << k : 0;
      }
    } else {
      OSC_SCALAR_LOOP for (uint k = 0; k < OSC_ITEMS && i + k < osc_count; ++k) {
        const osc_element key = OSC_KEY_OF(osc_load(i + k));
        flags |= (takes_equals ? !osc_before(limit, key) : osc_before(key, limit)) ? 1u << k : 0;
      }
    }
    OSC_AT(ushort, marks)[mark] = flags;
    count += popcount(flags);
  }
  uint total;
  osc_count_before(count, counting, &total);
  if (get_local_id(0) == 0) OSC_AT(ulong, counts)[get_group_id(0)] = total;
}
