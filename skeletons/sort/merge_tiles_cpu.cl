// One work-item sorts a tile of the input into `to`: short runs by insertion, and then merges
// between `to` and `other`. Either may be the input.

#define OSC_RUN 8

OSC_KERNEL(1) osc_sort_tiles(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const ulong begin = get_group_id(0) * tile;
  const ulong end = min(begin + tile, osc_count);
  bool in_other = false;
  for (ulong run = OSC_RUN; run < end - begin; run *= 2) in_other = !in_other;
  osc_records runs = in_other ? OSC_RECORDS_AT(other) : OSC_RECORDS_AT(to);
  osc_records merged = in_other ? OSC_RECORDS_AT(to) : OSC_RECORDS_AT(other);

  for (ulong i = begin; i < end; ++i) {
    const osc_inputs record = osc_load(i);
    const ulong first = i - (i - begin) % OSC_RUN;
    ulong place = i;
    for (; place > first && osc_before(OSC_KEY_OF(record), runs.keys[place - 1]); --place) {
      osc_move(runs, place, runs, place - 1);
    }
    osc_put(runs, place, record);
  }

  for (ulong run = OSC_RUN; run < end - begin; run *= 2) {
    for (ulong first = begin; first < end; first += 2 * run) {
      const ulong middle = min(first + run, end);
      const osc_sources pair = {first, middle, middle, min(middle + run, end)};
      osc_merge_serially(OSC_ARGUMENTS, runs, pair, merged, first);
    }
    const osc_records free = runs;
    runs = merged;
    merged = free;
  }
}
