// A group finds the first key of its share that comes before its predecessor, and leaves one more
// than its place in the share, or 0. `keys` are all of them.
OSC_KERNEL(OSC_GROUP) osc_find_descent(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local uint least;
  const ulong begin = osc_first + get_group_id(0) * share;
  const uint count = min(share, osc_first + osc_count - begin);
  global const osc_element* own = OSC_AT(osc_element, keys) + begin;
  if (get_local_id(0) == 0) least = UINT_MAX;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint first = UINT_MAX;
  for (long i = get_local_id(0) + (begin == 0); i < count; i += OSC_GROUP) {
    first = min(first, osc_before(own[i], own[i - 1]) ? (uint)i : UINT_MAX);
  }
  if (first != UINT_MAX) atomic_min(&least, first);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) OSC_AT(uint, found)[get_group_id(0)] = least + 1;
}
