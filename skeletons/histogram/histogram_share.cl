// Calls `visit(OSC_ARGUMENTS, items, count, state)` for all elements of the group's share, with a
// constant count: OSC_BLOCK, or 1. On a CPU, a group is one work-item.

#define OSC_BLOCK (OSC_LOADS * OSC_PACK)

#if OSC_GPU
#define OSC_FOR_ITEMS(k) OSC_UNROLL for (uint k = 0; k < OSC_BLOCK; ++k) if (k < count)
#else
#define OSC_FOR_ITEMS(k) for (ulong k = 0; k < count; ++k)
#endif

// The last loop copies its element, since Oclgrind rejects what Clang makes of a pointer to it.
#define OSC_FOR_SHARE(share, visit, state)                                             \
  {                                                                                    \
    ulong begin = get_group_id(0) * share;                                             \
    const ulong end = min(begin + share, osc_count);                                   \
    for (; OSC_PACKS_ALLOWED && begin + OSC_GROUP * OSC_BLOCK <= end;                  \
         begin += OSC_GROUP * OSC_BLOCK) {                                             \
      osc_inputs items[OSC_BLOCK];                                                     \
      OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {                       \
        osc_load_pack(begin + (load * OSC_GROUP + get_local_id(0)) * OSC_PACK,         \
                      items + load * OSC_PACK);                                        \
      }                                                                                \
      visit(OSC_ARGUMENTS, items, OSC_BLOCK, state);                                   \
    }                                                                                  \
    OSC_SCALAR_LOOP for (ulong i = begin + get_local_id(0); i < end; i += OSC_GROUP) { \
      const osc_inputs item = osc_load(i);                                             \
      const osc_inputs items[1] = {item};                                              \
      visit(OSC_ARGUMENTS, items, 1, state);                                           \
    }                                                                                  \
  }
