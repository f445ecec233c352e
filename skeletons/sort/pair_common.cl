// Merges two sorted inputs, tile by tile. `splits` says where both stand at the start of each tile
// and at the end of the last.
//
// With OSC_SETS, the nth of some equal elements on one side is the partner of the nth on the other,
// and OSC_KEPT says which elements stay; see `Merging`. With OSC_PASSES_COUNTS, a tile finds by
// look-back how many the tiles before it keep. Otherwise a first launch, without `to`, leaves how
// many each keeps in `scratch`, and the second finds their running sums there.
//
// `fault` is set if an input is not sorted, or if the comparator contradicts itself.

// What a group takes.
typedef struct {
  ulong left, right;
  uint lefts, count;
  // The splits disagree, and it takes nothing.
  bool is_broken;
} osc_cut;

OSC_INLINE osc_cut osc_cut_of(global const ulong2* splits, ulong number, ulong tile) {
  const ulong2 first = splits[number], counts = splits[number + 1] - first;
  const bool fits = max(max(counts.x, counts.y), counts.x + counts.y) <= tile + OSC_SETS;
  return (osc_cut){first.x, first.y, fits ? counts.x : 0, fits ? counts.x + counts.y : 0, !fits};
}

// Of two elements that stand next, one comes first or neither does. The latter are partners.
#define OSC_IS_KEPT(left_first, right_first) \
  (OSC_KEPT >> (left_first ? 0 : right_first ? 2 : 1) & 1)
