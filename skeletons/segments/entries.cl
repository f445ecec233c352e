// An entry stands for a stretch of elements: it has the total of those since the last segment
// began. Entries join associatively, and an absent one stands in for the identity that a function
// lacks.

// The stretch has the beginning of a segment.
#define OSC_RESTARTS 1u
// It has no total.
#define OSC_ABSENT 2u
// The higher bits count the segments that end in it.
#define OSC_ONE_END 4u

typedef struct {
  osc_element total;
  uint state;
} osc_entry;

// In memory, where the host must know its size.
typedef union {
  osc_entry entry;
  uchar room[OSC_ENTRY_BYTES];
} osc_stored_entry;

OSC_INLINE osc_entry osc_no_entry(void) {
  osc_entry none = {};
  none.state = OSC_ABSENT;
  return none;
}

OSC_INLINE osc_entry osc_join_entries(OSC_PARAMETERS, osc_entry a, osc_entry b) {
  const uint state = b.state;
  if ((state & OSC_RESTARTS | a.state & OSC_ABSENT) == 0) {
    b.total = state & OSC_ABSENT ? a.total : osc_function(a.total, b.total);
    b.state &= ~OSC_ABSENT;
  }
  b.state = (b.state | a.state & OSC_RESTARTS) + (a.state & -OSC_ONE_END);
  return b;
}
#define osc_join(a, b) osc_join_entries(OSC_ARGUMENTS, a, b)

#define OSC_SHARED_ENTRIES (OSC_SHUFFLES ? OSC_GROUP / 32 : OSC_GROUP)

// Returns the entry for `so_far` and the work-items before this one, and extends `so_far` by all.
// Every work-item must call it, and a barrier must come before `shared` is used again.
OSC_INLINE osc_entry osc_scan_entries(OSC_PARAMETERS, osc_entry own, osc_entry* so_far,
                                      local osc_entry* shared) {
  const uint item = get_local_id(0);
  osc_entry earlier = *so_far;
#if OSC_SHUFFLES
  OSC_UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
    OSC_SHUFFLE(below, osc_entry, own, OSC_FROM_BELOW, distance)
    if (item % 32 >= distance) own = osc_join(below.whole, own);
  }
  if (item % 32 == 31) shared[item / 32] = own;
  OSC_SHUFFLE(neighbour, osc_entry, own, OSC_FROM_BELOW, 1)
  barrier(CLK_LOCAL_MEM_FENCE);
  OSC_UNROLL for (uint warp = 0; warp < OSC_SHARED_ENTRIES; ++warp) {
    if (warp == item / 32) earlier = *so_far;
    *so_far = osc_join(*so_far, shared[warp]);
  }
  return item % 32 > 0 ? osc_join(earlier, neighbour.whole) : earlier;
#else
  shared[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  OSC_SCALAR_LOOP for (uint width = 1; width < OSC_GROUP; width *= 2) {
    if ((item & width) != 0) shared[item] = own = osc_join(shared[(item & -width) - 1], own);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  *so_far = osc_join(earlier, shared[OSC_GROUP - 1]);
  return osc_join(earlier, item > 0 ? shared[item - 1] : osc_no_entry());
#endif
}

// Shares out `count` entries, `step` apart, and joins this work-item's, from `first` up to `end`.
#define OSC_JOIN_OWN_STRETCH(own, entries, count, step)                             \
  const ulong stretch = (count + OSC_GROUP - 1) / OSC_GROUP;                        \
  const ulong first = get_local_id(0) * stretch, end = min(first + stretch, count); \
  osc_entry own = osc_no_entry();                                                   \
  OSC_FEW_AT_ONCE for (ulong k = first; k < end; ++k) own =                         \
      osc_join(own, (entries)[k * step].entry);

#if OSC_SHUFFLES
#define OSC_FEW_AT_ONCE _Pragma("unroll 8")
#else
#define OSC_FEW_AT_ONCE OSC_SCALAR_LOOP
#endif

#if OSC_HAS_START
#define osc_from_start(total) osc_function(osc_start, total)
#else
#define osc_from_start(total) (total)
#endif

#define OSC_KERNEL kernel __attribute__((reqd_work_group_size(OSC_GROUP, 1, 1))) void
