// The second pass: a group copies the marked elements of its share, or with `rest` the others.
// `counts` has the number of marked elements before each share. A tile goes by way of local memory,
// so that neighbours write neighbouring elements.

// The gaps keep work-items that are a whole pack apart out of each other's banks.
#define OSC_SPREAD(place) ((place) + (place) / 32)

// A share that keeps less than this part of its elements is not worth staging.
#define OSC_SPARSE 16

OSC_INLINE uint osc_flags_of(global const uint* marks, bool rest, ulong i, ulong end) {
  return i < end ? marks[i / OSC_PACK] ^ (rest ? osc_pack_flags(i, end) : 0) : 0;
}

// Each work-item picks the few elements of its own stretch, which may be empty.
OSC_INLINE void osc_pick(OSC_PARAMETERS, global const uint* marks, bool rest, ulong first,
                         ulong end, ulong written, local uint* shared) {
  const ulong stretch =
      (end - first + OSC_GROUP * OSC_PACK - 1) / (OSC_GROUP * OSC_PACK) * OSC_PACK;
  first += get_local_id(0) * stretch;
  end = min(first + stretch, end);
  uint count = 0;
  for (ulong i = first; i < end; i += OSC_PACK)
    count += popcount(osc_flags_of(marks, rest, i, end));
  uint total;
  written += osc_count_before(count, shared, &total);
  // One loop over the elements lets neighbours load theirs together.
  uint flags = 0;
  OSC_SCALAR_LOOP for (ulong next = first; count > 0; --count, flags &= flags - 1) {
    OSC_SCALAR_LOOP for (; flags == 0; next += OSC_PACK) flags =
        osc_flags_of(marks, rest, next, end);
    osc_store(written, osc_load(next - OSC_PACK + popcount(~flags & (flags - 1))));
    ++written;
  }
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_move(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_element staged[OSC_SPREAD(OSC_GROUP * OSC_PACK)];
  local uint shared[OSC_COUNTING_WORDS];
  const uint item = get_local_id(0);
  const ulong first = get_group_id(0) * share;
  const ulong end = min(first + share, osc_count);
  global const ulong* const before = OSC_AT(ulong, counts) + get_group_id(0);
  global const uint* const all_marks = OSC_AT(uint, marks);
  ulong written = rest ? first - *before : *before;

  const ulong marked = end < osc_count ? before[1] - before[0] : share / 2;
  const bool is_sparse = (rest ? share - marked : marked) < share / OSC_SPARSE;
  const ulong dense = is_sparse ? end : first;
  osc_pick(OSC_ARGUMENTS, all_marks, rest, first, dense, written, shared);

  uint next_flags = osc_flags_of(all_marks, rest, dense + item * OSC_PACK, end);
  for (ulong begin = dense; begin < end; begin += OSC_GROUP * OSC_PACK) {
    const ulong i = begin + item * OSC_PACK;
    const uint flags = next_flags;
    const bool is_whole = OSC_PACKS_ALLOWED && i + OSC_PACK <= end;
    // These loads are on their way while the group counts.
    osc_element items[OSC_PACK] = {};
    if (flags != 0 && is_whole) osc_load_pack(i, items);
    next_flags = osc_flags_of(all_marks, rest, i + OSC_GROUP * OSC_PACK, end);
    uint total;
    uint place = osc_count_before(popcount(flags), shared, &total);
    if (is_whole) {
      OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {
        if (flags >> k & 1) staged[OSC_SPREAD(place)] = items[k], ++place;
      }
    }
    // PoCL 5 cannot compile this as the other branch, and miscompiles a loop that counts places.
    OSC_SCALAR_LOOP for (uint k = 0; k < (is_whole ? 0 : OSC_PACK); ++k) {
      if (!(flags >> k & 1)) continue;
      staged[OSC_SPREAD(place + popcount(flags & ((1u << k) - 1)))] = osc_load(i + k);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = item; k < total; k += OSC_GROUP) osc_store(written + k, staged[OSC_SPREAD(k)]);
    OSC_END_ROUND();
    written += total;
  }
  OSC_END_FOLDS(get_group_id(0));
}
