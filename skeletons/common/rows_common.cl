// What the shapes of a chain along rows share. The part has `height` rows of `width` cells. A tile
// is `line_count` whole rows, or one of the `pieces` of a row.
//
// OSC_LEVELS is made of the steps OSC_ROWS, OSC_CELLS and OSC_ROW_RESULTS, and of calls for the
// joints. Those are given the running totals of the pieces, if rows have several:
//
//   osc_foldJ        folds each row into the joint's slot.
//   osc_fold_pieceJ  leaves the total of a piece.
//   osc_fetchJ       takes a row's total from those of its pieces.
//   osc_scanJ        scans each row, or a piece from the total of those before it.

typedef struct {
  // In the part: its first row and cell, and its place among the pieces of all rows.
  ulong top, begin, entry;
  ulong first_row, first_column, pieces_left;
  uint lines, length;
  // The packs and the units of a row, and 2^31 over the latter.
  uint packs, units, inverse;
  local void* work;
} osc_tile;

#define OSC_TILE(number) \
  osc_make_tile(number, first_row, height, width, piece, pieces, line_count, units, inverse)

OSC_INLINE osc_tile osc_make_tile(ulong number, ulong first_row, ulong height, ulong width,
                                  ulong piece, ulong pieces, ulong line_count, uint units,
                                  uint inverse) {
  const ulong band = pieces == 1 ? number : number / pieces, cut = number - band * pieces;
  osc_tile tile = {band * line_count,
                   band * line_count * width + cut * piece,
                   number,
                   first_row + band * line_count,
                   cut * piece,
                   pieces - 1 - cut};
  tile.lines = OSC_LINES == 1 ? 1 : min(line_count, height - tile.top);
  tile.length = min(piece, width - tile.first_column);
  tile.packs = (tile.length + OSC_PACK - 1) / OSC_PACK;
  tile.units = OSC_FLAT ? units : min(tile.packs, units);
  tile.inverse = inverse;
  return tile;
}

#define OSC_ITEM_NUMBER (OSC_GROUP == 1 ? 0 : (uint)get_local_id(0))
#define OSC_FOR_LINES(tile) \
  for (uint line = OSC_ITEM_NUMBER; line < (tile)->lines; line += OSC_GROUP)

#define OSC_FOR_EACH_ROW(step)                            \
  OSC_FOR_LINES(&tile) {                                  \
    osc_here.line = line;                                 \
    osc_step##step##_one(OSC_ARGUMENTS, tile.top + line); \
  }
#define OSC_ROWS(step) OSC_FOR_EACH_ROW(step) barrier(CLK_LOCAL_MEM_FENCE);
#define OSC_ROW_RESULTS(step) \
  if (tile.first_column == 0) OSC_FOR_EACH_ROW(step)

#define OSC_DEFINE_COMMON(j, input, output, has_start, commutes)                                   \
  typedef osc_joint##j##_result osc_total##j;                                                      \
                                                                                                   \
  OSC_INLINE void osc_end_row##j(OSC_PARAMETERS, uint line, osc_total##j total) {                  \
    osc_here.line = line;                                                                          \
    OSC_SLOT##output(0) = has_start ? osc_joint##j(OSC_START##j(total), total) : total;            \
  }                                                                                                \
                                                                                                   \
  OSC_INLINE void osc_fetch##j(OSC_PARAMETERS, const osc_tile* tile, global osc_total##j* known) { \
    if (OSC_ITEM_NUMBER == 0) {                                                                    \
      osc_end_row##j(OSC_ARGUMENTS, 0, known[tile->entry + tile->pieces_left]);                    \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
  }                                                                                                \
                                                                                                   \
  /* The total of what a Scan has met, if anything: the function has no identity. */               \
  typedef struct {                                                                                 \
    osc_total##j total;                                                                            \
    bool exists;                                                                                   \
  } osc_prefix##j;                                                                                 \
                                                                                                   \
  OSC_INLINE void osc_extend##j(OSC_PARAMETERS, osc_prefix##j* prefix, osc_total##j next) {        \
    prefix->total = has_start || prefix->exists ? osc_joint##j(prefix->total, next) : next;        \
    prefix->exists = true;                                                                         \
  }                                                                                                \
                                                                                                   \
  OSC_INLINE osc_prefix##j osc_before##j(OSC_PARAMETERS, const osc_tile* tile,                     \
                                         global osc_total##j* known) {                             \
    osc_prefix##j prefix = {};                                                                     \
    prefix.total = OSC_START##j(prefix.total);                                                     \
    if (known != 0 && tile->first_column > 0) {                                                    \
      osc_extend##j(OSC_ARGUMENTS, &prefix, known[tile->entry - 1]);                               \
    }                                                                                              \
    return prefix;                                                                                 \
  }                                                                                                \
                                                                                                   \
  /* With a start value the Scan is exclusive. */                                                  \
  OSC_INLINE void osc_scan_cell##j(OSC_PARAMETERS, osc_prefix##j* prefix, uint k) {                \
    if (has_start) OSC_SLOT##output(k) = prefix->total;                                            \
    osc_extend##j(OSC_ARGUMENTS, prefix, OSC_SLOT##input(k));                                      \
    if (!has_start) OSC_SLOT##output(k) = prefix->total;                                           \
  }
OSC_EACH_JOINT(OSC_DEFINE_COMMON)
