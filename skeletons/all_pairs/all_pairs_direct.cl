// One pair at a time. A group takes a patch of `height` x `width` results, and there are `across`
// patches side by side from column `skipped` on.

#undef OSC_ITEM
#define OSC_ITEM \
  (osc_item) { (ulong3)(column, row, 0), (ulong3)(columns, rows, 1), (ulong3)(OSC_GROUP, 1, 1) }

OSC_INLINE osc_result osc_pair(OSC_PARAMETERS, global const osc_input0* a,
                               global const osc_input1* b, ulong row, ulong column, ulong rows,
                               ulong columns, ulong depth) {
  a += row * depth;
  b += column;
#ifdef osc_second
  osc_result total = osc_first_total(a[0], b[0]);
  for (ulong k = OSC_FIRST_DEPTH; k < depth; ++k) total = osc_fold(total, a[k], b[k * columns]);
  return total;
#else
  const osc_parameter0 row_line = {a, depth, 1};
  const osc_parameter1 column_line = {b, depth, columns};
  return osc_function(row_line, column_line);
#endif
}

#define OSC_STORE_PAIR(row, column)                                                           \
  osc_store(row* columns + column,                                                            \
            osc_pair(OSC_ARGUMENTS, OSC_AT(osc_input0, left), OSC_AT(osc_input1, right), row, \
                     column, rows, columns, depth))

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
