// One work-item adds its share to tables of its own. If it has OSC_COPIES of them, neighbouring
// elements use different ones, so that none waits for the store before it when they share a bin.

typedef struct {
  global uint* tables[OSC_COPIES];  // all the same if there is only one
  uint bins;
  osc_format format;
} osc_bins;

// Finding the bins is vector code.
#define OSC_BIN_ITEMS(k)                                            \
  {                                                                 \
    uint found[OSC_BLOCK];                                          \
    OSC_ONE_VECTOR(OSC_PACK) for (ulong at = 0; at < count; ++at) { \
      const ulong bin = osc_bin_of##k(OSC_ARGUMENTS, items + at);   \
      found[at] = bin < all[k].bins ? bin : all[k].bins;            \
    }                                                               \
    osc_add_items(items, found, count, all + k);                    \
  }

OSC_INLINE void osc_add_items(const osc_inputs* items, const uint* found, uint count,
                              const osc_bins* to) {
  OSC_SCALAR_LOOP for (ulong first = 0; first < count; first += OSC_COPIES) {
    OSC_UNROLL for (uint copy = 0; copy < OSC_COPIES; ++copy) {
      if (copy >= count) continue;
      const ulong bin = found[first + copy];
      if (bin >= to->bins) continue;
      osc_add_global(to->tables[copy] + bin * to->format.words, 1, to->format,
                     osc_term_of(items[first + copy], to->format));
    }
  }
}

OSC_INLINE void osc_bin(OSC_PARAMETERS, const osc_inputs* items, uint count,
                        const osc_bins* all){OSC_EACH_FUNCTION(OSC_BIN_ITEMS)}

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
