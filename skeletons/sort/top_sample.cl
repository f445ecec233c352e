// Takes one key of every `step`, from a place that varies, so that no period in the input can hide
// its first elements.
OSC_KERNEL(OSC_GROUP) osc_sample(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong number = get_global_id(0);
  if (number >= samples) return;
  ulong mixed = (number + 1) * 0x9E3779B97F4A7C15ul;
  mixed = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9ul;
  const ulong i = number * step + mul_hi(mixed, step);
  OSC_AT(osc_element, keys)[number] = OSC_KEY_OF(osc_load(i));
  OSC_AT(ulong, positions)[number] = i;
}
