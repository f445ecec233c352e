// One work-item sorts `count` records of the input into `to`: short runs by insertion, and then
// merges between `to` and `other`. Either may hold those records of the input.

#define OSC_RUN 8

OSC_INLINE void osc_sort_serially(OSC_PARAMETERS, ulong begin, ulong count, osc_records to,
                                  osc_records other) {
  bool in_other = false;
  for (ulong run = OSC_RUN; run < count; run *= 2) in_other = !in_other;
  osc_records runs = in_other ? other : to;
  osc_records merged = in_other ? to : other;

  for (ulong i = 0; i < count; ++i) {
    const osc_inputs record = osc_load(begin + i);
    ulong place = i;
    for (; place > i - i % OSC_RUN && osc_before(OSC_KEY_OF(record), runs.keys[place - 1]);
         --place) {
      osc_move(runs, place, runs, place - 1);
    }
    osc_put(runs, place, record);
  }

  for (ulong run = OSC_RUN; run < count; run *= 2) {
    for (ulong first = 0; first < count; first += 2 * run) {
      const ulong middle = min(first + run, count);
      const osc_sources pair = {first, middle, middle, min(middle + run, count)};
      osc_merge_serially(OSC_ARGUMENTS, runs, pair, merged, first);
    }
    const osc_records free = runs;
    runs = merged;
    merged = free;
  }
}
