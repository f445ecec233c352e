// Passes running totals from share to share within one launch, between groups that are threads. A
// share is folded, and is then still in the cache to be scanned. Shares are handed out in order,
// and as in look_back.cl each publishes its own total and later the running one.
//
// A thread can be held up for long, so with OSC_REFOLDS none waits for another: it folds the
// missing share itself (Smith, Levien and Owens, "Decoupled fallback").

#if OSC_PASSES_ON

#define OSC_OWN_TOTAL 1
#define OSC_RUNNING_TOTAL 2
// About as long as folding a share takes.
#define OSC_PATIENCE 16384
#define OSC_TOTAL_OF(shares, share, state) (shares)->totals[2 * (share) + (state)-1]

typedef struct {
  volatile global uint* states;
  global osc_element* totals;
  ulong size;
} osc_shares;

// A whole share. Four vectors go side by side, so that few steps wait for each other.
osc_element osc_fold_share(OSC_PARAMETERS, const osc_shares* shares, ulong share) {
  const ulong begin = share * shares->size;
#if OSC_IN_VECTORS && !OSC_ORDERED
  osc_element lanes[4][OSC_PACK], items[OSC_PACK];
  OSC_UNROLL for (uint j = 0; j < 4; ++j) osc_load_pack(begin + j * OSC_PACK, lanes[j]);
  for (ulong i = begin + 4 * OSC_PACK; i < begin + shares->size; i += 4 * OSC_PACK) {
    OSC_UNROLL for (uint j = 0; j < 4; ++j) {
      osc_load_pack(i + j * OSC_PACK, items);
      OSC_FOR_PACK(k) lanes[j][k] = osc_function(lanes[j][k], items[k]);
    }
  }
  OSC_FOLD_LANES(total, osc_element, osc_function,
                 osc_function(osc_function(lanes[0][at], lanes[1][at]),
                              osc_function(lanes[2][at], lanes[3][at])))
  return total;
#else
  return osc_fold_range(OSC_ARGUMENTS, begin, begin + shares->size);
#endif
}

OSC_INLINE void osc_publish(const osc_shares* shares, ulong share, uint state, osc_element total) {
  OSC_TOTAL_OF(shares, share, state) = total;
  OSC_FENCE();
  shares->states[share] = state;
}

osc_element osc_total_of(OSC_PARAMETERS, const osc_shares* shares, ulong share) {
  for (uint tries = 0; shares->states[share] == 0; ++tries) {
    if (!OSC_REFOLDS || tries < OSC_PATIENCE) continue;
    const osc_element total = osc_fold_share(OSC_ARGUMENTS, shares, share);
    OSC_FENCE();
    // Otherwise its owner may have been writing results over the elements.
    if (shares->states[share] == 0) return total;
  }
  OSC_FENCE();
  return OSC_TOTAL_OF(shares, share, OSC_OWN_TOTAL);
}

// Extends a prefix by all before this share. Totals are folded strictly from left to right, so the
// rounding does not depend on which running total happened to be the nearest.
OSC_INLINE osc_prefix osc_pass_on(OSC_PARAMETERS, const osc_shares* shares, ulong share,
                                  osc_prefix prefix) {
  const bool is_last = share == get_num_groups(0) - 1;
  osc_prefix before = {}, own = {};
  if (!is_last) {
    own.total = osc_fold_share(OSC_ARGUMENTS, shares, share);
    osc_publish(shares, share, OSC_OWN_TOTAL, own.total);
  }
  ulong next = share;
  while (next > 0 && shares->states[next - 1] != OSC_RUNNING_TOTAL) --next;
  OSC_FENCE();
  if (next > 0) before = (osc_prefix){OSC_TOTAL_OF(shares, next - 1, OSC_RUNNING_TOTAL), true};
  OSC_SCALAR_LOOP for (; next < share; ++next) {
    const osc_element total = osc_total_of(OSC_ARGUMENTS, shares, next);
    before = (osc_prefix){before.exists ? osc_function(before.total, total) : total, true};
  }
  if (!is_last) {
    osc_publish(shares, share, OSC_RUNNING_TOTAL,
                before.exists ? osc_function(before.total, own.total) : own.total);
  }
  return before.exists ? osc_extend(OSC_ARGUMENTS, prefix, before.total) : prefix;
}

#endif
