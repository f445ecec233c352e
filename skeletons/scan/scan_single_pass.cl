// Reads and writes each element once. A tile stays in registers while the total before it is found
// by look-back. Each warp has OSC_LOADS rows of 32 packs, so neighbours move neighbouring words.

#define OSC_WARPS (OSC_GROUP / 32)
#define OSC_ROW (32 * OSC_PACK)
#define OSC_TILE (OSC_WARPS * OSC_LOADS * OSC_ROW)

typedef struct {
  osc_element warp_totals[OSC_WARPS];
  osc_element seen[OSC_LOOK_BACK];
  osc_prefix before_tile;
  uint tile;
} osc_shared;

// `whole` is a constant at each call, which takes the tests out of all tiles but the last.
OSC_INLINE void osc_scan_tile(OSC_PARAMETERS, global const osc_element* carries, bool has_carry,
                              global uint* scratch, local osc_shared* shared, ulong tile,
                              bool whole) {
  const uint lane = get_local_id(0) % 32;
  const uint warp = get_local_id(0) / 32;
  const ulong first = tile * OSC_TILE + warp * (OSC_LOADS * OSC_ROW) + lane * OSC_PACK;
#define OSC_COUNT(row) (whole ? OSC_PACK : osc_pack_count(first + row * OSC_ROW, osc_count))

  osc_element totals[OSC_LOADS][OSC_PACK];
#define OSC_ROW_OF_TOTALS(row) totals[row]
  OSC_READ_TILE(OSC_ROW_OF_TOTALS, OSC_LOADS, first, OSC_ROW, osc_count, whole)

  // Makes the totals run on through the warp's rows. Nothing follows a row that is not full, so its
  // total is not needed.
  osc_element rows_before;
  OSC_UNROLL for (uint row = 0; row < OSC_LOADS; ++row) {
    const uint count = OSC_COUNT(row);
    osc_scan_pack(OSC_ARGUMENTS, totals[row], count);
    osc_element running = totals[row][OSC_PACK - 1];
    OSC_UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
      const osc_element below = osc_from_below(running, distance);
      if (lane >= distance && count > 0) running = osc_function(below, running);
    }
    if (row > 0 && count > 0) running = osc_function(rows_before, running);
    osc_element before = osc_from_below(running, 1);
    if (lane == 0) before = rows_before;
    rows_before = osc_from_lane(running, 31);
    OSC_UNROLL for (uint k = 0; k + 1 < OSC_PACK; ++k) {
      if (k < count && (row > 0 || lane > 0)) totals[row][k] = osc_function(before, totals[row][k]);
    }
    totals[row][OSC_PACK - 1] = running;
  }
  if (lane == 0) shared->warp_totals[warp] = rows_before;
  // The memory would be idle during the look-back, so it brings a tile that another group will
  // take.
  const ulong later = (tile + OSC_TILES_AHEAD) * OSC_TILE;
  if (OSC_TILES_AHEAD > 0 && whole && later + OSC_TILE <= osc_count) {
    OSC_UNROLL OSC_FOR_FETCHED(at, OSC_TILE, osc_element) {
      OSC_PREFETCH_INPUTS(later + at, OSC_FOR_LATER)
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp == 0) {
    const bool has_successor = lane == 0 && (tile + 1) * OSC_TILE < osc_count;
    osc_element own;
    if (has_successor) {
      own = shared->warp_totals[0];
      OSC_UNROLL for (uint w = 1; w < OSC_WARPS; ++w) own =
          osc_function(own, shared->warp_totals[w]);
      if (tile > 0) osc_publish(scratch, tile, own, OSC_OWN_TOTAL);
    }
    osc_prefix prefix = {.exists = true};
    if (tile > 0) {
      prefix.total = osc_look_back(OSC_ARGUMENTS, scratch, tile, shared->seen);
    } else {
      prefix = osc_first_prefix(OSC_ARGUMENTS, carries, has_carry, 0);
    }
    if (has_successor)
      osc_publish(scratch, tile, osc_extend(OSC_ARGUMENTS, prefix, own).total, OSC_RUNNING_TOTAL);
    if (lane == 0) shared->before_tile = prefix;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  osc_prefix prefix = shared->before_tile;
  const bool warp_has_elements = whole || first - lane * OSC_PACK < osc_count;
  for (uint w = 0; w < warp && warp_has_elements; ++w) {
    prefix = osc_extend(OSC_ARGUMENTS, prefix, shared->warp_totals[w]);
  }
  OSC_UNROLL for (uint row = 0; row < OSC_LOADS; ++row) {
    const uint count = OSC_COUNT(row);
    osc_pack pack;
#if OSC_HAS_START
    // Each place takes the total of the one before it, which may be another lane's.
    const osc_element last = osc_from_lane(totals[row > 0 ? row - 1 : 0][OSC_PACK - 1], 31);
    const osc_element below = osc_from_below(totals[row][OSC_PACK - 1], 1);
    osc_finish_pack(OSC_ARGUMENTS, prefix, totals[row], pack.item, count);
    if (count > 0 && (row > 0 || lane > 0))
      pack.item[0] = osc_function(prefix.total, lane > 0 ? below : last);
#else
    osc_finish_pack(OSC_ARGUMENTS, prefix, totals[row], pack.item, count);
#endif
    osc_write_pack(OSC_ARGUMENTS, &pack, first + row * OSC_ROW, count, whole);
    OSC_END_WARP_ROUND();
  }
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_scan(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_shared shared;
  const ulong tile = get_num_groups(0) > 1 ? osc_take_tile(OSC_AT(uint, scratch), &shared.tile) : 0;
#define OSC_SCAN_TILE(whole)                                                                   \
  osc_scan_tile(OSC_ARGUMENTS, OSC_AT(osc_element, carries), has_carry, OSC_AT(uint, scratch), \
                &shared, tile, whole)
  if (OSC_PACKS_ALLOWED && OSC_STORE_PACKS_ALLOWED && (tile + 1) * OSC_TILE <= osc_count) {
    OSC_SCAN_TILE(true);
  } else {
    OSC_SCAN_TILE(false);
  }
  OSC_END_FOLDS(tile);
}
