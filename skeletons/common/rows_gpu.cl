// The packs of a tile go round the work-items, so that neighbours move neighbouring words whatever
// the width, and the cells stay in registers. A work-item's packs make units of OSC_RUN, each from
// one row and as many packs apart as the row has units. A joint passes only the totals of units
// through local memory, where lanes fold a stretch of a row each, and one work-item then the lanes.

// Exact below 2^15, given 2^31 over the divisor.
#define OSC_QUOTIENT(number, inverse) mul_hi(2 * (uint)(number) + 1, inverse)

#define OSC_LOADS (OSC_HELD / OSC_PACK)
#if OSC_IN_REGISTERS
#define OSC_FOR_LOADS OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load)
#else
#define OSC_FOR_LOADS OSC_SCALAR_LOOP for (uint load = 0; load < OSC_LOADS; ++load)
#endif
// A gap after every 32 totals spreads strides that are powers of two over the banks.
#define OSC_PLACE(k) ((k) + (k) / 32)

typedef struct {
  bool exists;
  // Its place in its row, and those of its unit and its first cell in the tile.
  uint in_row, unit, first_cell;
  uint cells;
} osc_pack;

// In an `eager` step, a work-item that has no such pack repeats another.
OSC_INLINE osc_pack osc_go_to(osc_spot* spot, const osc_tile* tile, uint load, bool eager) {
  const uint units = tile->lines * tile->units;
  const uint own = load / OSC_RUN * OSC_GROUP + OSC_ITEM_NUMBER;
  const uint unit = eager ? min(own, units - 1) : own;
  const uint line = OSC_LINES == 1 ? 0 : OSC_QUOTIENT(unit, tile->inverse);
  const uint wanted = unit - line * tile->units + load % OSC_RUN * tile->units;
  const bool may_lack = load % OSC_RUN > 0;
  const uint in_row = eager && may_lack ? min(wanted, tile->packs - 1) : wanted;
  const uint column = in_row * OSC_PACK;
  spot->cell = load * OSC_PACK;
  spot->line = line;
  spot->row = tile->first_row + line;
  spot->column = tile->first_column + column;
  return (osc_pack){eager || (unit < units && (!may_lack || in_row < tile->packs)), in_row, unit,
                    OSC_RUN == 1 ? unit * OSC_PACK : line * tile->length + column,
                    OSC_WHOLE_PACKS ? OSC_PACK : min(tile->length - column, (uint)OSC_PACK)};
}

// An `eager` step has no branch between its loads.
#define OSC_FOR_OWN_PACKS(eager, statement)                         \
  OSC_FOR_LOADS {                                                   \
    const osc_pack pack = osc_go_to(&osc_here, &tile, load, eager); \
    const ulong i = tile.begin + pack.first_cell;                   \
    if (pack.exists) {                                              \
      statement                                                     \
    }                                                               \
  }

#define OSC_CELL_BY_CELL(step)                                                         \
  OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k, ++osc_here.cell, ++osc_here.column) { \
    if (k < pack.cells) osc_step##step##_one(OSC_ARGUMENTS, i + k);                    \
  }

