// Up to OSC_STEPS steps of a Matrix in registers, for a reach of one cell. A warp moves down a
// strip of one pack a lane, and holds three rows of each step. A new row completes one more row of
// the first step, that one of the second, and so on. On NVIDIA's cards, neighbours in a row come by
// shuffles. Elsewhere the whole group acts as the warp, and they come through local memory.
//
// Each step spoils one more cell at the strip's sides and ends. Those are computed like the others,
// which the planner knows to be harmless, and are not stored.

#define OSC_WIDE (OSC_PACK + 2)
#define OSC_LANES (OSC_PTX ? 32 : OSC_GROUP)
#define OSC_GIVEN (OSC_LANES * OSC_PACK - 2 * OSC_MARGIN)
// The rows that are fetched ahead. With a multiple of 3, no row has to move between registers.
#define OSC_AHEAD 3

#define OSC_FOR(i, count) OSC_UNROLL for (int i = 0; i < (count); ++i)
#define OSC_INSIDE(axis, place) (OSC_WRAPS ? osc_inside(place, grid->axis.size, OSC_BORDER) : place)
#define OSC_CELL(k) cells[OSC_WIDE + 1 + dx]
#define OSC_WINDOW(k) \
  ((osc_parameter0){  \
      &OSC_CELL(0),   \
      0,              \
      0,              \
      {OSC_FRAME(osc_in_private, OSC_INSIDE(x, x + dx), OSC_INSIDE(y, y), 0), OSC_WIDE, 3}})

// One lane's share of a strip.
typedef struct {
  long x;
  // The first row that it loads, and their number.
  long top;
  int rows;
  int steps;
  bool packed;
  bool stores;
} osc_strip;

// The first and the last cell of each lane's new rows. Steps take the two sets in turn, so that one
// barrier a step is enough.
typedef struct {
  osc_input0 of[2][OSC_AHEAD][2][OSC_PTX ? 1 : OSC_LANES];
} osc_ends;

#if OSC_PTX
#define OSC_SHOW_ENDS(set)
#define OSC_LEFT_OF(set, k) osc_from_below(rows[k][OSC_PACK - 1], 1)
#define OSC_RIGHT_OF(set, k) osc_from_above(rows[k][0], 1)
#else
#define OSC_SHOW_ENDS(set)                             \
  OSC_FOR(k, OSC_AHEAD) {                              \
    ends->of[set][k][0][lane] = rows[k][0];            \
    ends->of[set][k][1][lane] = rows[k][OSC_PACK - 1]; \
  }                                                    \
  barrier(CLK_LOCAL_MEM_FENCE);
#define OSC_LEFT_OF(set, k) ends->of[set][k][1][max(lane - 1, 0)]
#define OSC_RIGHT_OF(set, k) ends->of[set][k][0][min(lane + 1, OSC_LANES - 1)]
#endif

OSC_INLINE void osc_fetch_row(OSC_PARAMETERS, const osc_grid* grid, const osc_strip* strip, int row,
                              osc_input0* to, bool whole) {
  row = min(row, strip->rows - 1);
  const long line = whole ? osc_share(grid, 2, strip->top) + row * grid->x.size
                          : osc_share(grid, 2, strip->top + row);
  if (whole ? OSC_ALIGNED : strip->packed) {
    osc_load_pack(line + strip->x, to);
  } else {
    OSC_FOR(dx, OSC_PACK) {
      to[dx] = osc_load(line + (whole ? strip->x + dx : osc_share(grid, 1, strip->x + dx)));
    }
  }
}

// Takes row y + 1 of a step into its `held` rows, and replaces it with row y of the next step. At
// one cell's distance, a mirror is a clamp.
OSC_INLINE void osc_advance(OSC_PARAMETERS, const osc_grid* grid, long x, long y, osc_input0* held,
                            osc_input0* row, osc_input0 left, osc_input0 right, bool whole) {
  const bool has_border = !OSC_WRAPS && !whole;
  osc_input0 cells[3 * OSC_WIDE];
  osc_input0* const above = cells;
  osc_input0* const middle = cells + OSC_WIDE;
  osc_input0* const below = cells + 2 * OSC_WIDE;
  OSC_FOR(k, 2 * OSC_WIDE) cells[k] = held[k];
  OSC_FOR(dx, OSC_PACK) below[1 + dx] = row[dx];
  below[0] = left;
  below[OSC_WIDE - 1] = right;
  if (has_border) {
    if (x == 0) below[0] = OSC_OR_FILL(0, true, below[1]);
    OSC_FOR(dx, OSC_PACK) {
      if (x + dx + 1 == grid->x.size) below[dx + 2] = OSC_OR_FILL(0, true, below[dx + 1]);
    }
  }
  OSC_FOR(k, 2 * OSC_WIDE) held[k] = middle[k];
  if (has_border && (y == 0 || y + 1 == grid->y.size)) {
    OSC_FOR(k, OSC_WIDE) {
      if (y == 0) above[k] = OSC_OR_FILL(0, true, middle[k]);
      if (y + 1 == grid->y.size) below[k] = OSC_OR_FILL(0, true, middle[k]);
    }
  }
  OSC_FOR(dx, OSC_PACK) {
    OSC_APPLY(result, OSC_WINDOW, OSC_CELL);
    OSC_PASS(next, osc_output0, osc_input0, uchar, OSC_OUTPUT(result, 0), 0)
    row[dx] = next.to;
  }
}

