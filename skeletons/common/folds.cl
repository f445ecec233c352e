// Keeps the totals of the folds that a kernel's hook feeds, on top of shuffle.cl and lanes.cl. Any
// total may be absent, since a function has no identity to stand in for it.
//
// A work-item's elements go into `own`. If OSC_FOLDS_ORDERED, each must take a stretch of them in
// order, and the stretches of a group must follow each other by work-item. A kernel with several
// such rounds ends each with OSC_END_ROUND. Every work-item must reach that, and OSC_END_FOLDS.

// Where a work-item's packs lie in a tile: side by side if the order must be kept, else a group's
// width apart, so that neighbours read neighbouring words.
#define OSC_ITEM_STRIDE (OSC_FOLDS_ORDERED ? OSC_LOADS * OSC_PACK : OSC_PACK)
#define OSC_LOAD_STRIDE (OSC_FOLDS_ORDERED ? OSC_PACK : OSC_GROUP * OSC_PACK)

#if !OSC_FOLDS

#define OSC_END_ROUND()
#define OSC_END_WARP_ROUND()
#define OSC_END_FOLDS(place)

#else

// A CPU's group is one work-item, unless the planner says otherwise.
#define OSC_FOLDS_ALONE (!OSC_GPU && !OSC_IN_GROUPS)

#define OSC_TOTAL_MEMBER(k) osc_folded##k of##k;
typedef struct {
  OSC_EACH_FOLD(OSC_TOTAL_MEMBER)
  // One bit for each.
  uint present;
} osc_totals;

struct osc_folding {
  osc_totals own;
  // Of the rounds so far.
  osc_totals earlier;
#if OSC_FOLDS_ALONE
  osc_operands lanes;
  bool has_lanes;
  uint steps;
#else
  local osc_totals* shared;
#endif
};

#define OSC_HAS_TOTAL(totals, k) (((totals)->present >> k & 1) != 0)
#define OSC_HAS_OPERAND(pack, k, at) (!OSC_GUARDED##k || (pack)->has##k[OSC_GUARDED##k ? at : 0])
#define OSC_EXTEND(totals, k, next)                                                         \
  {                                                                                         \
    (totals)->of##k = OSC_HAS_TOTAL(totals, k) ? osc_fold##k((totals)->of##k, next) : next; \
    (totals)->present |= 1 << k;                                                            \
  }

