// Runs a statement for each element of the group's share, as `item`. `k` tells apart the elements
// that a work-item has at one time. On a CPU, a group is one work-item.

#define OSC_TILE (OSC_GROUP * OSC_LOADS * OSC_PACK)

#define OSC_FOR_SHARE(share, statement)                                                \
  {                                                                                    \
    ulong begin = get_group_id(0) * share;                                             \
    const ulong end = min(begin + share, osc_count);                                   \
    for (; OSC_PACKS_ALLOWED && begin + OSC_TILE <= end; begin += OSC_TILE) {          \
      osc_inputs items[OSC_LOADS * OSC_PACK];                                          \
      OSC_UNROLL for (uint load = 0; load < OSC_LOADS; ++load) {                       \
        osc_load_pack(begin + (load * OSC_GROUP + get_local_id(0)) * OSC_PACK,         \
                      items + load * OSC_PACK);                                        \
      }                                                                                \
      OSC_UNROLL for (uint k = 0; k < OSC_LOADS * OSC_PACK; ++k) {                     \
        const osc_inputs item = items[k];                                              \
        statement;                                                                     \
      }                                                                                \
    }                                                                                  \
    OSC_SCALAR_LOOP for (ulong i = begin + get_local_id(0); i < end; i += OSC_GROUP) { \
      const osc_inputs item = osc_load(i);                                             \
      const uint k = 0;                                                                \
      statement;                                                                       \
    }                                                                                  \
  }
