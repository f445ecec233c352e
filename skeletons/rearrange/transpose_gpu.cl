// A group reads a tile of OSC_CELLS elements by rows and writes it by columns, so that both are
// contiguous. The tile is 2^shift wide. The device's part is `columns` columns from `first`.

// A gap after each row of a square tile spreads a column over the banks of local memory.
#define OSC_SLOT(k) ((k) + ((k) >> OSC_SHIFT))

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_transpose(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const uint item = get_local_id(0);
  const uint width = 1U << shift, height = OSC_CELLS >> shift;
  // Neighbouring groups write neighbouring tiles, so that they complete each other's lines.
  const uint down = (rows + height - 1) >> (popcount(OSC_CELLS - 1) - shift);
  const ulong top = (ulong)((uint)get_group_id(0) % down) * height;
  const ulong left = (ulong)((uint)get_group_id(0) / down) * width;
  const uint used_rows = min(rows - top, (ulong)height);
  const uint used_columns = min(columns - left, (ulong)width);
  const ulong from = top * pitch + first + left;
  global osc_element* to = OSC_AT(osc_element, result) + left * rows + top;

#if OSC_TILED
  enum { side = 1 << OSC_SHIFT, tall = OSC_CELLS / side };
  local osc_element tile[OSC_SLOT(OSC_CELLS)];
  const bool even = OSC_GROUP % tall + OSC_CELLS % OSC_GROUP == 0;
  const bool plain = even && used_rows == tall && used_columns == side;
  if (plain) {
    const uint y = item / side, x = item % side;
    OSC_UNROLL for (uint step = 0; step < tall; step += (OSC_GROUP + side - 1) / side) {
      tile[y * (side + 1) + x + step * (side + 1)] = osc_load(from + y * pitch + x + step * pitch);
    }
  } else {
    _Pragma("unroll 4") for (uint k = item; k < OSC_CELLS; k += OSC_GROUP) {
      const uint y = k >> shift, x = k & (width - 1);
      if (y < used_rows && x < used_columns) tile[OSC_SLOT(k)] = osc_load(from + y * pitch + x);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (plain) {
    const uint x = item / tall, y = item % tall;
    OSC_UNROLL for (uint step = 0; step < side; step += (OSC_GROUP + tall - 1) / tall) {
      to[x * rows + y + step * rows] = tile[y * (side + 1) + x + step];
    }
    return;
  }
#endif
  _Pragma("unroll 4") for (uint k = item; k < OSC_CELLS; k += OSC_GROUP) {
    const uint x = k >> (popcount(OSC_CELLS - 1) - shift), y = k & (height - 1);
    if (y >= used_rows || x >= used_columns) continue;
#if OSC_TILED
    to[x * rows + y] = tile[OSC_SLOT(y * width + x)];
#else
    to[x * rows + y] = osc_load(from + y * pitch + x);
#endif
  }
}