#define OSC_APPEND(k) \
  if (OSC_HAS_TOTAL(right, k)) OSC_EXTEND(left, k, right->of##k)
OSC_INLINE void osc_append(OSC_PARAMETERS, osc_totals* left, const osc_totals* right) {
  OSC_EACH_FOLD(OSC_APPEND)
}

#define OSC_TAKE_AT(k) \
  if (OSC_HAS_OPERAND(pack, k, at)) OSC_EXTEND(&osc_folding->own, k, OSC_OPERAND##k(pack, at))

#if OSC_FOLDS_ALONE

#define OSC_BEGIN_FOLDS                      \
  struct osc_folding osc_folding_state = {}; \
  struct osc_folding* const osc_folding = &osc_folding_state;
#define OSC_END_ROUND()

// Joins the first `count` pairs of neighbours.
#define OSC_HALVE(k, from, to, count)                             \
  OSC_ONE_VECTOR(16) for (ulong at = 0; at < (count); ++at) {     \
    const osc_folded##k left = OSC_OPERAND##k(from, 2 * at);      \
    const osc_folded##k right = OSC_OPERAND##k(from, 2 * at + 1); \
    OSC_SET_OPERAND##k(to, at, osc_fold##k(left, right));         \
  }

// Halving in order is vector code while whole vectors are left.
#define OSC_LEFT_OVER (OSC_PACK == 256 ? 16 : OSC_PACK)
#define OSC_TAKE_IN_ORDER(k)                                                                   \
  if (!OSC_COMMUTES##k && OSC_GUARDED##k) {                                                    \
    osc_folded##k dense[OSC_PACK];                                                             \
    uint count = 0;                                                                            \
    _Pragma("unroll 16") for (uint at = 0; at < OSC_PACK; ++at) {                              \
      dense[count] = OSC_OPERAND##k(pack, at);                                                 \
      count += OSC_HAS_OPERAND(pack, k, at);                                                   \
    }                                                                                          \
    osc_totals own = osc_folding->own;                                                         \
    OSC_SCALAR_LOOP for (uint at = 0; at < count; ++at) OSC_EXTEND(&own, k, dense[at])         \
        osc_folding->own = own;                                                                \
  } else if (!OSC_COMMUTES##k) {                                                               \
    if (OSC_LEFT_OVER < OSC_PACK) {                                                            \
      osc_operands spare;                                                                      \
      OSC_HALVE(k, pack, &spare, OSC_PACK / 2)                                                 \
      OSC_HALVE(k, &spare, pack, OSC_PACK / 4)                                                 \
      OSC_HALVE(k, pack, &spare, OSC_PACK / 8)                                                 \
      OSC_HALVE(k, &spare, pack, OSC_PACK / 16)                                                \
    }                                                                                          \
    osc_folded##k few[OSC_LEFT_OVER];                                                          \
    OSC_UNROLL for (uint at = 0; at < OSC_LEFT_OVER; ++at) few[at] = OSC_OPERAND##k(pack, at); \
    OSC_FOLD_IN_FOURS(run, osc_folded##k, osc_fold##k, few, OSC_LEFT_OVER)                     \
    OSC_EXTEND(&osc_folding->own, k, run)                                                      \
  }
// For the folds that keep their order, whose operands it uses up. The others go into lanes. Absent
// operands are packed away first, since a branch for each would be mispredicted.
OSC_INLINE void osc_take_in_order(OSC_PARAMETERS, osc_operands* pack) {
  OSC_EACH_FOLD(OSC_TAKE_IN_ORDER);
}

#define OSC_EXTEND_LANES(k)                                                                    \
  if (OSC_COMMUTES##k) OSC_FOR_PACK(at) {                                                      \
      const bool had = OSC_HAS_OPERAND(lanes, k, at), has = OSC_HAS_OPERAND(pack, k, at);      \
      const osc_folded##k so_far = OSC_OPERAND##k(lanes, at), next = OSC_OPERAND##k(pack, at); \
      OSC_SET_OPERAND##k(lanes, at,                                                            \
                         (had & has) ? osc_fold##k(so_far, next)                               \
                         : has       ? next                                                    \
                                     : so_far);                                                      \
      if (OSC_GUARDED##k) lanes->has##k[OSC_GUARDED##k ? at : 0] = had | has;                  \
    }
OSC_INLINE void osc_extend_lanes(OSC_PARAMETERS, osc_operands* lanes, const osc_operands* pack) {
  OSC_EACH_FOLD(OSC_EXTEND_LANES);
}

#define OSC_END_LANES(k)                                                      \
  if (OSC_COMMUTES##k && OSC_GUARDED##k) {                                    \
    OSC_SCALAR_LOOP for (uint at = 0; at < OSC_PACK; ++at) OSC_TAKE_AT(k)     \
  } else if (OSC_COMMUTES##k) {                                               \
    OSC_FOLD_LANES(run, osc_folded##k, osc_fold##k, OSC_OPERAND##k(pack, at)) \
    OSC_EXTEND(&osc_folding->own, k, run)                                     \
  }
OSC_INLINE void osc_end_lanes(OSC_PARAMETERS, const osc_operands* pack) {
  OSC_EACH_FOLD(OSC_END_LANES);
}

OSC_INLINE void osc_end_block(OSC_PARAMETERS) {
  osc_append(OSC_ARGUMENTS, &osc_folding->earlier, &osc_folding->own);
  osc_folding->own.present = 0;
}

OSC_INLINE void osc_end_steps(OSC_PARAMETERS) {
  if (osc_folding->has_lanes) osc_end_lanes(OSC_ARGUMENTS, &osc_folding->lanes);
  osc_end_block(OSC_ARGUMENTS);
  osc_folding->has_lanes = false;
  osc_folding->steps = 0;
}

OSC_INLINE void osc_take_pack(OSC_PARAMETERS, osc_operands* pack) {
  osc_take_in_order(OSC_ARGUMENTS, pack);
  if (osc_folding->has_lanes) {
    osc_extend_lanes(OSC_ARGUMENTS, &osc_folding->lanes, pack);
  } else {
    osc_folding->lanes = *pack;
  }
  osc_folding->has_lanes = true;
  if (++osc_folding->steps == OSC_BLOCK_PACKS) osc_end_steps(OSC_ARGUMENTS);
}

OSC_INLINE void osc_take_one(OSC_PARAMETERS, osc_operands* pack) {
  const uint at = 0;
  OSC_EACH_FOLD(OSC_TAKE_AT)
  if (++osc_folding->steps == OSC_BLOCK_PACKS) osc_end_steps(OSC_ARGUMENTS);
}

// Leaves all in `earlier`.
#define osc_gather_totals osc_end_steps

#else

#define OSC_BY_WARP (OSC_PTX && OSC_GROUP % 32 == 0 && sizeof(osc_totals) <= 80)
// If the state were cleared as a whole, NVIDIA's compiler would keep one with padding in memory.
#define OSC_BEGIN_FOLDS                                                           \
  local osc_totals osc_shared_totals[OSC_BY_WARP ? OSC_GROUP / 32 : OSC_GROUP];   \
  const osc_totals osc_none = {};                                                 \
  struct osc_folding osc_folding_state = {osc_none, osc_none, osc_shared_totals}; \
  struct osc_folding* const osc_folding = &osc_folding_state;
#define OSC_END_ROUND() osc_end_round(OSC_ARGUMENTS, OSC_FOLDS_ORDERED)

OSC_INLINE void osc_take_pack(OSC_PARAMETERS, osc_operands* pack) {
  OSC_UNROLL for (uint at = 0; at < OSC_PACK; ++at) { OSC_EACH_FOLD(OSC_TAKE_AT) }
}

OSC_INLINE void osc_take_one(OSC_PARAMETERS, osc_operands* pack) {
  const uint at = 0;
  OSC_EACH_FOLD(OSC_TAKE_AT)
}

// Each leaves the total of its work-items' totals, in order, with the first, and the others none.
#if OSC_PTX
OSC_INLINE void osc_join_warp(OSC_PARAMETERS, osc_totals* totals) {
  if (OSC_BY_WARP) {
    const uint lane = get_local_id(0) % 32;
    OSC_UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
      OSC_SHUFFLE(next, osc_totals, *totals, OSC_FROM_ABOVE, distance)
      if (lane % (2 * distance) == 0) osc_append(OSC_ARGUMENTS, totals, &next.whole);
    }
    if (lane != 0) totals->present = 0;
  }
}
#endif

OSC_INLINE void osc_join_group(OSC_PARAMETERS, osc_totals* totals) {
#if OSC_GROUP > 1
  const uint item = get_local_id(0);
  local osc_totals* shared = osc_folding->shared;
#if OSC_PTX
  if (OSC_BY_WARP) {
    osc_join_warp(OSC_ARGUMENTS, totals);
    if (item % 32 == 0) shared[item / 32] = *totals;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) {
      OSC_UNROLL for (uint warp = 1; warp < OSC_GROUP / 32; ++warp) {
        const osc_totals next = shared[warp];
        osc_append(OSC_ARGUMENTS, totals, &next);
      }
    }
  } else
#endif
  {
    shared[item] = *totals;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < OSC_GROUP; distance *= 2) {
      if (item % (2 * distance) == 0 && item + distance < OSC_GROUP) {
        osc_totals left = shared[item];
        const osc_totals right = shared[item + distance];
        osc_append(OSC_ARGUMENTS, &left, &right);
        shared[item] = left;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    *totals = shared[0];
  }
  if (item != 0) totals->present = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

OSC_INLINE void osc_end_round(OSC_PARAMETERS, bool joins) {
  if (joins) osc_join_group(OSC_ARGUMENTS, &osc_folding->own);
  osc_append(OSC_ARGUMENTS, &osc_folding->earlier, &osc_folding->own);
  osc_folding->own.present = 0;
}

// For a kernel in which each warp has a stretch of its own.
#define OSC_END_WARP_ROUND()                                              \
  if (OSC_FOLDS_ORDERED) osc_join_warp(OSC_ARGUMENTS, &osc_folding->own); \
  osc_end_round(OSC_ARGUMENTS, false)

OSC_INLINE void osc_gather_totals(OSC_PARAMETERS) {
  osc_end_round(OSC_ARGUMENTS, false);
  osc_join_group(OSC_ARGUMENTS, &osc_folding->earlier);
}

#endif

#define OSC_WRITE_PARTIAL(k) OSC_AT(osc_folded##k, osc_partials##k)[place] = all->of##k;
#define OSC_WRITE_TOTAL(k) \
  *OSC_AT(osc_folded##k, osc_total##k) = OSC_FROM_START##k(all->of##k, OSC_HAS_TOTAL(all, k));
// See `Bundle`.
#define OSC_WRITE_COPY(k)                                         \
  *(global osc_folded##k*)(OSC_AT(uchar, osc_bundle) + 128 * k) = \
      *OSC_AT(osc_folded##k, osc_total##k);
#define OSC_READ_PARTIAL(k) next.of##k = OSC_AT(osc_folded##k, osc_partials##k)[at];

OSC_INLINE void osc_write_totals(OSC_PARAMETERS, const osc_totals* all) {
  OSC_EACH_FOLD(OSC_WRITE_TOTAL)
#if OSC_FOLDS > 1
  OSC_EACH_FOLD(OSC_WRITE_COPY)
#endif
  if (osc_found != 0) *OSC_AT(uint, osc_found) = all->present >> (OSC_FOLDS - 1);
}

// The group that ends last folds the totals of all into `earlier`, in a fixed order, which saves a
// launch. Returns whether it is that group.
#define OSC_LAST_JOINS (OSC_FOLDS_ALONE ? OSC_THREADS : OSC_PTX)
#if OSC_LAST_JOINS && OSC_FOLDS_ALONE
OSC_INLINE bool osc_join_all_if_last(OSC_PARAMETERS) {
  const uint groups = get_num_groups(0);
  OSC_FENCE();
  if (atomic_inc(OSC_AT(uint, osc_counter)) != groups - 1) return false;
  OSC_FENCE();
  *OSC_AT(uint, osc_counter) = 0;
  osc_folding->earlier.present = 0;
  OSC_SCALAR_LOOP for (uint at = 0; at < groups; ++at) {
    osc_totals next = {.present = osc_flags != 0 ? OSC_AT(uint, osc_flags)[at] : ~0u};
    OSC_EACH_FOLD(OSC_READ_PARTIAL)
    osc_append(OSC_ARGUMENTS, &osc_folding->own, &next);
    // In blocks, for the sake of rounding.
    if (at % 32 == 31 || at == groups - 1) osc_end_block(OSC_ARGUMENTS);
  }
  return true;
}
#elif OSC_LAST_JOINS
OSC_INLINE bool osc_join_all_if_last(OSC_PARAMETERS) {
  const uint item = get_local_id(0), groups = get_num_groups(0);
  local uint* is_last = &osc_folding->shared->present;
  if (item == 0) {
    __asm__ __volatile__("fence.acq_rel.gpu;" ::: "memory");
    *is_last = atomic_inc(OSC_AT(uint, osc_counter)) == groups - 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!*is_last) return false;
  __asm__ __volatile__("fence.acq_rel.gpu;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) *OSC_AT(uint, osc_counter) = 0;
  const uint share = (groups + OSC_GROUP - 1) / OSC_GROUP;
  const uint first = OSC_FOLDS_ORDERED ? item * share : item;
  const uint end = OSC_FOLDS_ORDERED ? min(first + share, groups) : groups;
  osc_folding->earlier.present = 0;
#pragma unroll 4
  for (uint at = first; at < end; at += OSC_FOLDS_ORDERED ? 1 : OSC_GROUP) {
    osc_totals next = {.present = osc_flags != 0 ? OSC_AT(uint, osc_flags)[at] : ~0u};
    OSC_EACH_FOLD(OSC_READ_PARTIAL)
    osc_append(OSC_ARGUMENTS, &osc_folding->earlier, &next);
  }
  osc_join_group(OSC_ARGUMENTS, &osc_folding->earlier);
  return true;
}
#endif

// `place` is the group's among all, in the order of their elements.
#define OSC_END_FOLDS(place) osc_end_folds(OSC_ARGUMENTS, place)
OSC_INLINE void osc_end_folds(OSC_PARAMETERS, ulong place) {
  osc_gather_totals(OSC_ARGUMENTS);
  const osc_totals* all = &osc_folding->earlier;
  bool has_all = osc_finishes && get_num_groups(0) == 1;
  if (get_local_id(0) == 0 && !has_all) {
    OSC_EACH_FOLD(OSC_WRITE_PARTIAL)
    if (osc_flags != 0) OSC_AT(uint, osc_flags)[place] = all->present;
  }
#if OSC_LAST_JOINS
  if (osc_finishes && !has_all) has_all = osc_join_all_if_last(OSC_ARGUMENTS);
#endif
  if (get_local_id(0) == 0 && has_all) osc_write_totals(OSC_ARGUMENTS, all);
}

#endif
