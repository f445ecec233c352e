// Running sums of 32-bit counts across a group, whatever the skeleton's elements are.

#define OSC_COUNTS_BY_WARP (OSC_PTX && OSC_GROUP % 32 == 0)
#define OSC_SEGMENT (OSC_COUNTS_BY_WARP ? 32 : 16)
#define OSC_SEGMENTS ((OSC_GROUP + OSC_SEGMENT - 1) / OSC_SEGMENT)
#define OSC_COUNTING_WORDS (OSC_SEGMENTS + (OSC_COUNTS_BY_WARP ? 0 : OSC_GROUP))

#if OSC_COUNTS_BY_WARP

// The sum of this lane's count and those below it. Every lane must take part, here and next.
uint osc_count_through_lane(uint count) {
  OSC_UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
    __asm__ __volatile__(
        "{ .reg .pred p; .reg .u32 t; shfl.sync.up.b32 t|p, %0, %1, 0, -1; @p add.u32 %0, %0, t; }"
        : "+r"(count)
        : "r"(distance));
  }
  return count;
}

uint osc_count_of_lane(uint count, uint lane) {
  __asm__ __volatile__("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(count) : "r"(lane));
  return count;
}

#endif

// The sum of the counts of the work-items before this one; `total` gets that of all. Every
// work-item must call it, and it acts as a barrier. `shared` has OSC_COUNTING_WORDS words.
#ifdef OSC_FROM_SUB_GROUP
OSC_INLINE uint osc_count_before(uint count, local uint* shared, uint* total) {
  const uint lane = get_sub_group_local_id(), own = get_sub_group_id();
  const uint before = sub_group_scan_exclusive_add(count);
  if (lane == get_sub_group_size() - 1) shared[own] = before + count;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint earlier = 0, all = 0;
  for (uint k = lane; k < get_num_sub_groups(); k += get_sub_group_size()) {
    earlier += k < own ? shared[k] : 0;
    all += shared[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  *total = sub_group_reduce_add(all);
  return before + sub_group_reduce_add(earlier);
}
#else
uint osc_count_before(uint count, local uint* shared, uint* total) {
  const uint item = get_local_id(0);
  const uint segment = item / OSC_SEGMENT;
#if OSC_COUNTS_BY_WARP
  uint before = osc_count_through_lane(count) - count;
#else
  shared[OSC_SEGMENTS + item] = count;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint before = 0;
  for (uint k = segment * OSC_SEGMENT; k < item; ++k) before += shared[OSC_SEGMENTS + k];
#endif
  if (item % OSC_SEGMENT == OSC_SEGMENT - 1 || item == OSC_GROUP - 1) {
    shared[segment] = before + count;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  *total = 0;
  for (uint k = 0; k < OSC_SEGMENTS; ++k) {
    before += k < segment ? shared[k] : 0;
    *total += shared[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return before;
}
#endif
