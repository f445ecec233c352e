// One pair, from the inputs in memory.

#undef OSC_ITEM
#define OSC_ITEM \
  (osc_item) { (ulong3)(column, row, 0), (ulong3)(columns, rows, 1), (ulong3)(OSC_GROUP, 1, 1) }

// `a` and `b` point at the first elements of the lines, and `step` leads along the row.
OSC_INLINE osc_result osc_pair(OSC_PARAMETERS, global const osc_input0* a, ulong step,
                               global const osc_input1* b, ulong row, ulong column, ulong rows,
                               ulong columns, ulong depth) {
#ifdef osc_second
  osc_result total = osc_first_total(a[0], b[0]);
  for (ulong k = OSC_FIRST_DEPTH; k < depth; ++k)
    total = osc_fold(total, a[k * step], b[k * columns]);
  return total;
#else
  const osc_parameter0 row_line = {a, depth, step};
  const osc_parameter1 column_line = {b, depth, columns};
  return osc_function(row_line, column_line);
#endif
}
