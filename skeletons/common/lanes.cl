// How a CPU folds a pack, with the function `f`.

// In order. Trees of four leave the processor many steps that do not wait for each other. Of a
// deeper tree the compiler makes vector instructions that cost more in shuffles than they save.
#if OSC_PACK >= 4
#define OSC_FOLD_FOUR(f, items) f(f((items)[0], (items)[1]), f((items)[2], (items)[3]))
#elif OSC_PACK == 2
#define OSC_FOLD_FOUR(f, items) f((items)[0], (items)[1])
#else
#define OSC_FOLD_FOUR(f, items) (items)[0]
#endif
#define OSC_FOLD_IN_FOURS(run, type, f, items, count) \
  type run;                                           \
  OSC_UNROLL for (uint at = 0; at < count; at += 4) { \
    const type four = OSC_FOLD_FOUR(f, (items) + at); \
    run = at == 0 ? four : f(run, four);              \
  }

// In any order: one running total for each place in a pack, which makes them vector instructions.
// This ends them. `lane` is the one at `at`; any other variable index would keep them out of the
// registers.
#define OSC_FOLD_LANES(run, type, f, lane)                                              \
  type halves[OSC_PACK];                                                                \
  OSC_FOR_PACK(at) halves[at] = lane;                                                   \
  OSC_UNROLL for (uint width = OSC_PACK / 2; width > 0; width /= 2) {                   \
    for (uint at = 0; at < width; ++at) halves[at] = f(halves[at], halves[at + width]); \
  }                                                                                     \
  const type run = halves[0];

// Folding each block of this many packs on its own keeps the rounding error of a float sum small;
// one long sum would stall at 2^24.
#define OSC_BLOCK_PACKS 256
