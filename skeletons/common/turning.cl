// A group takes a square of OSC_SIDE. It reads the transposed inputs down its columns, where their
// elements lie side by side, and does everything else along its rows.

// Goes to a place in the tile, for the element at another.
#define OSC_GO_TO(tile_x, tile_y, at_x, at_y) \
  osc_here.x = tile_x;                        \
  osc_here.y = tile_y;                        \
  osc_here.column = left + at_x;              \
  osc_here.row = first_row + top + at_y;      \
  const ulong i = (top + at_y) * width + left + at_x

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_turn(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_tile tile;
  osc_here.tile = &tile;
  const uint item = OSC_GROUP == 1 ? 0 : get_local_id(0), group = get_group_id(0);
  const ulong top = (ulong)(group / (uint)across) * OSC_SIDE;
  const ulong left = (ulong)(group % (uint)across) * OSC_SIDE;
  const uint rows = min(height - top, (ulong)OSC_SIDE);
  const uint columns = min(width - left, (ulong)OSC_SIDE);

#if OSC_GPU
  // The last row and column stand in for those beyond, so that no branch comes between the loads.
#pragma unroll 16
  for (uint first = 0; first < OSC_SIDE * OSC_SIDE; first += OSC_GROUP) {
    const uint x = (first + item) / OSC_SIDE, y = (first + item) % OSC_SIDE;
    if (OSC_SIDE * OSC_SIDE % OSC_GROUP != 0 && x >= OSC_SIDE) continue;
    OSC_GO_TO(x, y, min(x, columns - 1), min(y, rows - 1));
    osc_step0_one(OSC_ARGUMENTS, i);
  }
#else
  // Each line of a square lies in another page, so a processor cannot guess the next. This fetches
  // the transposed inputs for the square on the right, and the others for this one.
  for (uint x = 0; x < columns; ++x) {
    OSC_UNROLL for (uint k = 0; k < OSC_SIDE; k += OSC_PACK) {
      {
        OSC_GO_TO(x, k, x + OSC_SIDE, k);
        OSC_PREFETCH_STEP0(i, OSC_FOR_LATER)
      }
      OSC_GO_TO(k, x, k, x);
      OSC_PREFETCH_STEP1(i, OSC_FOR_LATER)
    }
    for (uint y = 0; y < rows; ++y) {
      OSC_GO_TO(x, y, x, y);
      osc_step0_one(OSC_ARGUMENTS, i);
    }
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);

  enum { packs = OSC_SIDE / OSC_PACK };
  if (OSC_SIDE * packs % OSC_GROUP == 0 && rows == OSC_SIDE && columns == OSC_SIDE &&
      OSC_STEP_PACKS_ALLOWED(1)) {
#if OSC_GPU
#pragma unroll 4
#endif
    for (uint first = 0; first < OSC_SIDE * packs; first += OSC_GROUP) {
      const uint x = (first + item) % packs * OSC_PACK, y = (first + item) / packs;
      OSC_GO_TO(x, y, x, y);
      osc_step1_many(OSC_ARGUMENTS, i);
    }
  } else {
    OSC_SCALAR_LOOP for (uint k = item; k < rows * OSC_SIDE; k += OSC_GROUP) {
      const uint x = k % OSC_SIDE, y = k / OSC_SIDE;
      OSC_GO_TO(x, y, x, y);
      if (x < columns) osc_step1_one(OSC_ARGUMENTS, i);
    }
  }
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
