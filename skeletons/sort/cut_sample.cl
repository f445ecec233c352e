// Copies the last key of each `stride`. The part is the samples'.
OSC_KERNEL(OSC_GROUP)
osc_sample(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong i = get_global_id(0);
  if (i >= osc_count) return;
  OSC_AT(osc_element, samples)[i] = OSC_AT(osc_element, keys)[(i + 1) * stride - 1];
}
