// One work-item an element, with no test around the function, which may hold barriers. A last,
// smaller group is a second launch that skips the elements before it.
kernel void osc_map(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  osc_load(skipped + (ulong)get_group_id(0) * OSC_GROUP + get_local_id(0));
}
