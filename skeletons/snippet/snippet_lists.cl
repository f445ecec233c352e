// The details are the offsets, and the detail is the size of one. A default is one list for all.

//: osc_offset_VIEW VIEW
long osc_offset_VIEW(VIEW lists, long index) {
  if (lists.osc_stands_in) return 0;
  if (lists.osc_detail == 4) return ((global const uint*)lists.osc_details)[index];
  return ((global const long*)lists.osc_details)[index];
}

//: list_size osc_offset_VIEW osc_check_index
OVERLOAD long list_size(VIEW lists, long index) {
  if (lists.osc_stands_in) return lists.columns;
  if (!osc_check_index(index, lists.size, 0)) return 0;
  return osc_offset_VIEW(lists, index + 1) - osc_offset_VIEW(lists, index);
}

//: osc_find_VIEW osc_offset_VIEW osc_check_index
// Whether a list has such a place, and where that is among the values. The host has not seen
// offsets that were computed on the devices.
bool osc_find_VIEW(VIEW lists, long index, long place, long* found) {
  if (!lists.osc_stands_in && !osc_check_index(index, lists.size, 0)) return false;
  const long first = osc_offset_VIEW(lists, index);
  const long end = lists.osc_stands_in ? lists.columns : osc_offset_VIEW(lists, index + 1);
  *found = first + place;
  return osc_check_index(place, max(end - first, 0L), 0) &
         osc_check_index(*found, lists.planes * lists.rows * lists.columns, 0);
}

//: get osc_read_VIEW osc_find_VIEW
OVERLOAD ELEMENT get(VIEW lists, long index, long place) {
  long found;
  if (!osc_find_VIEW(lists, index, place, &found)) return 0;
  return osc_read_VIEW(lists, found);
}

//: set osc_write_VIEW osc_find_VIEW osc_check_passed
OVERLOAD void set(VIEW lists, long index, long place, ELEMENT value) {
  long found;
  if (!lists.osc_stands_in && osc_find_VIEW(lists, index, place, &found) && osc_check_passed())
    osc_write_VIEW(lists, found, value);
}
