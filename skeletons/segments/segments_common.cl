// A group has a share of the elements. Its tail is what follows the last segment that ends in it.
//
// With OSC_TAILS, a group leaves the entry of its tail in `entries`. Otherwise `entries` are
// running ones, from that before the part if `has_carry`. A Reduce then reads all but the tail, so
// it reads each element once; with OSC_SCANS, the tail is read again.

typedef struct {
  // Counted within the part.
  ulong begin, tail, end;
  // Whether a segment begins with the tail.
  bool restarts;
} osc_share;

OSC_INLINE osc_share osc_share_of(OSC_PARAMETERS, osc_segments map, ulong size) {
  const ulong begin = get_group_id(0) * size, end = min(begin + size, osc_count);
  const ulong head = map.starts[osc_segment_of(map, osc_first + end)];
  return (osc_share){begin, max(head, osc_first + begin) - osc_first, end,
                     head >= osc_first + begin};
}

OSC_INLINE osc_entry osc_carry_of(global const osc_stored_entry* entries, ulong has_carry) {
  const ulong earlier = get_group_id(0) + has_carry;
  osc_entry carry = osc_no_entry();
  if (!OSC_TAILS && earlier > 0) carry = entries[earlier - 1].entry;
  return carry;
}

// If some segments are empty, their total follows those of the others, at `spare` less one.
#if OSC_HAS_START && !OSC_SCANS
#define OSC_STORE_SPARE() \
  if (spare > 0 && get_global_id(0) == 0) osc_store(spare - 1, osc_start)
#else
#define OSC_STORE_SPARE()
#endif
