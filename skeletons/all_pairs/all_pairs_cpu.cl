// A work-item takes a patch of `height` x `width` results, in tiles of OSC_ROWS x OSC_COLUMNS that
// stay in registers. The compiler turns a tile's rows into vector instructions. A block that
// `resumes` goes on from the totals in `earlier`.

#define OSC_FOR_TILE(i, j) OSC_FOR(i, OSC_ROWS) OSC_FOR_LANES(j, OSC_COLUMNS)

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_all_pairs(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong first_top = get_group_id(0) / across * height;
  const ulong first_side = get_group_id(0) % across * width;
  for (ulong side = first_side; side < min(first_side + width, columns); side += OSC_COLUMNS) {
    for (ulong top = first_top; top < min(first_top + height, rows); top += OSC_ROWS) {
      global const osc_input0* a = OSC_AT(osc_input0, left) + top * depth;
      global const osc_input1* b = OSC_AT(osc_input1, right) + side * depth;
      const ulong to = corner + top * pitch + side;
      const ulong last_row = min(rows - top, (ulong)OSC_ROWS) - 1;
      const ulong last_column = min(columns - side, (ulong)OSC_COLUMNS) - 1;

      // A variable index would keep `totals` out of the registers, so those go through `spilled`.
      osc_result totals[OSC_ROWS][OSC_COLUMNS], spilled[OSC_ROWS][OSC_COLUMNS];
      if (resumes) {
        OSC_SCALAR_LOOP for (ulong i = 0; i < OSC_ROWS; ++i) {
          OSC_SCALAR_LOOP for (ulong j = 0; j < OSC_COLUMNS; ++j) {
            spilled[i][j] =
                OSC_AT(osc_output0, earlier)[to + min(i, last_row) * pitch + min(j, last_column)];
          }
        }
        OSC_FOR_TILE(i, j) totals[i][j] = spilled[i][j];
      } else {
        OSC_FOR_TILE(i, j) totals[i][j] = osc_first_total(a[i], b[j]);
      }

      const ulong done = resumes ? 0 : OSC_FIRST_DEPTH;
      a += done * OSC_ROWS;
      b += done * OSC_COLUMNS;
      for (ulong k = done; k < depth; ++k, a += OSC_ROWS, b += OSC_COLUMNS) {
        OSC_FOR_TILE(i, j) totals[i][j] = osc_fold(totals[i][j], a[i], b[j]);
      }

      if (last_row == OSC_ROWS - 1 && last_column == OSC_COLUMNS - 1) {
        OSC_FOR_TILE(i, j) osc_store(to + i * pitch + j, totals[i][j]);
      } else {
        OSC_FOR_TILE(i, j) spilled[i][j] = totals[i][j];
        OSC_SCALAR_LOOP for (ulong i = 0; i <= last_row; ++i) {
          OSC_SCALAR_LOOP for (ulong j = 0; j <= last_column; ++j)
              osc_store(to + i * pitch + j, spilled[i][j]);
        }
      }
    }
  }
}
