// Arrays and attributes. An attribute's default is one value for all elements.

//: get osc_read_VIEW
OVERLOAD ELEMENT get(VIEW view, long index) {
  return osc_read_VIEW(view, IS_ATTRIBUTE && view.osc_stands_in ? 0 : index);
}

//: set osc_write_VIEW
OVERLOAD void set(VIEW view, long index, ELEMENT value) { osc_write_VIEW(view, index, value); }
