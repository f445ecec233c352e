// One work-item adds its share to tables of its own. If it has OSC_COPIES of them, neighbouring
// elements use different ones, so that none waits for the store before it when they share a bin.

typedef struct {
  global uint* tables[OSC_COPIES];  // all the same if there is only one
  uint bins;
  osc_format format;
} osc_bins;

// Most bin functions round down, which takes PoCL 20 instructions and the processor one. PoCL names
// its functions by macros, and links in only those that a program does not define.
#if defined(floor) && defined(__SSE4_1__)
__attribute__((overloadable)) float floor(float v) { return __builtin_floorf(v); }
#ifdef cl_khr_fp64
__attribute__((overloadable)) double floor(double v) { return __builtin_floor(v); }
#endif
#endif

OSC_INLINE void osc_bin(OSC_PARAMETERS, const osc_inputs* items, uint count, osc_bins all) {
  OSC_SCALAR_LOOP for (ulong first = 0; first < count; first += OSC_COPIES) {
    OSC_UNROLL for (uint copy = 0; copy < OSC_COPIES; ++copy) {
      if (copy >= count) continue;
      const osc_inputs item = items[first + copy];
      const ulong bin = osc_bin_of(OSC_ARGUMENTS, OSC_INPUT(item, 0));
      if (bin >= all.bins) continue;
      osc_add_global(all.tables[copy] + bin * all.format.words, 1, all.format,
                     osc_term_of(item, all.format));
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_histogram(
    OSC_PARAMETERS, OSC_BUFFER(tables), ulong table_words, OSC_FORMAT_PARAMETERS, ulong bins,
    ulong share, ulong copies) {
  global uint* own = OSC_AT(uint, tables) + get_group_id(0) * copies * table_words;
  for (ulong w = 0; w < copies * table_words; ++w) own[w] = 0;
  osc_bins all = {.bins = bins, .format = OSC_FORMAT};
  OSC_UNROLL for (uint k = 0; k < OSC_COPIES; ++k) all.tables[k] = own + k % copies * table_words;
  OSC_FOR_SHARE(share, osc_bin, all)
  OSC_END_STREAMING();
}
