// A chain along rows keeps its cells in a GPU's registers, or in a CPU's local memory.

#if OSC_GPU
#define OSC_CELL_SPACE private
#else
#define OSC_CELL_SPACE local
#endif

#define OSC_DECLARE_CELL_SLOT(slot) osc_slot##slot of##slot[OSC_HELD];
typedef struct {
  OSC_EACH_CELL_SLOT(OSC_DECLARE_CELL_SLOT)
} osc_cells;

#define OSC_DECLARE_ROW_SLOT(slot) osc_slot##slot of##slot[OSC_LINES];
typedef struct {
  OSC_EACH_ROW_SLOT(OSC_DECLARE_ROW_SLOT)
  // A chain of Scans has no such slot.
  uchar unused;
} osc_lines;

typedef struct {
  ulong column, row, plane;
  // The places in the slots.
  size_t cell, line;
  // While a CPU's packs cross rows, a cell's line follows from its place in the tile; see
  // `osc_tile`.
  bool crosses_rows;
  uint in_tile, inverse;
  OSC_CELL_SPACE osc_cells* cells;
  local osc_lines* lines;
} osc_spot;

#define OSC_OF_CELL(slot, k) osc_here.cells->of##slot[osc_here.cell + k]
// A quotient by a product that vector units have. It is exact for a tile of short rows.
#define OSC_LINE_OF(k) (int)((osc_here.in_tile + (uint)k) * ((osc_here.inverse >> 11) + 1) >> 20)
#define OSC_OF_ROW(slot, k) \
  (osc_here.lines->of##slot + osc_here.line)[OSC_FLAT && osc_here.crosses_rows ? OSC_LINE_OF(k) : 0]
