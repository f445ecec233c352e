// look_back.cl for counts, on top of shuffle.cl and counting.cl. A count and its state share one
// cell, and counts add up in any order, so a warp takes in OSC_WINDOWS times 32 tiles at once.

#define OSC_OWN_COUNT (1ul << 62)
#define OSC_RUNNING_COUNT (1ul << 63)

// Publishes the tile's count, and returns that of all tiles before it. One whole warp calls it. The
// cells start as 0; in the end, each holds OSC_RUNNING_COUNT plus the count up to its tile's end.
ulong osc_count_before_tile(volatile global ulong* cells, ulong tile, uint count) {
  const uint lane = get_local_id(0) % 32;
  if (lane == 0) cells[tile] = OSC_OWN_COUNT | count;
  uint passed = 0;
  for (long nearest = tile - 1 - lane;;) {
    ulong seen[OSC_WINDOWS];
    OSC_UNROLL for (int w = 0; w < OSC_WINDOWS; ++w) {
      seen[w] = nearest >= 32 * w ? cells[nearest - 32 * w] : OSC_RUNNING_COUNT;
    }
    OSC_UNROLL for (int w = 0; w < OSC_WINDOWS; ++w) {
      const uint running = osc_ballot(seen[w] >= OSC_RUNNING_COUNT);
      const uint nearer = ~running & (running - 1);  // than the nearest running count, else all
      if ((osc_ballot(seen[w] == 0) & nearer) != 0) break;
      if (nearer >> lane & 1) passed += (uint)seen[w];
      if (running != 0) {
        const ulong before = upsample(osc_count_of_lane(seen[w] >> 32, popcount(nearer)),
                                      osc_count_of_lane(seen[w], popcount(nearer))) +
                             osc_count_of_lane(osc_count_through_lane(passed), 31);
        if (lane == 0) cells[tile] = before + count;
        return before - OSC_RUNNING_COUNT;
      }
      nearest -= 32;
    }
  }
}
