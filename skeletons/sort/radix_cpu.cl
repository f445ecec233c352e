// One work-item moves a share's records to their places by one digit. `table` has a row of counts
// for each share.
//
// Each digit's records gather in a pack, which is written whole. Written one by one, they would
// have to be read into the caches first, where evenly spaced places evict each other.

#undef osc_stream
#define osc_stream stream

OSC_KERNEL(1)
osc_sort_by_digit(OSC_KERNEL_PARAMETERS) {
  OSC_BEGIN;
  const osc_records from = OSC_RECORDS_AT(from);
  const osc_records to = OSC_RECORDS_AT(to);
  // Places count from this far before the part, so that packs begin at aligned addresses.
  const ulong skew = (size_t)to.keys / sizeof(osc_element) % OSC_PACK;
  ulong starts[OSC_DIGITS];
  ulong places[OSC_DIGITS];
  ulong total = skew;
  for (uint d = 0; d < OSC_DIGITS; ++d) {
    for (uint row = 0; row < get_num_groups(0); ++row) {
      if (row == get_group_id(0)) starts[d] = places[d] = total;
      total += OSC_AT(ulong, table)[row * OSC_DIGITS + d];
    }
  }

  OSC_DECLARE_PACK(keys[OSC_DIGITS], osc_element, osc_word)
#if OSC_SMALL_VALUES
  OSC_DECLARE_PACK(values[OSC_DIGITS], osc_value, osc_input1_word)
#define OSC_WRITE_VALUE(d, place) to.values[place - skew] = values[d].item[place % OSC_PACK]
#else
#define OSC_WRITE_VALUE(d, place)
#endif
#define OSC_WRITE_RECORDS(d, begin)                                           \
  OSC_SCALAR_LOOP for (ulong p = max(begin, starts[d]); p < places[d]; ++p) { \
    to.keys[p - skew] = keys[d].item[p % OSC_PACK];                           \
    OSC_WRITE_VALUE(d, p);                                                    \
  }

  const ulong end = min((get_group_id(0) + 1) * share, osc_count);
  for (ulong i = get_group_id(0) * share; i < end;) {
    uint d;
    ulong place;
    // A loop of its own keeps its variables in registers.
    do {
      const osc_element key = from.keys[i];
      d = osc_digit(key, shift);
      place = places[d]++;
      keys[d].item[place % OSC_PACK] = key;
#if OSC_SMALL_VALUES
      values[d].item[place % OSC_PACK] = from.values[i];
#elif OSC_VALUES
      to.values[place - skew] = from.values[i];
#endif
    } while (++i < end && (place + 1) % OSC_PACK != 0);
    if ((place + 1) % OSC_PACK != 0) break;
    const ulong begin = place + 1 - OSC_PACK;
    if (begin < starts[d]) {
      OSC_WRITE_RECORDS(d, begin)
      continue;
    }
    OSC_WRITE_PACK(keys[d], osc_element, osc_word, to.keys + (begin - skew))
#if OSC_SMALL_VALUES
    OSC_WRITE_PACK(values[d], osc_value, osc_input1_word, to.values + (begin - skew))
#endif
  }
  for (uint d = 0; d < OSC_DIGITS; ++d) OSC_WRITE_RECORDS(d, places[d] / OSC_PACK * OSC_PACK)
  OSC_END_STREAMING();
}
