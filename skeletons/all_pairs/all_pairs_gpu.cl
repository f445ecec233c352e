// A group of OSC_DOWN x OSC_ACROSS work-items takes one panel of each input, and each work-item
// keeps OSC_ROWS x OSC_COLUMNS results in registers. The panels pass through local memory in steps
// of OSC_DEPTH, and the next step is fetched while this one is folded. A block that `resumes` goes
// on from the totals in `earlier`.

#define OSC_GROUP (OSC_DOWN * OSC_ACROSS)
#define OSC_HEIGHT (OSC_DOWN * OSC_ROWS)
#define OSC_WIDTH (OSC_ACROSS * OSC_COLUMNS)
#define OSC_LEFT_WORDS (OSC_DEPTH * OSC_HEIGHT * sizeof(osc_input0) / 16)
#define OSC_RIGHT_WORDS (OSC_DEPTH * OSC_WIDTH * sizeof(osc_input1) / 16)

#define OSC_FOR_TILE(i, j) OSC_FOR(i, OSC_ROWS) OSC_FOR(j, OSC_COLUMNS)

// Where this work-item's row i and column j lie in their panels; see all_pairs_pack.cl.
#define OSC_SLOT(line, item, items, run) ((line / run * items + item) * run + line % run)
#define OSC_ROW_SLOT(i) OSC_SLOT(i, y, OSC_DOWN, OSC_ROW_RUN)
#define OSC_COLUMN_SLOT(j) OSC_SLOT(j, x, OSC_ACROSS, OSC_COLUMN_RUN)

// This work-item's share of a step's words.
#define OSC_SHARE(words) ((words + OSC_GROUP - 1) / OSC_GROUP)
#define OSC_FOR_SHARE(w, words) \
  OSC_FOR(w, OSC_SHARE(words)) if (words % OSC_GROUP == 0 || w * OSC_GROUP + id < words)

// The last step reads past its panel, which the scratch has room for, but does not fold that.
#define OSC_FETCH()                                                             \
  OSC_FOR_SHARE(w, OSC_LEFT_WORDS) next_left[w] = left_words[w * OSC_GROUP];    \
  OSC_FOR_SHARE(w, OSC_RIGHT_WORDS) next_right[w] = right_words[w * OSC_GROUP]; \
  left_words += OSC_LEFT_WORDS;                                                 \
  right_words += OSC_RIGHT_WORDS

#define OSC_PUBLISH(stage)                                                          \
  OSC_FOR_SHARE(w, OSC_LEFT_WORDS) lefts[stage][w * OSC_GROUP + id] = next_left[w]; \
  OSC_FOR_SHARE(w, OSC_RIGHT_WORDS) rights[stage][w * OSC_GROUP + id] = next_right[w]

#define OSC_FOLD_TILE(stage, k)                                                            \
  local const osc_input0* row = (local const osc_input0*)lefts[stage] + k * OSC_HEIGHT;    \
  local const osc_input1* column = (local const osc_input1*)rights[stage] + k * OSC_WIDTH; \
  osc_input0 of_rows[OSC_ROWS];                                                            \
  osc_input1 of_columns[OSC_COLUMNS];                                                      \
  OSC_FOR(i, OSC_ROWS) of_rows[i] = row[OSC_ROW_SLOT(i)];                                  \
  OSC_FOR(j, OSC_COLUMNS) of_columns[j] = column[OSC_COLUMN_SLOT(j)];                      \
  OSC_FOR_TILE(i, j) totals[i][j] = osc_fold(totals[i][j], of_rows[i], of_columns[j])

kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_all_pairs(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local uint4 lefts[2][OSC_LEFT_WORDS] __attribute__((aligned(64)));
  local uint4 rights[2][OSC_RIGHT_WORDS] __attribute__((aligned(64)));

  // Four neighbours make a square, which halves the cycles that NVIDIA's wide local reads take.
  const uint id = get_local_id(0);
  const uint x = id / 4 % (OSC_ACROSS / 2) * 2 + id % 2;
  const uint y = id / (2 * OSC_ACROSS) * 2 + id / 2 % 2;
  const uint top = (uint)get_group_id(0) / (uint)across * OSC_HEIGHT;
  const uint side = (uint)get_group_id(0) % (uint)across * OSC_WIDTH;
  const uint last_row = rows - 1 - top, last_column = columns - 1 - side;

  global const osc_input0* a = OSC_AT(osc_input0, left) + top * depth;
  global const osc_input1* b = OSC_AT(osc_input1, right) + side * depth;
  const ulong to = corner + top * pitch + side;

  osc_result totals[OSC_ROWS][OSC_COLUMNS];
  if (resumes) {
    OSC_FOR_TILE(i, j) {
      totals[i][j] = OSC_AT(osc_output0, earlier)[to + min(i * OSC_DOWN + y, last_row) * pitch +
                                                  min(j * OSC_ACROSS + x, last_column)];
    }
  } else {
    OSC_FOR_TILE(i, j) totals[i][j] = osc_first_total(a[OSC_ROW_SLOT(i)], b[OSC_COLUMN_SLOT(j)]);
  }

  const uint done = resumes ? 0 : OSC_FIRST_DEPTH;
  global const uint4* left_words = (global const uint4*)(a + done * OSC_HEIGHT) + id;
  global const uint4* right_words = (global const uint4*)(b + done * OSC_WIDTH) + id;
  uint4 next_left[OSC_SHARE(OSC_LEFT_WORDS)], next_right[OSC_SHARE(OSC_RIGHT_WORDS)];
  OSC_FETCH();
  OSC_PUBLISH(0);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  uint stage = 0, rest = depth - done;
  for (; rest > OSC_DEPTH; rest -= OSC_DEPTH) {
    OSC_FETCH();
    OSC_FOR(k, OSC_DEPTH) { OSC_FOLD_TILE(stage, k); }
    stage ^= 1;
    OSC_PUBLISH(stage);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  OSC_SCALAR_LOOP for (uint k = 0; k < rest; ++k) { OSC_FOLD_TILE(stage, k); }

  OSC_FOR_TILE(i, j) {
    const uint row = i * OSC_DOWN + y, column = j * OSC_ACROSS + x;
    if (top + row < rows && side + column < columns)
      osc_store(to + row * pitch + column, totals[i][j]);
  }
}
