// A CPU computes a row in packs, which the compiler turns into vector instructions.

#define OSC_COLLECT(k) pack##k.item[dx] = OSC_OUTPUT(result, k);
#define OSC_COMPUTE_PACK(x)                                                      \
  OSC_EACH_OUTPUT(OSC_DECLARE_RESULTS)                                           \
  OSC_FOR_PACK(dx) {                                                             \
    const osc_result result =                                                    \
        osc_apply(OSC_ARGUMENTS, grid, tile, first_cell + x + dx, x + dx, y, z); \
    OSC_EACH_OUTPUT(OSC_COLLECT)                                                 \
  }
