// Reads each element once. A tile stays in registers while look-back finds how many elements were
// kept before it. Each warp has OSC_BATCHES batches of OSC_ROWS rows of 32 packs, and writes them
// out on its own. The flags of a work-item's batch share a word, and so do its rows' counts.

#define OSC_WARPS (OSC_GROUP / 32)
#define OSC_ROW (32 * OSC_PACK)
#define OSC_BATCH (OSC_ROWS * OSC_ROW)
#define OSC_TILE (OSC_WARPS * OSC_BATCHES * OSC_BATCH)
#define OSC_COUNT_BITS (32 / OSC_ROWS)

typedef struct {
  osc_element items[OSC_ROWS][OSC_PACK];
  uint flags;
} osc_batch;

// A flag for each of a work-item's elements in the batch at i that lie before `end`.
uint osc_batch_flags(ulong i, ulong end) {
  uint flags = 0;
  OSC_SCALAR_LOOP for (uint row = 0; row < OSC_ROWS; ++row) {
    flags |= osc_pack_flags(i + row * OSC_ROW, end) << row * OSC_PACK;
  }
  return flags;
}

// `whole` is a constant at each call, which takes the tests out of all tiles but the last.
OSC_INLINE void osc_read_batches(OSC_PARAMETERS, ulong first, osc_batch* batches, bool whole) {
  OSC_UNROLL for (uint row = 0; row < OSC_BATCHES * OSC_ROWS; ++row) {
    const ulong i = first + row * OSC_ROW;
    osc_element* items = batches[row / OSC_ROWS].items[row % OSC_ROWS];
    if (whole) {
      osc_load_pack(i, items);
    } else {
      OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {
        if (i + k < osc_count) items[k] = osc_load(i + k);
      }
    }
  }
  OSC_UNROLL for (uint b = 0; b < OSC_BATCHES; ++b) {
    batches[b].flags = 0;
    OSC_UNROLL for (uint row = 0; row < OSC_ROWS; ++row) {
      const ulong i = first + b * OSC_BATCH + row * OSC_ROW;
      const uint count = whole ? OSC_PACK : osc_pack_size(i, osc_count);
      batches[b].flags |= osc_judge(OSC_ARGUMENTS, 0, i, batches[b].items[row], count)
                          << row * OSC_PACK;
    }
  }
}

// Writes a warp's flagged elements of one batch, and returns how many there are.
OSC_INLINE uint osc_write_batch(const osc_batch* batch, local osc_element* staged,
                                global osc_element* to) {
  uint counts = 0;
  OSC_UNROLL for (uint row = 0; row < OSC_ROWS; ++row) {
    const uint flags = batch->flags & osc_pack_flags(0, OSC_PACK) << row * OSC_PACK;
    counts += popcount(flags) << row * OSC_COUNT_BITS;
  }
  const uint through = osc_count_through_lane(counts);
  const uint totals = osc_count_of_lane(through, 31);
#define OSC_OF_ROW(word) ((word) >> row * OSC_COUNT_BITS & UINT_MAX >> (32 - OSC_COUNT_BITS))
  uint total = 0;
  OSC_UNROLL for (uint row = 0; row < OSC_ROWS; ++row) {
    local osc_element* place = staged + total + OSC_OF_ROW(through - counts);
    OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {
      if (batch->flags >> (row * OSC_PACK + k) & 1) *place++ = batch->items[row][k];
    }
    total += OSC_OF_ROW(totals);
  }
  osc_warp_barrier();
  // Each round of stores begins on a multiple of 32 elements.
  const uint k = get_local_id(0) % 32 - (uint)(size_t)to / (uint)sizeof(osc_element) % 32;
  if (k < total) to[k] = staged[k];
#pragma unroll 4
  for (uint next = k + 32; next < total; next += 32) to[next] = staged[next];
  osc_warp_barrier();
  return total;
}

// `scratch` starts as zeros: a counter of tiles, then the cells of the look-back. `rest` may be
// null.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_filter(OSC_PARAMETERS,
                                                                              OSC_BUFFER(scratch),
                                                                              OSC_BUFFER(kept),
                                                                              OSC_BUFFER(rest)) {
  local osc_element staged[OSC_WARPS][OSC_BATCH];
  local ulong counts[OSC_WARPS];
  local uint ticket;
  const uint lane = get_local_id(0) % 32;
  const uint warp = get_local_id(0) / 32;
  if (get_local_id(0) == 0) ticket = atomic_inc(OSC_AT(uint, scratch));
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong tile = ticket;
  const ulong begin = tile * OSC_TILE + warp * (OSC_BATCHES * OSC_BATCH);
  const ulong first = begin + lane * OSC_PACK;

  osc_batch batches[OSC_BATCHES];
  if (OSC_PACKS_ALLOWED && (tile + 1) * OSC_TILE <= osc_count) {
    osc_read_batches(OSC_ARGUMENTS, first, batches, true);
  } else {
    osc_read_batches(OSC_ARGUMENTS, first, batches, false);
  }
  uint count = 0;
  OSC_UNROLL for (uint b = 0; b < OSC_BATCHES; ++b) count += popcount(batches[b].flags);
  count = osc_count_through_lane(count);
  if (lane == 31) counts[warp] = count;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp == 0) {
    const uint own = lane < OSC_WARPS ? counts[lane] : 0;
    const uint through = osc_count_through_lane(own);
    const ulong before =
        osc_count_before_tile(OSC_AT(ulong, scratch) + 1, tile, osc_count_of_lane(through, 31));
    if (lane < OSC_WARPS) counts[lane] = before + through - own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  OSC_SCALAR_LOOP for (uint side = 0; side <= (rest != 0); ++side) {
    global osc_element* to = side == 0 ? OSC_AT(osc_element, kept) + counts[warp]
                                       : OSC_AT(osc_element, rest) + (begin - counts[warp]);
    OSC_UNROLL for (uint b = 0; b < OSC_BATCHES; ++b) {
      if (side == 1) batches[b].flags ^= osc_batch_flags(first + b * OSC_BATCH, osc_count);
      to += osc_write_batch(&batches[b], staged[warp], to);
    }
  }
}