OSC_INLINE void osc_store_row(OSC_PARAMETERS, const osc_grid* grid, const osc_strip* strip, long y,
                              const osc_input0* row, bool whole) {
  const long target = osc_target(grid, strip->x, y, 0);
  OSC_DECLARE_RESULTS(0)
  OSC_FOR(dx, OSC_PACK) {
    OSC_PASS(cell, osc_input0, osc_output0, uchar, row[dx], 0)
    pack0.item[dx] = cell.to;
  }
  if (whole ? OSC_ALIGNED : strip->packed) {
    OSC_STORE_RESULTS(target);
  } else {
    OSC_FOR(dx, OSC_PACK) {
      if (whole || strip->x + dx < grid->x.size)
        osc_store_one(OSC_ARGUMENTS, target + dx, pack0.item[dx]);
    }
  }
}

// `whole` is a constant at each call: the strip does all steps, touches no border, and moves packs
// if the rows are OSC_ALIGNED.
OSC_INLINE void osc_sweep(OSC_PARAMETERS, const osc_grid* grid, const osc_strip* strip,
                          local osc_ends* ends, bool whole) {
  const int lane = get_local_id(0);
  osc_input0 ahead[OSC_AHEAD][OSC_PACK];
  OSC_FOR(k, OSC_AHEAD) osc_fetch_row(OSC_ARGUMENTS, grid, strip, k, ahead[k], whole);
  osc_input0 held[OSC_STEPS][2 * OSC_WIDE];
  OSC_FOR(step, OSC_STEPS) OSC_FOR(k, 2 * OSC_WIDE) held[step][k] = ahead[0][0];

  // PoCL 5 cannot compile barriers in a loop that might not run.
  int first = 0;
#pragma unroll 1
  do {
    osc_input0 rows[OSC_AHEAD][OSC_PACK];
    OSC_FOR(k, OSC_AHEAD) {
      OSC_FOR(dx, OSC_PACK) rows[k][dx] = ahead[k][dx];
      osc_fetch_row(OSC_ARGUMENTS, grid, strip, first + OSC_AHEAD + k, ahead[k], whole);
    }
    OSC_FOR(step, OSC_STEPS) {
      OSC_SHOW_ENDS(step % 2)
      if (!whole && step >= strip->steps) continue;
      OSC_FOR(k, OSC_AHEAD) {
        const long y = strip->top + first + k - 1 - step;
        osc_advance(OSC_ARGUMENTS, grid, strip->x, y, held[step], rows[k],
                    OSC_LEFT ? OSC_LEFT_OF(step % 2, k) : rows[k][0],
                    OSC_RIGHT ? OSC_RIGHT_OF(step % 2, k) : rows[k][0], whole);
      }
    }
    OSC_FOR(k, OSC_AHEAD) {
      if (strip->stores && first + k >= 2 * strip->steps && first + k < strip->rows)
        osc_store_row(OSC_ARGUMENTS, grid, strip, strip->top + first + k - strip->steps, rows[k],
                      whole);
    }
    first += OSC_AHEAD;
  } while (first < strip->rows);
}

// A warp gives OSC_GIVEN by `tall` cells, and there are `across` by `down` of them.
kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void osc_stencil(
    OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const int steps = step_count;
  const osc_grid grid = OSC_GRID(steps);
  local osc_ends ends;
  const uint warp =
      (uint)get_group_id(0) * (OSC_GROUP / OSC_LANES) + (OSC_PTX ? (uint)get_local_id(0) / 32 : 0);
  const uint band = warp / (uint)across;
  if (OSC_PTX && band >= down) return;
  const long left = (long)(warp - band * (uint)across) * OSC_GIVEN - OSC_MARGIN;
  const long top = grid.y.begin + band * tall;
  const int place = (uint)get_local_id(0) % OSC_LANES * OSC_PACK;

  osc_strip strip = {left + place, top - steps, (int)min((long)tall, grid.y.end - top) + 2 * steps,
                     steps};
  const bool can_pack = OSC_PACKS_ALLOWED && OSC_STORE_PACKS_ALLOWED && OSC_ALIGNED;
  strip.packed = can_pack && strip.x >= 0 && strip.x < grid.x.size;
  strip.stores = place >= OSC_MARGIN && place < OSC_MARGIN + OSC_GIVEN && strip.x < grid.x.size;

  // The rows of a device's buffer may end early, or go on from the grid's beginning.
  const long last = strip.top + strip.rows - 1;
  const long apart = osc_share(&grid, 2, last) - osc_share(&grid, 2, strip.top);
  // Other devices' compilers take seconds over a second sweep, or fail on its barriers.
  if (OSC_ON_CARD && steps == OSC_STEPS && can_pack == OSC_ALIGNED && left >= 0 &&
      left + OSC_LANES * OSC_PACK <= grid.x.size && strip.top >= 0 && last < grid.y.size &&
      apart == (strip.rows - 1) * grid.x.size) {
    osc_sweep(OSC_ARGUMENTS, &grid, &strip, &ends, true);
  } else {
    osc_sweep(OSC_ARGUMENTS, &grid, &strip, &ends, false);
  }
}
