// look_back.cl for counts, on top of shuffle.cl and counting.cl. A count and its state share one
// 64-bit cell, and counts add up in any order.
//
// The cells start as 0, and are OSC_CELL_STEP apart: waiting warps that read one sector hold up the
// tiles that write to it. In the end, each has OSC_RUNNING_COUNT plus the count to its tile's end.

#define OSC_OWN_COUNT (1ul << 62)
#define OSC_RUNNING_COUNT (1ul << 63)

// For one work-item to call, as early as it can.
void osc_publish_count(volatile global ulong* cells, ulong tile, uint count) {
  cells[tile * OSC_CELL_STEP] = OSC_OWN_COUNT | count;
}

// The count of all tiles before this one. The whole warp of the work-item that published calls it.
ulong osc_count_before_tile(volatile global ulong* cells, ulong tile, uint count) {
  const uint lane = get_local_id(0) % 32;
  uint passed = 0;
  for (long other = tile - 1 - lane;;) {
    const ulong seen = other >= 0 ? cells[other * OSC_CELL_STEP] : OSC_RUNNING_COUNT;
    const uint running = osc_ballot(seen >= OSC_RUNNING_COUNT);
    const uint nearer = ~running & (running - 1);  // than the nearest running count, else all
    if ((osc_ballot(seen == 0) & nearer) != 0) {
      __asm__ __volatile__("nanosleep.u32 200;");
      continue;
    }
    if (nearer >> lane & 1) passed += (uint)seen;
    if (running != 0) {
      const ulong before = upsample(osc_count_of_lane(seen >> 32, popcount(nearer)),
                                    osc_count_of_lane(seen, popcount(nearer))) +
                           osc_count_of_lane(osc_count_through_lane(passed), 31);
      if (lane == 0) cells[tile * OSC_CELL_STEP] = before + count;
      return before - OSC_RUNNING_COUNT;
    }
    other -= 32;
  }
}
