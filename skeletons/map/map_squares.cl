// Like map_items.cl in two dimensions, the first of which counts the part's rows.
kernel void osc_map(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong row = skipped_rows + (ulong)get_group_id(0) * OSC_SIDE + get_local_id(0);
  const ulong column = skipped_columns + (ulong)get_group_id(1) * OSC_SIDE + get_local_id(1);
  osc_load(row * osc_columns + column);
}
