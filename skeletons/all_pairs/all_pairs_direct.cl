// One pair at a time. A group takes a patch of `height` x `width` results, and there are `across`
// patches side by side from column `skipped` on.

#define OSC_STORE_PAIR(row, column)                                            \
  osc_store(row* columns + column,                                             \
            osc_pair(OSC_ARGUMENTS, OSC_AT(osc_input0, left) + row * depth, 1, \
                     OSC_AT(osc_input1, right) + column, row, column, rows, columns, depth))

kernel void osc_all_pairs(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong top = get_group_id(0) / across * height;
  const ulong side = get_group_id(0) % across * width + skipped;
#if OSC_GPU || OSC_ITEMS
  const ulong row = top + (uint)get_local_id(0) / (uint)width;
  const ulong column = side + (uint)get_local_id(0) % (uint)width;
  // A function that may hold barriers gets exact patches, and no test around it.
  if (OSC_ITEMS || (row < min(top + height, rows) && column < columns)) OSC_STORE_PAIR(row, column);
#else
  for (ulong row = top; row < min(top + height, rows); ++row) {
    for (ulong column = side; column < min(side + width, columns); ++column) {
      OSC_STORE_PAIR(row, column);
    }
  }
#endif
}