#define OSC_CELLS(step, eager, repeatable)                               \
  if (OSC_PACK > 1 && OSC_STEP_PACKS_ALLOWED(step) && OSC_WHOLE_PACKS) { \
    OSC_FOR_OWN_PACKS(eager, osc_step##step##_many(OSC_ARGUMENTS, i);)   \
  } else {                                                               \
    OSC_FOR_OWN_PACKS(eager, OSC_CELL_BY_CELL(step))                     \
  }

// How a row's totals in local memory are shared out.
typedef struct {
  uint count, stretch_bits, lanes;
} osc_split;

OSC_INLINE osc_split osc_split_of(uint count) {
  const uint bits = count <= 16 ? 0 : (33 - clz(count - 1)) / 2;
  return (osc_split){count, bits, ((count - 1) >> bits) + 1};
}

#define OSC_DEFINE_JOINT(j, input, output, has_start, commutes)                                    \
  /* Folds every `step`th total from `first` on, and the `last`. */                                \
  OSC_INLINE osc_total##j osc_run##j(OSC_PARAMETERS, local osc_total##j* work, uint first,         \
                                     uint step, uint count, uint last, bool scans) {               \
    osc_total##j total = work[OSC_PLACE(first)];                                                   \
    _Pragma("unroll 4") for (uint k = 1; k < count; ++k) {                                         \
      const uint at = step == 1 ? first + k : min(first + k * step, last);                         \
      total = osc_joint##j(total, work[OSC_PLACE(at)]);                                            \
      if (scans) work[OSC_PLACE(at)] = total;                                                      \
    }                                                                                              \
    return total;                                                                                  \
  }                                                                                                \
                                                                                                   \
  /* Leaves the total of each stretch at its end. */                                               \
  OSC_INLINE osc_split osc_fold_stretches##j(OSC_PARAMETERS, const osc_tile* tile, bool scans) {   \
    local osc_total##j* const work = tile->work;                                                   \
    osc_total##j unit[1] = {};                                                                     \
    OSC_FOR_LOADS {                                                                                \
      const osc_pack pack = osc_go_to(&osc_here, tile, load, false);                               \
      if (pack.exists) {                                                                           \
        osc_total##j total = OSC_SLOT##input(0);                                                   \
        OSC_UNROLL for (uint k = 1; k < OSC_PACK; ++k) {                                           \
          if (k < pack.cells) total = osc_joint##j(total, OSC_SLOT##input(k));                     \
        }                                                                                          \
        *unit = load % OSC_RUN == 0 ? total : osc_joint##j(*unit, total);                          \
      }                                                                                            \
      if ((load + 1) % OSC_RUN == 0) work[OSC_PLACE(pack.unit)] = *unit;                           \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
                                                                                                   \
    const osc_split split = osc_split_of(tile->units);                                             \
    const uint lane_bits = 32 - clz(split.lanes - 1);                                              \
    const uint busy = split.stretch_bits == 0 ? 0 : tile->lines << lane_bits;                      \
    for (uint lane = OSC_ITEM_NUMBER; lane < busy; lane += OSC_GROUP) {                            \
      const uint from = (lane & ((1 << lane_bits) - 1)) << split.stretch_bits;                     \
      if (from >= split.count) continue;                                                           \
      const uint first = (lane >> lane_bits) * split.count + from;                                 \
      const uint count = min(1U << split.stretch_bits, split.count - from);                        \
      work[OSC_PLACE(first + count - 1)] =                                                         \
          osc_run##j(OSC_ARGUMENTS, work, first, 1, count, 0, scans);                              \
    }                                                                                              \
    if (!OSC_PTX || busy > 0) barrier(CLK_LOCAL_MEM_FENCE);                                        \
    return split;                                                                                  \
  }                                                                                                \
                                                                                                   \
  OSC_INLINE osc_total##j osc_fold_lanes##j(OSC_PARAMETERS, const osc_tile* tile, osc_split split, \
                                            uint line, bool scans) {                               \
    const uint first = line * split.count, stretch = 1 << split.stretch_bits;                      \
    return osc_run##j(OSC_ARGUMENTS, tile->work, first + stretch - 1, stretch, split.lanes,        \
                      first + split.count - 1, scans);                                             \
  }                                                                                                \
                                                                                                   \
  OSC_INLINE void osc_fold##j(OSC_PARAMETERS, const osc_tile* tile, global osc_total##j* known) {  \
    const osc_split split = osc_fold_stretches##j(OSC_ARGUMENTS, tile, false);                     \
    OSC_FOR_LINES(tile) {                                                                          \
      osc_end_row##j(OSC_ARGUMENTS, line,                                                          \
                     osc_fold_lanes##j(OSC_ARGUMENTS, tile, split, line, false));                  \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
  }                                                                                                \
                                                                                                   \
  OSC_INLINE void osc_fold_piece##j(OSC_PARAMETERS, const osc_tile* tile,                          \
                                    global osc_total##j* known) {                                  \
    const osc_split split = osc_fold_stretches##j(OSC_ARGUMENTS, tile, false);                     \
    if (OSC_ITEM_NUMBER == 0) {                                                                    \
      known[tile->entry] = osc_fold_lanes##j(OSC_ARGUMENTS, tile, split, 0, false);                \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
  }                                                                                                \
                                                                                                   \
  OSC_INLINE void osc_scan##j(OSC_PARAMETERS, const osc_tile* tile, global osc_total##j* known) {  \
    local const osc_total##j* const work = tile->work;                                             \
    const osc_prefix##j before = osc_before##j(OSC_ARGUMENTS, tile, known);                        \
    const osc_split split = osc_fold_stretches##j(OSC_ARGUMENTS, tile, true);                      \
    OSC_FOR_LINES(tile) osc_fold_lanes##j(OSC_ARGUMENTS, tile, split, line, true);                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    OSC_FOR_LOADS {                                                                                \
      const osc_pack pack = osc_go_to(&osc_here, tile, load, false);                               \
      if (pack.exists) {                                                                           \
        const uint in_stretch = pack.in_row & ((1 << split.stretch_bits) - 1);                     \
        osc_prefix##j prefix = before;                                                             \
        if (pack.in_row > in_stretch) {                                                            \
          osc_extend##j(OSC_ARGUMENTS, &prefix, work[OSC_PLACE(pack.unit - in_stretch - 1)]);      \
        }                                                                                          \
        if (in_stretch > 0) osc_extend##j(OSC_ARGUMENTS, &prefix, work[OSC_PLACE(pack.unit - 1)]); \
        OSC_UNROLL for (uint k = 0; k < OSC_PACK; ++k) {                                           \
          if (k < pack.cells) osc_scan_cell##j(OSC_ARGUMENTS, &prefix, k);                         \
        }                                                                                          \
      }                                                                                            \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
  }
OSC_EACH_JOINT(OSC_DEFINE_JOINT)

#define OSC_DECLARE_WORK(j, input, output, has_start, commutes) \
  osc_total##j of##j[OSC_PLACE(OSC_GROUP * OSC_LOADS / OSC_RUN)];

// NVIDIA's compiler ignores a limit on registers if it knows the group.
#if !OSC_CAPPED
__attribute__((reqd_work_group_size(OSC_GROUP, 1, 1)))
#endif
kernel void
osc_chain_rows(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local union {
    OSC_EACH_JOINT(OSC_DECLARE_WORK)
  } work;
  local osc_lines lines;
  osc_cells cells;
  osc_here.lines = &lines;
  osc_here.cells = &cells;
  osc_tile tile = OSC_TILE((uint)get_group_id(0));
  tile.work = &work;
  OSC_LEVELS
}
