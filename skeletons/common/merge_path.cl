// Cuts the merge of two sorted runs at any place, without merging them (the merge path of Odeh,
// Green and others). Tiles of equal size then have equal work. It needs `osc_before(a, b)`.

// The left run is `lefts` from `begin` up to `middle`, and the right one has `end - middle`
// elements from `rights` on. This says where the left run stands once the merge has reached
// `place`, which counts from `begin`. The answer is possible whatever the comparator says, but only
// a consistent one makes the answers for two places agree.
#define OSC_MERGE_PATH(name, space, index)                                                     \
  OSC_INLINE index name(OSC_PARAMETERS, space const osc_element* lefts,                        \
                        space const osc_element* rights, index begin, index middle, index end, \
                        index place) {                                                         \
    index low = max(place, begin + end - middle) - (end - middle);                             \
    index high = min(place, middle);                                                           \
    while (low < high) {                                                                       \
      const index probe = (low + high) / 2;                                                    \
      const bool is_past = osc_before(rights[place - 1 - probe], lefts[probe]);                \
      high = is_past ? probe : high;                                                           \
      low = is_past ? low : probe + 1;                                                         \
    }                                                                                          \
    return low;                                                                                \
  }

OSC_MERGE_PATH(osc_global_path, global, ulong)
OSC_MERGE_PATH(osc_local_path, local, uint)

// Moves such a cut, with `*left` and `*right` elements before it, so that the nth of some equal
// elements on one side stays with the nth on the other (Baxter's balanced path). It may then take
// one element more.
#define OSC_BALANCE(name, space, index)                                                            \
  /* How many in a row equal the key, from `next` on in the direction `step`. Mostly they are few. \
   */                                                                                              \
  OSC_INLINE index name##_equals(OSC_PARAMETERS, space const osc_element* next, int step,          \
                                 index most, osc_element key) {                                    \
    index low = 0, high = most;                                                                    \
    for (index leap = 1; low < high;) {                                                            \
      const index probe = min(low + leap - 1, (low + high) / 2);                                   \
      const osc_element other = step > 0 ? next[probe] : *(next - probe);                          \
      const bool differs = step > 0 ? osc_before(key, other) : osc_before(other, key);             \
      high = differs ? probe : high;                                                               \
      low = differs ? low : probe + 1;                                                             \
      leap = min(2 * leap, most);                                                                  \
    }                                                                                              \
    return low;                                                                                    \
  }                                                                                                \
                                                                                                   \
  OSC_INLINE void name(OSC_PARAMETERS, space const osc_element* lefts,                             \
                       space const osc_element* rights, index right_count, index* left,            \
                       index* right) {                                                             \
    if (*right == right_count) return;                                                             \
    const osc_element key = rights[*right];                                                        \
    const index left_run = name##_equals(OSC_ARGUMENTS, lefts + *left - 1, -1, *left, key);        \
    if (left_run == 0) return;                                                                     \
    const index right_run = name##_equals(OSC_ARGUMENTS, rights + *right - 1, -1, *right, key);    \
    const index lacking = left_run - min(left_run, right_run);                                     \
    const index partners = name##_equals(OSC_ARGUMENTS, rights + *right, 1,                        \
                                         min((lacking + 1) / 2, right_count - *right), key);       \
    *left -= min(partners, lacking / 2);                                                           \
    *right += partners;                                                                            \
  }

OSC_BALANCE(osc_global_balance, global, ulong)
OSC_BALANCE(osc_local_balance, local, uint)
