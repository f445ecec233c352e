// osc_group_scan leaves the running totals of the first `valid` work-items' values in `shared`,
// which has OSC_GROUP places. Every work-item must call it.

// A kernel may scan another type than its elements, with another associative function.
#ifndef osc_join
#define osc_join osc_function
typedef osc_element osc_scanned;
#endif

// Each step extends the upper half of every block by the lower half's total, which it leaves alone.
void osc_group_scan(OSC_PARAMETERS, osc_scanned value, uint valid, local osc_scanned* shared) {
  const uint item = get_local_id(0);
  uint width = 1;
#ifdef OSC_FROM_SUB_GROUP
  // Steps within a sub-group need no barrier.
  const uint lanes = get_max_sub_group_size();
  const bool shuffles = sizeof(osc_scanned) <= 32 && popcount(lanes) == 1;
  for (; shuffles && width < min(lanes, (uint)OSC_GROUP); width *= 2) {
    union {
      osc_scanned whole;
      uint words[(sizeof(osc_scanned) + 3) / 4];
    } lower = {value};
    const uint lane = get_sub_group_local_id(),
               from = (lane & width) != 0 ? (lane & -width) - 1 : lane;
    for (uint w = 0; w < (sizeof(osc_scanned) + 3) / 4; ++w) {
      lower.words[w] = OSC_FROM_SUB_GROUP(lower.words[w], from);
    }
    if ((item & width) != 0 && item < valid) value = osc_join(lower.whole, value);
  }
#endif
  if (item < valid) shared[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (; width < OSC_GROUP; width *= 2) {
    if ((item & width) != 0 && item < valid) {
      value = osc_join(shared[(item & -width) - 1], value);
      shared[item] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
