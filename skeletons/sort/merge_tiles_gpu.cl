// A group sorts a tile of the input into `to`. The values wait in `other`. Either may be the input.
OSC_KERNEL(OSC_GROUP)
osc_sort_tiles(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  local osc_tile shared;
  const uint item = get_local_id(0);
  const ulong first = get_group_id(0) * tile;
  const uint count = min(tile, osc_count - first);
  global osc_value* values = OSC_RECORDS_AT(other).values;

  for (uint i = item; i < count; i += OSC_GROUP) {
    const osc_inputs record = osc_load(first + i);
    shared.keys[i] = OSC_KEY_OF(record);
    if (OSC_VALUES) values[first + i] = OSC_VALUE_OF(record);
  }
  if (item == 0) shared.inconsistent = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  // Swapping only neighbours keeps equal keys in order.
  const uint own = item * OSC_ITEMS;
  osc_element keys[OSC_ITEMS];
  uint origins[OSC_ITEMS];
  OSC_FOR_ITEMS(k) {
    keys[k] = shared.keys[own + k];
    origins[k] = own + k;
  }
  OSC_SCALAR_LOOP for (uint round = 0; round < OSC_ITEMS; round += 2) {
    OSC_IN_REGISTERS for (uint step = 0; step + 1 < OSC_ITEMS; ++step) {
      const uint k = step < OSC_ITEMS / 2 ? 2 * step : 2 * (step - OSC_ITEMS / 2) + 1;
      const osc_element key = keys[k];
      const uint origin = origins[k];
      const bool swaps = own + k + 1 < count && osc_before(keys[k + 1], key);
      keys[k] = swaps ? keys[k + 1] : key;
      keys[k + 1] = swaps ? key : keys[k + 1];
      origins[k] = swaps ? origins[k + 1] : origin;
      origins[k + 1] = swaps ? origin : origins[k + 1];
    }
  }
  OSC_FOR_ITEMS(k) {
    shared.keys[own + k] = keys[k];
    if (OSC_VALUES) shared.origins[own + k] = origins[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  OSC_SCALAR_LOOP for (uint items = 1; items < OSC_GROUP; items *= 2) {
    const uint run = items * OSC_ITEMS;
    const uint begin = (item & ~(2 * items - 1)) * OSC_ITEMS;
    osc_merge_in_group(OSC_ARGUMENTS, &shared, min(begin, count), min(begin + run, count),
                       min(begin + 2 * run, count));
  }
  const osc_sources all = {first, first + count, first + count, first + count};
  osc_store_tile(&shared, count, values, all, OSC_RECORDS_AT(to), first);
}
