// Arrays and attributes. An attribute's default is one value for all elements.

//: get osc_read_VIEW osc_check_index
OVERLOAD ELEMENT get(VIEW view, long index) {
  if (IS_ATTRIBUTE && view.osc_stands_in) return osc_read_VIEW(view, 0);
  if (!osc_check_index(index, view.size, 0)) return 0;
  return osc_read_VIEW(view, index);
}

//: set osc_write_VIEW osc_check_index osc_check_passed
OVERLOAD void set(VIEW view, long index, ELEMENT value) {
  if (!view.osc_stands_in && osc_check_index(index, view.size, 0) && osc_check_passed())
    osc_write_VIEW(view, index, value);
}
