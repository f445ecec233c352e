// The second pass: a group copies the marked elements of its share, or with `rest` the others.
// `counts` has the number of marked elements before each share. A tile goes by way of local memory,
// so that neighbours write neighbouring elements.

// The gaps keep work-items that are a whole pack apart out of each other's banks.
#define OSC_SPREAD(place) ((place) + (place) / 32)

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_move(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_element staged[OSC_SPREAD(OSC_GROUP * OSC_PACK)];
  local uint shared[OSC_COUNTING_WORDS];
  const uint item = get_local_id(0);
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  const ulong before = OSC_AT(ulong, counts)[get_group_id(0)];
  ulong written = rest ? first - before : before;

  for (ulong begin = first; begin < end; begin += OSC_GROUP * OSC_PACK) {
    const ulong i = begin + item * OSC_PACK;
    const uint flags =
        i < end ? OSC_AT(uint, marks)[i / OSC_PACK] ^ (rest ? osc_pack_flags(i, end) : 0) : 0;
    uint total;
    uint place = osc_count_before(popcount(flags), shared, &total);
    const bool is_whole = OSC_PACKS_ALLOWED && i + OSC_PACK <= end;
    if (flags != 0 && is_whole) {
      osc_element items[OSC_PACK];
      osc_load_pack(i, items);
      OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {
        if (flags >> k & 1) staged[OSC_SPREAD(place)] = items[k], ++place;
      }
    }
    // PoCL 5 cannot compile this as the other branch, and miscompiles a loop that counts places.
    OSC_SCALAR_LOOP for (uint k = 0; k < OSC_PACK; ++k) {
      if (is_whole || !(flags >> k & 1)) continue;
      staged[OSC_SPREAD(place + popcount(flags & ((1u << k) - 1)))] = osc_load(i + k);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = item; k < total; k += OSC_GROUP) osc_store(written + k, staged[OSC_SPREAD(k)]);
    OSC_END_ROUND();
    written += total;
  }
  OSC_END_FOLDS(get_group_id(0));
}
