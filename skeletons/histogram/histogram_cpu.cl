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

#define OSC_BIN_ITEM(k)                                                                  \
  const ulong bin##k = osc_bin_of##k(OSC_ARGUMENTS, &item);                              \
  if (bin##k < all[k].bins) {                                                            \
    osc_add_global(all[k].tables[copy] + bin##k * all[k].format.words, 1, all[k].format, \
                   osc_term_of(item, all[k].format));                                    \
  }

OSC_INLINE void osc_bin(OSC_PARAMETERS, const osc_inputs* items, uint count, const osc_bins* all) {
  OSC_SCALAR_LOOP for (ulong first = 0; first < count; first += OSC_COPIES) {
    OSC_UNROLL for (uint copy = 0; copy < OSC_COPIES; ++copy) {
      if (copy >= count) continue;
      const osc_inputs item = items[first + copy];
      OSC_EACH_FUNCTION(OSC_BIN_ITEM)
    }
  }
}

OSC_INLINE osc_bins osc_begin_tables(global uint* tables, ulong table_words, ulong bins,
                                     ulong copies, osc_format format) {
  global uint* own = tables + get_group_id(0) * copies * table_words;
  for (ulong w = 0; w < copies * table_words; ++w) own[w] = 0;
  osc_bins all = {.bins = bins, .format = format};
  OSC_UNROLL for (uint k = 0; k < OSC_COPIES; ++k) all.tables[k] = own + k % copies * table_words;
  return all;
}

// `ratio` is the number of copies.
#define OSC_BEGIN_TABLES(k) \
  all[k] = osc_begin_tables(OSC_AT(uint, tables##k), table_words##k, bins##k, ratio, format);

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_histogram(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_format format = OSC_FORMAT;
  osc_bins all[OSC_FUNCTIONS];
  OSC_EACH_FUNCTION(OSC_BEGIN_TABLES)
  OSC_FOR_SHARE(share, osc_bin, all)
  OSC_END_STREAMING();
  OSC_END_FOLDS(get_group_id(0));
}
