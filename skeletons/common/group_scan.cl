// osc_group_scan leaves the running totals of the first `valid` work-items' values in `shared`,
// which has OSC_GROUP places. Every work-item must call it.

// A kernel may scan another type than its elements, with another associative function.
#ifndef osc_join
#define osc_join osc_function
typedef osc_element osc_scanned;
#endif

#if OSC_PTX && OSC_GROUP % 32 == 0
#define OSC_SCAN_LANES 32
#define OSC_SCAN_LANE (item % 32)
uint osc_word_of_lane(uint word, uint lane) {
  __asm__ __volatile__("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
  return word;
}
#elif defined(OSC_FROM_SUB_GROUP)
#define OSC_SCAN_LANES get_max_sub_group_size()
#define OSC_SCAN_LANE get_sub_group_local_id()
#define osc_word_of_lane OSC_FROM_SUB_GROUP
#endif

// Each step extends the upper half of every block by the lower half's total, which it leaves alone.
void osc_group_scan(OSC_PARAMETERS, osc_scanned value, uint valid, local osc_scanned* shared) {
  const uint item = get_local_id(0);
  uint width = 1;
#ifdef OSC_SCAN_LANES
  // Steps within a warp or sub-group need no barrier.
  const uint lanes = OSC_SCAN_LANES;
  const bool shuffles = sizeof(osc_scanned) <= 32 && popcount(lanes) == 1;
  for (; shuffles && width < min(lanes, (uint)OSC_GROUP); width *= 2) {
    union {
      osc_scanned whole;
      uint words[(sizeof(osc_scanned) + 3) / 4];
    } lower = {value};
    const uint lane = OSC_SCAN_LANE, from = (lane & width) != 0 ? (lane & -width) - 1 : lane;
    for (uint w = 0; w < (sizeof(osc_scanned) + 3) / 4; ++w) {
      lower.words[w] = osc_word_of_lane(lower.words[w], from);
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
