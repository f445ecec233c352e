// Reads each element once. A tile's kept elements are gathered in local memory, and wait there
// while look-back finds how many were kept before them. Each warp has OSC_BATCHES batches of
// OSC_ROWS rows of 32 packs. The flags of a work-item's batch share a word, and so do its rows'
// counts.

#define OSC_WARPS (OSC_GROUP / 32)
#define OSC_ROW (32 * OSC_PACK)
#define OSC_BATCH (OSC_ROWS * OSC_ROW)
#define OSC_TILE (OSC_WARPS * OSC_BATCHES * OSC_BATCH)
#define OSC_COUNT_BITS (32 / OSC_ROWS)

typedef struct {
  osc_element items[OSC_ROWS][OSC_PACK];
  uint flags;
} osc_batch;

// `whole` is a constant at each call, which takes the tests out of all tiles but the last.
OSC_INLINE void osc_read_batches(OSC_PARAMETERS, ulong first, osc_batch* batches, bool whole) {
#define OSC_ROW_OF_BATCHES(row) batches[row / OSC_ROWS].items[row % OSC_ROWS]
  OSC_READ_TILE(OSC_ROW_OF_BATCHES, OSC_BATCHES * OSC_ROWS, first, OSC_ROW, osc_count, whole)
  OSC_UNROLL for (uint b = 0; b < OSC_BATCHES; ++b) {
    batches[b].flags = 0;
    OSC_UNROLL for (uint row = 0; row < OSC_ROWS; ++row) {
      const ulong i = first + b * OSC_BATCH + row * OSC_ROW;
      const uint count = whole ? OSC_PACK : osc_pack_count(i, osc_count);
      batches[b].flags |= osc_judge(OSC_ARGUMENTS, 0, i, batches[b].items[row], count)
                          << row * OSC_PACK;
    }
  }
}

// Puts a warp's flagged elements of one batch at `place`, and returns the place after them.
OSC_INLINE uint osc_stage(const osc_batch* batch, uint flags, local osc_element* staged,
                          uint place) {
  uint counts = 0;
  OSC_UNROLL for (uint row = 0; row < OSC_ROWS; ++row) {
    counts += popcount(flags & osc_pack_flags(0, OSC_PACK) << row * OSC_PACK)
              << row * OSC_COUNT_BITS;
  }
  const uint through = osc_count_through_lane(counts);
  const uint totals = osc_count_of_lane(through, 31);
#define OSC_OF_ROW(word) ((word) >> row * OSC_COUNT_BITS & UINT_MAX >> (32 - OSC_COUNT_BITS))
  OSC_UNROLL for (uint row = 0; row < OSC_ROWS; ++row) {
    local osc_element* to = staged + (place + OSC_OF_ROW(through - counts));
    OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {
      if (flags >> (row * OSC_PACK + k) & 1) *to++ = batch->items[row][k];
    }
    place += OSC_OF_ROW(totals);
  }
  return place;
}

// Runs `write` for each k below `count`. Each round of the group begins where `to + k` is a
// multiple of 32.
#define OSC_FOR_STAGED(count, to, write)                                         \
  {                                                                              \
    uint k = get_local_id(0) - (uint)(to) % 32;                                  \
    if (k < (count)) write;                                                      \
    _Pragma("unroll 4") for (k += OSC_GROUP; k < (count); k += OSC_GROUP) write; \
  }

// `rest` may be null.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_filter(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_element staged[OSC_TILE];
  local uint counts[OSC_WARPS];
  local uint ticket;
  local ulong before_tile;
  const uint lane = get_local_id(0) % 32;
  const uint warp = get_local_id(0) / 32;
  const ulong tile = osc_take_tile(OSC_AT(uint, scratch), &ticket);
  const uint warp_begin = warp * (OSC_BATCHES * OSC_BATCH);
  const ulong first = tile * OSC_TILE + warp_begin + lane * OSC_PACK;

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

  uint before_warp = 0;
  uint total = 0;
  OSC_UNROLL for (uint w = 0; w < OSC_WARPS; ++w) {
    before_warp += w < warp ? counts[w] : 0;
    total += counts[w];
  }
  if (get_local_id(0) == 0 && tile > 0)
    osc_publish(OSC_AT(uint, scratch), tile, total, OSC_OWN_TOTAL);
  // Staging gives the tiles before this one time to publish.
  uint place = before_warp;
  OSC_UNROLL for (uint b = 0; b < OSC_BATCHES; ++b) {
    place = osc_stage(&batches[b], batches[b].flags, staged, place);
  }
  if (rest != 0) {
    // Places past the end of the input come last, and are not written.
    place = total + warp_begin - before_warp;
    OSC_UNROLL for (uint b = 0; b < OSC_BATCHES; ++b) {
      place = osc_stage(&batches[b], ~batches[b].flags, staged, place);
    }
  }
  if (warp == 0) {
    const ulong before =
        tile > 0 ? osc_look_back(OSC_ARGUMENTS, OSC_AT(uint, scratch), tile, 0) : 0;
    if (lane == 0) {
      osc_publish(OSC_AT(uint, scratch), tile, before + total, OSC_RUNNING_TOTAL);
      before_tile = before;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const ulong kept_before = before_tile;
  OSC_FOR_STAGED(total, kept_before, osc_store(kept_before + k, staged[k]))
  if (rest != 0) {
    const uint others = min(osc_count - tile * OSC_TILE, (ulong)OSC_TILE) - total;
    const ulong to = tile * OSC_TILE - kept_before;
    OSC_FOR_STAGED(others, to, OSC_AT(osc_element, rest)[to + k] = staged[total + k])
  }
  OSC_END_FOLDS(tile);
}
