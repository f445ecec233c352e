// Folds rows, or the columns of a narrow matrix. A group copies a contiguous tile to local memory,
// so that neighbours read neighbouring words whatever the width. The tile holds a piece of each of
// `line_count` lines. A line's lanes fold a stretch each, and a tree joins the lanes.

#if OSC_STAGED

#define OSC_TILE (OSC_GROUP * OSC_LOADS * OSC_PACK)
// A gap after every 32 elements spreads strides that are powers of two over the banks.
#define OSC_PLACE(k) ((k) + (k) / 32)
#define OSC_TILE_ELEMENT(k) tile[OSC_PLACE(k)]

OSC_INLINE void osc_stage(OSC_PARAMETERS, ulong begin, uint size, local osc_element* tile) {
  const uint item = get_local_id(0);
  const uint head = OSC_PACKS_ALLOWED
                        ? min((uint)(OSC_PACK - 1 - (begin + OSC_PACK - 1) % OSC_PACK), size)
                        : size;
  const uint packed = (size - head) / OSC_PACK * OSC_PACK;
  osc_element items[OSC_LOADS][OSC_PACK];
  OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {
    const uint at = (load * OSC_GROUP + item) * OSC_PACK;
    if (at < packed) osc_load_pack(begin + head + at, items[load]);
  }
  OSC_SCALAR_LOOP for (uint loose = item; loose < size - packed; loose += OSC_GROUP) {
    const uint at = loose < head ? loose : loose + packed;
    OSC_TILE_ELEMENT(at) = osc_load(begin + at);
  }
  OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {
    const uint at = (load * OSC_GROUP + item) * OSC_PACK;
    if (at < packed) {
      OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) OSC_TILE_ELEMENT(head + at + k) =
          items[load][k];
    }
  }
}

#else

#define OSC_TILE_ELEMENT(k) osc_load(begin + (k))

#endif

OSC_INLINE osc_element osc_fold_stretch(OSC_PARAMETERS, ulong begin, local const osc_element* tile,
                                        uint at, uint step, uint count) {
  osc_element total = OSC_TILE_ELEMENT(at);
#if OSC_STAGED
#pragma unroll 4
#endif
  for (uint k = 1; k < count; ++k) {
    const osc_element next = OSC_TILE_ELEMENT(at + k * step);
    total = osc_function(total, next);
  }
  return total;
}

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_fold_lines(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_element shared[OSC_GROUP];
  // Without the zero, PoCL 5 gives every work-item the same place in `shared`.
  const uint item = (uint)get_local_id(0) + (OSC_PTX ? 0 : (uint)osc_zero);
  const uint group = get_group_id(0);
  const uint lanes = lane_count;
#if OSC_ROWS
  const uint cut = group % (uint)pieces;
  const ulong first_line = group / (uint)pieces * line_count;
  const uint lines = min(line_count, height - first_line);
  const uint length = min(piece, width - cut * piece);
  const ulong begin = first_line * width + cut * piece;
  const uint line = item / lanes, lane = item % lanes;
  const uint line_step = length, step = 1, lane_step = 1;
#define OSC_PLACE_OF(line) ((first_line + (line)) * pieces + cut)
#else
  const uint lines = width;
  const uint length = min(piece, height - group * piece);
  const ulong begin = group * piece * width;
  const uint line = item % lines, lane = item / lines;
  const uint line_step = 1, step = lines, lane_step = lines;
#define OSC_PLACE_OF(line) (group * width + (line))
#endif

#if OSC_STAGED
  local osc_element tile[OSC_PLACE(OSC_TILE)];
  osc_stage(OSC_ARGUMENTS, begin, lines * length, tile);
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  local osc_element* tile = shared;
#endif

  const uint from = lane * (uint)stretch;
  const bool busy = line < lines && from < length;
  osc_element total;
  if (busy) {
    total = osc_fold_stretch(OSC_ARGUMENTS, begin, tile, line * line_step + from * step, step,
                             min((uint)stretch, length - from));
    shared[item] = total;
  }
  for (uint distance = 1; distance < lanes; distance *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (busy && (lane & (2 * distance - 1)) == 0 && from + distance * (uint)stretch < length) {
      total = osc_function(total, shared[item + distance * lane_step]);
      shared[item] = total;
    }
  }
  if (busy && lane == 0) osc_store(OSC_PLACE_OF(line), OSC_FINISHED(total));

#if OSC_ROWS
  // Short rows have one lane each, and may outnumber the work-items.
  for (uint further = OSC_GROUP + item; further < lines; further += OSC_GROUP) {
    total = osc_fold_stretch(OSC_ARGUMENTS, begin, tile, further * length, 1, length);
    osc_store(OSC_PLACE_OF(further), OSC_FINISHED(total));
  }
#endif
}
