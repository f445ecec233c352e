// The Zip and the Reduce as one step. Each source has its own name for a struct, so totals are kept
// as the Zip's type and change sides through a union.

typedef union {
  osc_result zipped;
  osc_second_result reduced;
} osc_total;

// The elements of a line that osc_first_total uses up.
#define OSC_FIRST_DEPTH (1 - OSC_HAS_START)

#if OSC_HAS_START
#define osc_first_total(a, b) (osc_total){.reduced = osc_start}.zipped
#else
#define osc_first_total(a, b) osc_function(a, b)
#endif

#define osc_fold(total, a, b) osc_fold_one(OSC_ARGUMENTS, total, osc_function(a, b))

OSC_INLINE osc_result osc_fold_one(OSC_PARAMETERS, osc_result so_far, osc_result next) {
  osc_total total = {so_far};
  total.reduced = osc_second(total.reduced, (osc_total){next}.reduced);
  return total.zipped;
}

#define OSC_FOR(i, count) OSC_UNROLL for (uint i = 0; i < (count); ++i)
