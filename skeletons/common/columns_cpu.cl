// One work-item folds a band of rows within a strip of `line_count` columns, at most OSC_STRIP.
// Their running totals stay in the nearest caches.

// Extends the totals of a strip by the row from element i on, or else begins them with it.
OSC_INLINE void osc_add_row(OSC_PARAMETERS, ulong i, ulong columns, osc_element* sums,
                            bool extends) {
  ulong column = 0;
  for (; column + OSC_PACK <= columns; column += OSC_PACK) {
    osc_element items[OSC_PACK];
    osc_element* own = sums + column;
    OSC_PREFETCH_INPUTS(i + column, OSC_AHEAD_FAR)
    osc_load_pack(i + column, items);
    OSC_FOR_PACK(k) own[k] = extends ? osc_function(own[k], items[k]) : items[k];
  }
  OSC_SCALAR_LOOP for (; column < columns; ++column) {
    const osc_element item = osc_load(i + column);
    sums[column] = extends ? osc_function(sums[column], item) : item;
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_fold_lines(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong strips = get_num_groups(0) / pieces;
  const ulong band = get_group_id(0) / strips;
  const ulong first = get_group_id(0) % strips * line_count;
  const ulong columns = min(line_count, width - first);
  const ulong rows = min(piece, height - band * piece);
  const ulong begin = band * piece * width + first;
  osc_element sums[OSC_STRIP];
  osc_add_row(OSC_ARGUMENTS, begin, columns, sums, false);
  ulong row = 1;
  // Rows that are shorter than a pack go four at a time, so that fewer steps wait for each other.
  for (; columns < OSC_PACK && row + 4 <= rows; row += 4) {
    const ulong i = begin + row * width;
    OSC_ONE_VECTOR(OSC_PACK)
    for (ulong column = 0; column < columns; ++column) {
      osc_element four = osc_load(i + column);
      OSC_UNROLL for (uint k = 1; k < 4; ++k) {
        const osc_element next = osc_load(i + k * width + column);
        four = osc_function(four, next);
      }
      sums[column] = osc_function(sums[column], four);
    }
  }
  for (; row < rows; ++row) osc_add_row(OSC_ARGUMENTS, begin + row * width, columns, sums, true);
  OSC_END_STREAMING();
  for (ulong column = 0; column < columns; ++column) {
    osc_store(band * width + first + column, OSC_FINISHED(sums[column]));
  }
}
