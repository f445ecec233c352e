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

// Hides how a total came about. The assembler would otherwise put off integer sums until it can
// merge them with the last one, and hold on to their operands: half as many registers again.
OSC_INLINE osc_element osc_settled(OSC_PARAMETERS, osc_element total) {
  osc_words both;
  both.whole = total;
  OSC_UNROLL for (uint w = 0; OSC_INTEGERS && w < OSC_ELEMENT_WORDS; ++w) {
    both.words[w] ^= (uint)osc_zero;
  }
  return both.whole;
}

// Turns a row's elements into totals that run on from the warp's earlier rows. Nothing follows a
// row that is not full, so its total is not needed.
OSC_INLINE void osc_scan_row(OSC_PARAMETERS, uint row, uint count, osc_element* totals,
                             osc_element* rows_before) {
  const uint lane = get_local_id(0) % 32;
  osc_scan_pack(OSC_ARGUMENTS, totals, count);
  osc_element running = totals[OSC_PACK - 1];
  OSC_UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
    const osc_element below = osc_from_below(running, distance);
    if (lane >= distance && count > 0) running = osc_function(below, running);
  }
  if (row > 0 && count > 0) running = osc_function(*rows_before, running);
  osc_element before = osc_from_below(running, 1);
  if (lane == 0) before = *rows_before;
  *rows_before = osc_from_lane(running, 31);
  OSC_UNROLL for (uint k = 0; k + 1 < OSC_PACK; ++k) {
    if (k < count && (row > 0 || lane > 0)) totals[k] = osc_function(before, totals[k]);
    totals[k] = osc_settled(OSC_ARGUMENTS, totals[k]);
  }
  totals[OSC_PACK - 1] = running;
}

OSC_INLINE void osc_write_row(OSC_PARAMETERS, uint row, uint count, osc_prefix prefix,
                              osc_element totals[][OSC_PACK], global osc_element* to, bool packed) {
  osc_pack pack;
  osc_finish_pack(OSC_ARGUMENTS, prefix, totals[row], pack.item, count);
#if OSC_HAS_START
  // Each place takes the total of the one before it, which may be another lane's.
  const uint lane = get_local_id(0) % 32;
  const osc_element last = osc_from_lane(totals[row > 0 ? row - 1 : 0][OSC_PACK - 1], 31);
  const osc_element below = osc_from_below(totals[row][OSC_PACK - 1], 1);
  if (count > 0 && (row > 0 || lane > 0))
    pack.item[0] = osc_function(prefix.total, lane > 0 ? below : last);
#endif
  osc_write_pack(OSC_ARGUMENTS, &pack, to + row * OSC_ROW, count, packed);
}

// The last tile's rows stay a loop. Unrolled, their tests would set the whole kernel's need of
// registers, and double its build time.
#define OSC_FOR_ROWS(statement)                                      \
  if (whole) {                                                       \
    OSC_UNROLL for (uint row = 0; row < OSC_LOADS; ++row) statement; \
  } else {                                                           \
    OSC_SCALAR_LOOP for (uint row = 0; row < rows; ++row) statement; \
  }

// `whole` is a constant at each call, which takes the tests out of all tiles but the last.
OSC_INLINE void osc_scan_tile(OSC_SCAN_PARAMETERS, volatile global ulong* cells,
                              local osc_shared* shared, ulong tile, bool whole) {
  const uint lane = get_local_id(0) % 32;
  const uint warp = get_local_id(0) / 32;
  const ulong warp_first = tile * OSC_TILE + warp * (OSC_LOADS * OSC_ROW);
  const ulong first = warp_first + lane * OSC_PACK;
  const uint rows = warp_first < osc_count
                        ? min((osc_count - warp_first + OSC_ROW - 1) / OSC_ROW, (ulong)OSC_LOADS)
                        : 0;
#define OSC_COUNT (whole ? OSC_PACK : osc_pack_count(first + row * OSC_ROW, osc_count))

  osc_element totals[OSC_LOADS][OSC_PACK];
  if (whole && OSC_PACKS_ALLOWED) {
    OSC_FOR_ROWS(osc_load_pack(first + row * OSC_ROW, totals[row]))
  } else {
    OSC_FOR_ROWS(osc_read_pack(OSC_ARGUMENTS, first + row * OSC_ROW, totals[row], OSC_COUNT, false))
  }
  osc_element rows_before;
  OSC_FOR_ROWS(osc_scan_row(OSC_ARGUMENTS, row, OSC_COUNT, totals[row], &rows_before))
  if (lane == 0) shared->warp_totals[warp] = rows_before;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp == 0) {
    const bool has_successor = lane == 0 && (tile + 1) * OSC_TILE < osc_count;
    osc_element own;
    if (has_successor) {
      own = shared->warp_totals[0];
      OSC_UNROLL for (uint w = 1; w < OSC_WARPS; ++w) own =
          osc_function(own, shared->warp_totals[w]);
      if (tile > 0) osc_publish(cells, tile, own, OSC_OWN_TOTAL);
    }
    osc_prefix prefix = {.exists = true};
    if (tile > 0) {
      prefix.total = osc_look_back(OSC_ARGUMENTS, cells, tile, shared->seen);
    } else {
      prefix = osc_first_prefix(OSC_ARGUMENTS, OSC_AT(osc_element, carries), has_carry, 0);
    }
    if (has_successor)
      osc_publish(cells, tile, osc_extend(OSC_ARGUMENTS, prefix, own).total, OSC_RUNNING_TOTAL);
    if (lane == 0) shared->before_tile = prefix;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  osc_prefix prefix = shared->before_tile;
  const bool warp_has_elements = whole || rows > 0;
  for (uint w = 0; w < warp && warp_has_elements; ++w) {
    prefix = osc_extend(OSC_ARGUMENTS, prefix, shared->warp_totals[w]);
  }
  global osc_element* to = OSC_AT(osc_element, result) + first;
  if (whole && result_offset % 16 == 0) {
    OSC_FOR_ROWS(osc_write_row(OSC_ARGUMENTS, row, OSC_PACK, prefix, totals, to, true))
  } else {
    OSC_FOR_ROWS(osc_write_row(OSC_ARGUMENTS, row, OSC_COUNT, prefix, totals, to, false))
  }
}

// `scratch` starts as zeros: a counter of tiles, then the cells of the look-back.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_scan(OSC_SCAN_PARAMETERS,
                                                                            OSC_BUFFER(scratch)) {
  local osc_shared shared;
  if (get_local_id(0) == 0) shared.tile = atomic_inc(OSC_AT(uint, scratch));
  barrier(CLK_LOCAL_MEM_FENCE);
  const ulong tile = shared.tile;
  volatile global ulong* cells = OSC_AT(ulong, scratch) + 1;
#define OSC_SCAN_TILE(whole)                                                                     \
  osc_scan_tile(OSC_ARGUMENTS, result, result_offset, carries, carries_offset, has_carry, cells, \
                &shared, tile, whole)
  if ((tile + 1) * OSC_TILE <= osc_count) {
    OSC_SCAN_TILE(true);
  } else {
    OSC_SCAN_TILE(false);
  }
}
