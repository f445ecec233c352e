// An `osc_list` has the first OSC_KEPT of the operands that it has met, by a stable sort.
//
//   osc_fill     gives it one more of its first OSC_KEPT.
//   osc_last     is the one that would drop out next, once it is full.
//   osc_replace  takes an operand that comes before that.
//   osc_empty    writes them in order.

#if OSC_BY_RANK
#define osc_before(a, b) (osc_fold0(a) < osc_fold0(b))
#elif OSC_DESCENDING
#define osc_before(a, b) osc_fold0(b, a)
#else
#define osc_before(a, b) osc_fold0(a, b)
#endif

// Word by word, since NVIDIA's compiler would branch to choose between two structs.
OSC_INLINE osc_folded0 osc_choose(bool first, osc_folded0 a, osc_folded0 b) {
  union {
    osc_folded0 whole;
    uint words[(sizeof(osc_folded0) + 3) / 4];
  } x = {a}, y = {b};
  OSC_FOR(w, sizeof x.words / 4) x.words[w] = first ? x.words[w] : y.words[w];
  return x.whole;
}

#if OSC_IN_REGISTERS

// Sorted, and never indexed by a variable.
typedef struct {
  osc_folded0 items[OSC_KEPT];
} osc_list;

#define osc_last(list) (list)->items[OSC_KEPT - 1]

OSC_INLINE void osc_fill(OSC_PARAMETERS, osc_list* list, osc_folded0 next, uint count) {
  osc_folded0* const items = list->items;
  bool is_moved = true;
  OSC_UNROLL for (uint place = OSC_KEPT - 1; place > 0; --place) {
    const bool moves_up = place > count || is_moved & osc_before(next, items[place - 1]);
    items[place] = osc_choose(moves_up, items[place - 1], osc_choose(is_moved, next, items[place]));
    is_moved = moves_up;
  }
  items[0] = osc_choose(is_moved, next, items[0]);
}

OSC_INLINE void osc_empty(OSC_PARAMETERS, osc_list* list, global osc_folded0* to) {
  OSC_FOR(k, OSC_KEPT) to[k] = list->items[k];
}

#else

// A heap with the last on top. Each has its number among the operands, which settles ties.
typedef struct {
  osc_folded0 item;
  uint number;
} osc_numbered;
typedef struct {
  osc_numbered heap[OSC_KEPT];
} osc_list;

#define osc_last(list) (list)->heap[0].item

OSC_INLINE bool osc_is_later(OSC_PARAMETERS, osc_numbered a, osc_numbered b) {
  return a.number > b.number ? !osc_before(a.item, b.item) : osc_before(b.item, a.item);
}

OSC_INLINE void osc_fill(OSC_PARAMETERS, osc_list* list, osc_folded0 next, uint count) {
  const osc_numbered own = {next, count};
  uint place = count;
  OSC_SCALAR_LOOP for (; place > 0 && osc_is_later(OSC_ARGUMENTS, own, list->heap[(place - 1) / 2]);
                       place = (place - 1) / 2) {
    list->heap[place] = list->heap[(place - 1) / 2];
  }
  list->heap[place] = own;
}

// Replaces the top of a heap of `count`.
OSC_INLINE void osc_sink(OSC_PARAMETERS, osc_numbered* heap, osc_numbered own, uint count) {
  uint place = 0;
  OSC_SCALAR_LOOP for (uint below = 1; below < count; place = below, below = 2 * below + 1) {
    below += osc_is_later(OSC_ARGUMENTS, heap[min(below + 1, count - 1)], heap[below]) &
             (below + 1 < count);
    if (!osc_is_later(OSC_ARGUMENTS, heap[below], own)) break;
    heap[place] = heap[below];
  }
  heap[place] = own;
}

OSC_INLINE void osc_empty(OSC_PARAMETERS, osc_list* list, global osc_folded0* to) {
  OSC_SCALAR_LOOP for (uint count = OSC_KEPT; count-- > 0;) {
    to[count] = osc_last(list);
    osc_sink(OSC_ARGUMENTS, list->heap, list->heap[count], count);
  }
}

#endif

OSC_INLINE void osc_replace(OSC_PARAMETERS, osc_list* list, osc_folded0 next, uint number) {
#if OSC_IN_REGISTERS
  osc_fill(OSC_ARGUMENTS, list, next, OSC_KEPT);
#else
  osc_sink(OSC_ARGUMENTS, list->heap, (osc_numbered){next, number}, OSC_KEPT);
#endif
}
