// Work-items write in no order, so equal indices need care. `mark` sets a bit for each index, in a
// table small enough for the cache, and finds out whether any is repeated. If none is, `write`
// follows. Otherwise `claim` leaves the last position for each index, and only those are written.
// Sorted indices need none of that.
enum { osc_mark, osc_claim, osc_write_claimed, osc_write, osc_write_sorted };

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_scatter(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  global uint* words = OSC_AT(uint, scratch);
  const ulong begin = (ulong)get_group_id(0) * (OSC_GROUP * OSC_ITEMS) + get_local_id(0);
  ulong places[OSC_ITEMS];
  OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; ++k) {
    const ulong i = begin + k * OSC_GROUP;
    places[k] = i < osc_count ? OSC_AT(osc_index, indices)[i] - first : size;
  }

  uint repeats = 0;
  OSC_UNROLL for (uint k = 0; k < OSC_ITEMS; ++k) {
    const ulong place = places[k];
    const uint i = begin + k * OSC_GROUP;
    if (place >= size) continue;
    if (phase == osc_mark) {
      const uint bit = 1U << place % 32;
      repeats |= atomic_or(words + 1 + place / 32, bit) & bit;
    } else if (phase == osc_claim) {
      atomic_max(words + place, i);
    } else if (phase == osc_write_sorted
                   ? i + 1 == osc_count || OSC_AT(osc_index, indices)[i + 1] - first != place
                   : phase == osc_write || words[place] == i) {
      OSC_AT(osc_element, target)[place] = osc_load(i);
    }
  }

  // One report a group, since all go to one word.
  local uint reported;
  if (get_local_id(0) == 0) reported = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (repeats != 0 && atomic_xchg(&reported, 1) == 0) atomic_or(words, 1);
}
