// Passes running totals from tile to tile within one launch (Merrill and Garland, "Single-pass
// parallel prefix scan with decoupled look-back"), on top of shuffle.cl. It needs groups that
// progress side by side, and tiles that `osc_take_tile` hands out, so that no tile waits for one
// that has not begun.
//
// A tile other than the first publishes its own total. Later each publishes the total of everything
// up to its end. Each word of a total shares a 64-bit cell with that state, so no fence is needed.
// `scratch` starts as zeros: the counter of tiles, and then the cells of each tile, OSC_CELL_STEP
// apart. Waiting warps that read one sector hold up the tiles that write to it.
//
// With OSC_PASSES_COUNTS, which needs counting.cl, a total is a count in one word of 62 bits.
// Otherwise it is an element, which the kernel's function folds.

#define OSC_OWN_TOTAL 1
#define OSC_RUNNING_TOTAL 2
#define OSC_STATE_SHIFT 62
#define OSC_LOOK_BACK 256

#if OSC_PASSES_COUNTS
typedef ulong osc_passed;
typedef ulong osc_passed_word;
#else
typedef osc_element osc_passed;
typedef uint osc_passed_word;
#endif

#define OSC_PASSED_WORDS ((sizeof(osc_passed) - 1) / sizeof(osc_passed_word) + 1)
#define OSC_CELL_OF(tile, word) ((volatile global ulong*)scratch)[1 + (tile)*OSC_CELL_STEP + word]

typedef union {
  osc_passed whole;
  osc_passed_word words[OSC_PASSED_WORDS];
} osc_passed_words;

// Every work-item must call it.
OSC_INLINE ulong osc_take_tile(global uint* scratch, local uint* ticket) {
  if (get_local_id(0) == 0) *ticket = atomic_inc(scratch);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *ticket;
}

OSC_INLINE void osc_publish(global uint* scratch, ulong tile, osc_passed total, ulong state) {
  const osc_passed_words both = {total};
  OSC_UNROLL for (uint w = 0; w < OSC_PASSED_WORDS; ++w) {
    OSC_CELL_OF(tile, w) = state << OSC_STATE_SHIFT | both.words[w];
  }
}

// Returns the state, which is 0 also for a total that is half replaced.
OSC_INLINE uint osc_published(global uint* scratch, ulong tile, osc_passed* total) {
  osc_passed_words both;
  uint state = OSC_OWN_TOTAL | OSC_RUNNING_TOTAL;
  OSC_UNROLL for (uint w = 0; w < OSC_PASSED_WORDS; ++w) {
    const ulong cell = OSC_CELL_OF(tile, w);
    both.words[w] = cell & (1ul << OSC_STATE_SHIFT) - 1;
    state &= cell >> OSC_STATE_SHIFT;
  }
  *total = both.whole;
  return state;
}

// The total of all before `tile`, which is not the first, for lane 0 of the one warp that calls it.
// Elements wait in `seen`, which has OSC_LOOK_BACK places, and are then folded strictly from left
// to right, so the rounding does not depend on which running total happened to be the nearest.
OSC_INLINE osc_passed osc_look_back(OSC_PARAMETERS, global uint* scratch, ulong tile,
                                    local osc_passed* seen) {
  const uint lane = get_local_id(0) % 32;
  uint distance = 0, counted = 0;
  osc_passed total;
  for (;;) {
    const bool exists = distance + lane < tile;
    const uint state = exists ? osc_published(scratch, tile - 1 - distance - lane, &total) : 0;
    const uint running = osc_ballot(state == OSC_RUNNING_TOTAL);
    const uint nearer = ~running & (running - 1);  // than the nearest running total, else all
    if ((osc_ballot(state == 0) & nearer) != 0) {
      __asm__ __volatile__("nanosleep.u32 200;");
      continue;
    }
#if OSC_PASSES_COUNTS
    if (nearer >> lane & 1) counted += (uint)total;
    if (running != 0) {
      return upsample(osc_count_of_lane(total >> 32, popcount(nearer)),
                      osc_count_of_lane(total, popcount(nearer))) +
             osc_count_of_lane(osc_count_through_lane(counted), 31);
    }
    distance += 32;
#else
    if (exists) seen[distance + lane] = total;
    if (running != 0) {
      distance += popcount(nearer);
      break;
    }
    if (distance + 32 < OSC_LOOK_BACK) distance += 32;
#endif
  }
#if !OSC_PASSES_COUNTS
  osc_warp_barrier();
  if (lane == 0) {
    total = seen[distance];
#pragma unroll 8
    for (int k = (int)distance - 1; k >= 0; --k) total = osc_function(total, seen[k]);
  }
  return total;
#endif
}
