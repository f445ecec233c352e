// The details are the offsets, and the detail is the size of one. A default is one list for all.

//: osc_offset_VIEW VIEW
long osc_offset_VIEW(VIEW lists, long index) {
  if (lists.osc_stands_in) return 0;
  if (lists.osc_detail == 4) return ((global const uint*)lists.osc_details)[index];
  return ((global const long*)lists.osc_details)[index];
}

//: list_size osc_offset_VIEW
OVERLOAD long list_size(VIEW lists, long index) {
  if (lists.osc_stands_in) return lists.columns;
  return osc_offset_VIEW(lists, index + 1) - osc_offset_VIEW(lists, index);
}

//: get osc_read_VIEW osc_offset_VIEW
OVERLOAD ELEMENT get(VIEW lists, long index, long place) {
  return osc_read_VIEW(lists, osc_offset_VIEW(lists, index) + place);
}

//: set osc_write_VIEW osc_offset_VIEW
OVERLOAD void set(VIEW lists, long index, long place, ELEMENT value) {
  osc_write_VIEW(lists, osc_offset_VIEW(lists, index) + place, value);
}
