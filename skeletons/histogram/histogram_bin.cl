// The function's first parameter is the rewriter's flag for a float that its integer cannot hold.
#define OSC_AFTER_FLAG(flag, element) flag, element

OSC_INLINE ulong osc_bin_of(OSC_PARAMETERS, osc_input0 element) {
  int misfit = 0;
  const ulong bin = osc_function(OSC_AFTER_FLAG(&misfit, element));
  return misfit ? ULONG_MAX : bin;
}
