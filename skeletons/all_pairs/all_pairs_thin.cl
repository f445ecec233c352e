// For a few columns, where tiles would be nearly all padding. Each element of the left input is
// used only a few times, so it is read where it is, and the time goes on memory.

#if OSC_GPU

// A group takes OSC_ROWS rows through local memory in steps of OSC_DEPTH, and fetches the next step
// while this one is folded. All work-items fetch; one for each row and column folds.
#define OSC_MOST_COLUMNS (OSC_GROUP / OSC_ROWS)
#define OSC_LEFTS (OSC_ROWS * OSC_DEPTH / OSC_GROUP)
#define OSC_RIGHTS ((OSC_MOST_COLUMNS * OSC_DEPTH + OSC_GROUP - 1) / OSC_GROUP)
#define OSC_LEFT_ROW(s) ((s * OSC_GROUP + id) / OSC_DEPTH)
#define OSC_LEFT_K(s) ((s * OSC_GROUP + id) % OSC_DEPTH)

// What lies past the last row or the last k is replaced by that.
#define OSC_FETCH(first)                                                               \
  OSC_FOR(s, OSC_LEFTS) {                                                              \
    const ulong line = min(top + OSC_LEFT_ROW(s), rows - 1) * depth;                   \
    next_left[s] = osc_load(line + min(first + OSC_LEFT_K(s), depth - 1));             \
  }                                                                                    \
  OSC_FOR(s, OSC_RIGHTS) {                                                             \
    next_right[s] = b[min((first)*columns + s * OSC_GROUP + id, depth * columns - 1)]; \
  }

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_all_pairs(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  // The extra element puts the rows into different banks.
  local osc_input0 lefts[OSC_ROWS][OSC_DEPTH + 1];
  local osc_other_element rights[OSC_RIGHTS * OSC_GROUP];
  global const osc_other_element* b = OSC_AT(osc_other_element, right);
  const uint id = get_local_id(0);
  const uint row = id % OSC_ROWS, column = id / OSC_ROWS, pitch = columns;
  const ulong top = (ulong)get_group_id(0) * OSC_ROWS;
  const bool folds = column < columns && top + row < rows;

  osc_input0 next_left[OSC_LEFTS];
  osc_other_element next_right[OSC_RIGHTS];
  OSC_FETCH(0UL)
  osc_result total;
  ulong first = 0;
  do {
    OSC_FOR(s, OSC_LEFTS) lefts[OSC_LEFT_ROW(s)][OSC_LEFT_K(s)] = next_left[s];
    OSC_FOR(s, OSC_RIGHTS) rights[s * OSC_GROUP + id] = next_right[s];
    barrier(CLK_LOCAL_MEM_FENCE);
    OSC_FETCH(first + OSC_DEPTH)
    if (folds) {
      if (first == 0) total = osc_first_total(lefts[row][0], rights[column]);
      const uint end = min(depth - first, (ulong)OSC_DEPTH);
#pragma unroll OSC_UNROLLED
      for (uint k = first == 0 ? OSC_FIRST_DEPTH : 0; k < end; ++k) {
        total = osc_fold(total, lefts[row][k], rights[k * pitch + column]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    first += OSC_DEPTH;
  } while (first < depth);
  if (folds) osc_store((top + row) * columns + column, total);
}

#else

// A work-item folds OSC_ROWS rows side by side, since each fold waits for its own last step.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_all_pairs(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong top = get_group_id(0) * OSC_ROWS;
  ulong lines[OSC_ROWS];
  OSC_FOR(i, OSC_ROWS) lines[i] = min(top + i, rows - 1) * depth;
  for (ulong column = 0; column < columns; ++column) {
    global const osc_other_element* b = OSC_AT(osc_other_element, right) + column;
    osc_result totals[OSC_ROWS];
    OSC_FOR(i, OSC_ROWS) totals[i] = osc_first_total(osc_load(lines[i]), b[0]);
    for (ulong k = OSC_FIRST_DEPTH; k < depth; ++k) {
      OSC_FOR(i, OSC_ROWS) totals[i] = osc_fold(totals[i], osc_load(lines[i] + k), b[k * columns]);
    }
    OSC_FOR(i, OSC_ROWS) {
      if (top + i < rows) osc_store((top + i) * columns + column, totals[i]);
    }
  }
}

#endif
