// Passes running totals from tile to tile within one launch (Merrill and Garland, "Single-pass
// parallel prefix scan with decoupled look-back"). It needs groups that progress side by side, with
// tiles handed out by a counter, so that no tile waits for one that has not begun.
//
// A tile publishes its own total, and later the total of everything up to its end. Each word of a
// value is stored with that state in one 64-bit cell, so no fence is needed. The cells start as 0.

#define OSC_OWN_TOTAL 1
#define OSC_RUNNING_TOTAL 2
#define OSC_LOOK_BACK 256

void osc_publish(volatile global ulong* cells, ulong tile, osc_element total, uint state) {
  osc_words both;
  both.whole = total;
  OSC_UNROLL for (uint w = 0; w < OSC_ELEMENT_WORDS; ++w) {
    cells[tile * OSC_ELEMENT_WORDS + w] = upsample(state, both.words[w]);
  }
}

// Returns the state, which is 0 also for a value that is half replaced.
uint osc_published(volatile global ulong* cells, ulong tile, osc_element* total) {
  osc_words both;
  uint state = OSC_OWN_TOTAL | OSC_RUNNING_TOTAL;
  OSC_UNROLL for (uint w = 0; w < OSC_ELEMENT_WORDS; ++w) {
    const ulong cell = cells[tile * OSC_ELEMENT_WORDS + w];
    both.words[w] = (uint)cell;
    state &= (uint)(cell >> 32);
  }
  *total = both.whole;
  return state;
}

// The total of all before `tile`, which is not the first, for lane 0 of the one warp that calls it.
// The tiles after the nearest running total are folded strictly from left to right, so the rounding
// does not depend on which one that happened to be.
osc_element osc_look_back(OSC_PARAMETERS, volatile global ulong* cells, ulong tile,
                          local osc_element* seen) {
  const uint lane = get_local_id(0) % 32;
  uint distance = 0;
  for (;;) {
    osc_element total;
    const bool exists = distance + lane < tile;
    const uint state = exists ? osc_published(cells, tile - 1 - distance - lane, &total) : 0;
    const uint running = osc_ballot(state == OSC_RUNNING_TOTAL);
    const uint needed = running ^ (running - 1);  // up to the nearest running total, else all
    if ((osc_ballot(state == 0) & needed) != 0) continue;
    if (exists) seen[distance + lane] = total;
    if (running != 0) {
      distance += popcount(needed) - 1;
      break;
    }
    if (distance + 32 < OSC_LOOK_BACK) distance += 32;
  }
  osc_warp_barrier();
  osc_element total;
  if (lane == 0) {
    total = seen[distance];
#pragma unroll 8
    for (int k = (int)distance - 1; k >= 0; --k) total = osc_function(total, seen[k]);
  }
  return total;
}
