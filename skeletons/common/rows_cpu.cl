// One work-item takes a `chunk` of tiles, each of which stays in the caches from level to level.

// The last pack moves back to be whole, if computing cells twice does no harm. With OSC_FLAT, all
// the tile's cells count as one row. Memory would be idle after the first step, so a later one
// fetches the next tile.
#define OSC_CELLS(step, eager, repeatable)                                                       \
  for (uint line = 0; line < (OSC_FLAT ? 1 : tile.lines); ++line) {                              \
    const ulong length = OSC_FLAT ? tile.lines * tile.length : tile.length;                      \
    const ulong first = line * length, rest = length % OSC_PACK;                                 \
    const ulong packed = length - (repeatable && length > rest ? 0 : rest);                      \
    osc_here.line = line;                                                                        \
    osc_here.row = tile.first_row + line;                                                        \
    osc_here.crosses_rows = true;                                                                \
    for (ulong next = 0; next < packed; next += OSC_PACK) {                                      \
      OSC_GO_TO(min(next, packed - OSC_PACK));                                                   \
      if (eager) {                                                                               \
        OSC_PREFETCH_STEP##step(tile.begin + osc_here.cell, OSC_AHEAD_IN_TILE)                   \
      }                                                                                          \
      if (step == OSC_FETCHING_STEP) {                                                           \
        OSC_PREFETCH_STEP0(tile.begin + osc_here.cell + tile.lines * tile.length, OSC_FOR_LATER) \
      }                                                                                          \
      osc_step##step##_many(OSC_ARGUMENTS, tile.begin + osc_here.cell);                          \
    }                                                                                            \
    OSC_SCALAR_LOOP for (ulong next = packed; next < length; ++next) {                           \
      OSC_GO_TO(next);                                                                           \
      osc_step##step##_one(OSC_ARGUMENTS, tile.begin + osc_here.cell);                           \
    }                                                                                            \
    osc_here.crosses_rows = false;                                                               \
  }
#define OSC_GO_TO(place)                       \
  osc_here.column = tile.first_column + place; \
  osc_here.in_tile = osc_here.cell = first + place

