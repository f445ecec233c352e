// One work-item walks a chunk, in packs that the compiler turns into vector instructions.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void osc_map(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  ulong i = get_group_id(0) * chunk;
  const ulong end = min(i + chunk, osc_count);
#if OSC_PACK > 1
  for (; i + OSC_PACK <= end; i += OSC_PACK) {
    OSC_PREFETCH_INPUTS(i, OSC_AHEAD_FAR)
    osc_load_many(OSC_ARGUMENTS, i);
  }
  OSC_END_STREAMING();
#endif
  OSC_SCALAR_LOOP for (; i < end; ++i) osc_load(i);
}
