// A kernel fills the tables of OSC_FUNCTIONS histograms, each from an input of its own. Only one
// alone can have weights.

// The function's first parameter is the rewriter's flag for a float that its integer cannot hold.
#define OSC_AFTER_FLAG(flag, element) flag, element

#define OSC_DEFINE_BIN_OF(k)                                                         \
  OSC_INLINE ulong osc_bin_of##k(OSC_PARAMETERS, const osc_inputs* item) {           \
    int misfit = 0;                                                                  \
    const ulong bin = osc_function##k(OSC_AFTER_FLAG(&misfit, OSC_INPUT(*item, k))); \
    return misfit ? ULONG_MAX : bin;                                                 \
  }
OSC_EACH_FUNCTION(OSC_DEFINE_BIN_OF)
