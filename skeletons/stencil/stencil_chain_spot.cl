// A chain of Stencils keeps each slot in local memory, for all cells of its level's box. Only the
// results of the joints stay private, for the block that a work-item is at.

// Rows of an odd length lie in different banks.
#define OSC_DECLARE_LEVEL(level, left, up, front, wide, tall, deep, rows, columns) \
  enum {                                                                           \
    osc_left##level = left,                                                        \
    osc_up##level = up,                                                            \
    osc_front##level = front,                                                      \
    osc_wide##level = wide,                                                        \
    osc_tall##level = tall,                                                        \
    osc_deep##level = deep,                                                        \
    osc_pitch##level = OSC_PACK == 1 ? wide | 1 : wide,                            \
    osc_block_rows##level = rows,                                                  \
    osc_block_columns##level = columns                                             \
  };
OSC_EACH_LEVEL(OSC_DECLARE_LEVEL)

#define OSC_DECLARE_KEPT(slot, level)                                           \
  osc_slot##slot of##slot[osc_pitch##level * osc_tall##level * osc_deep##level] \
      __attribute__((aligned(64)));
typedef struct {
  OSC_EACH_KEPT(OSC_DECLARE_KEPT)
} osc_kept;

#define OSC_DECLARE_RESULT(slot, level) \
  osc_slot##slot of##slot[osc_block_rows##level * osc_block_columns##level * OSC_PACK];
typedef struct {
  OSC_EACH_RESULT(OSC_DECLARE_RESULT)
} osc_results;

typedef struct {
  long column, row, plane;
  // From the tile's first cell. So that the compiler sees which reads neighbours share, the place
  // within a block counts apart.
  int x, y, z, block_row;
  long block_column;
  local osc_kept* kept;
  osc_results* results;
} osc_spot;

#define OSC_IN_BOX(level, x, y, z)                                                               \
  ((((z) + osc_front##level) * osc_tall##level + (y) + osc_up##level) * osc_pitch##level + (x) + \
   osc_left##level)
#define OSC_KEPT(slot, level, k)                                                     \
  (osc_here.kept->of##slot + OSC_IN_BOX(level, osc_here.x, osc_here.y, osc_here.z) + \
   osc_here.block_row * osc_pitch##level + osc_here.block_column)[k]
#define OSC_RESULT(slot, level, k) \
  (osc_here.results->of##slot +    \
   (OSC_GPU ? osc_here.block_row * OSC_PACK + osc_here.block_column : 0))[k]
