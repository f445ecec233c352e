// Calls `visit(OSC_ARGUMENTS, items, count, state)` for all elements of the group's share, with a
// constant count: OSC_BLOCK, or 1. On a CPU, a group is one work-item.

#define OSC_BLOCK (OSC_LOADS * OSC_PACK)

#if OSC_GPU
#define OSC_FOR_ITEMS(k) OSC_UNROLL for (uint k = 0; k < OSC_BLOCK; ++k) if (k < count)
#else
#define OSC_FOR_ITEMS(k) for (ulong k = 0; k < count; ++k)
#endif

#define OSC_PACK_OF_ITEMS(pack) items + pack* OSC_PACK

// The last loop copies its element, since Oclgrind rejects what Clang makes of a pointer to it.
#define OSC_FOR_SHARE(share, visit, state)                                                   \
  {                                                                                          \
    ulong begin = get_group_id(0) * share;                                                   \
    const ulong end = min(begin + share, osc_count);                                         \
    for (; OSC_PACKS_ALLOWED && begin + OSC_GROUP * OSC_BLOCK <= end;                        \
         begin += OSC_GROUP * OSC_BLOCK) {                                                   \
      osc_inputs items[OSC_BLOCK];                                                           \
      OSC_READ_TILE(OSC_PACK_OF_ITEMS, OSC_LOADS, begin + get_local_id(0) * OSC_ITEM_STRIDE, \
                    OSC_LOAD_STRIDE, end, true)                                              \
      visit(OSC_ARGUMENTS, items, OSC_BLOCK, state);                                         \
      OSC_END_ROUND();                                                                       \
    }                                                                                        \
    OSC_SCALAR_LOOP for (; begin < end; begin += OSC_GROUP) {                                \
      if (begin + get_local_id(0) < end) {                                                   \
        const osc_inputs item = osc_load(begin + get_local_id(0));                           \
        const osc_inputs items[1] = {item};                                                  \
        visit(OSC_ARGUMENTS, items, 1, state);                                               \
      }                                                                                      \
      OSC_END_ROUND();                                                                       \
    }                                                                                        \
  }
