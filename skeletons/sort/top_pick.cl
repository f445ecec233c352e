// Copies the few records that are marked, in order. `counts` has those of the shares before each,
// and then of all.
OSC_KERNEL(OSC_GROUP) osc_pick(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local uint counting[OSC_COUNTING_WORDS];
  global const ulong* before = OSC_AT(ulong, counts) + get_group_id(0);
  global const ulong* words = OSC_AT(ulong, marks);
  const ulong stretch = before[0] == before[1] ? 0 : share / 4 / OSC_GROUP;
  const ulong first = get_global_id(0) * stretch;
  uint count = 0, total;
  for (ulong word = first; word < first + stretch; ++word) count += popcount(words[word]);
  ulong place = before[0] + osc_count_before(count, counting, &total);
  for (ulong word = first; count > 0; ++word) {
    OSC_SCALAR_LOOP for (ulong bits = words[word]; bits != 0; bits &= bits - 1, --count) {
      const uint bit = popcount(~bits & (bits - 1));
      osc_put(OSC_RECORDS_AT(to), place++, osc_load((word * 4 + bit / 16) * OSC_ITEMS + bit % 16));
    }
  }
}