// OSC_SCAN_STARTJ is one of these.
#define OSC_NOT_IN_VECTORS(j, input, output, has_start)
#define OSC_IN_VECTORS(j, input, output, has_start)                                          \
  for (; done + 16 <= tile->length; done += 16) {                                            \
    osc_total##j items[16];                                                                  \
    OSC_ONE_VECTOR(16) for (ulong k = 0; k < 16; ++k) items[k] = OSC_SLOT##input(done + k);  \
    prefix.exists |= has_start;                                                              \
    OSC_SCAN_VECTOR(osc_total##j, osc_joint##j, items, prefix, has_start, 0)                 \
    OSC_ONE_VECTOR(16) for (ulong k = 0; k < 16; ++k) OSC_SLOT##output(done + k) = items[k]; \
  }

// Halves the lanes, if there are any, and takes in as many cells if the row has that many left. So
// the end of a row is vector code too.
#define OSC_NARROW(j, wide, width)                                                                \
  osc_total##j lanes##width[width < OSC_PACK ? width : 1] = {};                                   \
  if (width < OSC_PACK) {                                                                         \
    const osc_total##j* const from = wide == OSC_PACK ? lanes : lanes##wide;                      \
    const bool has_more = (length & width) != 0;                                                  \
    if (done > 0) {                                                                               \
      OSC_FOR_LANES(k, width) lanes##width[k] = osc_joint##j(from[k], from[k + width]);           \
      if (has_more) {                                                                             \
        OSC_FOR_LANES(k, width) lanes##width[k] = osc_joint##j(lanes##width[k], items[done + k]); \
      }                                                                                           \
    } else if (has_more) {                                                                        \
      OSC_FOR_LANES(k, width) lanes##width[k] = items[k];                                         \
    }                                                                                             \
    done += length & width;                                                                       \
  }

#define OSC_DEFINE_JOINT(j, input, output, has_start, commutes)                                   \
  OSC_INLINE osc_total##j osc_fold_in_lanes##j(OSC_PARAMETERS, local const osc_total##j* items,   \
                                               uint length) {                                     \
    osc_total##j lanes[OSC_PACK] = {}, *const lanes32 = lanes;                                    \
    ulong done = 0;                                                                               \
    if (length >= OSC_PACK) {                                                                     \
      OSC_FOR_PACK(k) lanes[k] = items[k];                                                        \
      for (done = OSC_PACK; done + OSC_PACK <= length; done += OSC_PACK) {                        \
        OSC_FOR_PACK(k) lanes[k] = osc_joint##j(lanes[k], items[done + k]);                       \
      }                                                                                           \
    }                                                                                             \
    OSC_NARROW(j, 32, 16)                                                                         \
    OSC_NARROW(j, 16, 8)                                                                          \
    OSC_NARROW(j, 8, 4)                                                                           \
    OSC_NARROW(j, 4, 2)                                                                           \
    OSC_NARROW(j, 2, 1)                                                                           \
    return OSC_PACK > 1 ? lanes1[0] : lanes[0];                                                   \
  }                                                                                               \
                                                                                                  \
  OSC_INLINE osc_total##j osc_fold_line##j(OSC_PARAMETERS, const osc_tile* tile, uint line) {     \
    local const osc_total##j* const items =                                                       \
        osc_here.cells->of##input + (ulong)line * tile->length;                                   \
    if (commutes) return osc_fold_in_lanes##j(OSC_ARGUMENTS, items, tile->length);                \
    osc_total##j total = items[0];                                                                \
    ulong done = 1;                                                                               \
    /* Four at a time, so that fewer steps wait for each other. */                                \
    OSC_SCALAR_LOOP for (; OSC_PACK >= 4 && done + 4 <= tile->length; done += 4) {                \
      total = osc_joint##j(total, OSC_FOLD_FOUR(osc_joint##j, items + done));                     \
    }                                                                                             \
    OSC_SCALAR_LOOP for (; done < tile->length; ++done) total = osc_joint##j(total, items[done]); \
    return total;                                                                                 \
  }                                                                                               \
                                                                                                  \
  OSC_INLINE void osc_fold##j(OSC_PARAMETERS, const osc_tile* tile, global osc_total##j* known) { \
    OSC_FOR_LINES(tile) {                                                                         \
      osc_end_row##j(OSC_ARGUMENTS, line, osc_fold_line##j(OSC_ARGUMENTS, tile, line));           \
    }                                                                                             \
  }                                                                                               \
                                                                                                  \
  OSC_INLINE void osc_fold_piece##j(OSC_PARAMETERS, const osc_tile* tile,                         \
                                    global osc_total##j* known) {                                 \
    known[tile->entry] = osc_fold_line##j(OSC_ARGUMENTS, tile, 0);                                \
  }                                                                                               \
                                                                                                  \
  OSC_INLINE void osc_scan##j(OSC_PARAMETERS, const osc_tile* tile, global osc_total##j* known) { \
    const osc_prefix##j before = osc_before##j(OSC_ARGUMENTS, tile, known);                       \
    OSC_FOR_LINES(tile) {                                                                         \
      osc_prefix##j prefix = before;                                                              \
      osc_here.cell = (ulong)line * tile->length;                                                 \
      uint done = 0;                                                                              \
      OSC_SCAN_START##j(j, input, output, has_start) if (done == 0)                               \
          osc_scan_cell##j(OSC_ARGUMENTS, &prefix, done++);                                       \
      OSC_SCALAR_LOOP for (uint k = done; k < tile->length; ++k) {                                \
        osc_scan_cell##j(OSC_ARGUMENTS, &prefix, k);                                              \
      }                                                                                           \
    }                                                                                             \
  }
OSC_EACH_JOINT(OSC_DEFINE_JOINT)

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_chain_rows(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_cells cells __attribute__((aligned(64)));
  local osc_lines lines;
  osc_here.cells = &cells;
  osc_here.lines = &lines;
  // A line of the cache that is also written the usual way would be fetched again and again.
  osc_stream &= OSC_FLAT ? line_count * width % OSC_PACK == 0
                         : width % OSC_PACK == 0 || width >= 16 * OSC_PACK;
  const ulong tiles = (height + line_count - 1) / line_count * pieces;
  const ulong end = min((get_group_id(0) + 1) * chunk, tiles);
  for (ulong number = get_group_id(0) * chunk; number < end; ++number) {
    const osc_tile tile = OSC_TILE(number);
    osc_here.inverse = tile.inverse;
    OSC_LEVELS
  }
  OSC_END_STREAMING();
}
