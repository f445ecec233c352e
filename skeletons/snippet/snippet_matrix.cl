// A 4 x 4 matrix lies row by row in a vector of 16.

//: osc_product
REAL3 osc_product(REAL16 m, REAL4 v) {
  return (REAL3)(dot(m.s0123, v), dot(m.s4567, v), dot(m.s89ab, v));
}

//: transform_point osc_product
REAL3 transform_point(REAL16 m, REAL3 point) {
  const REAL4 p = (REAL4)(point, 1);
  return osc_product(m, p) / dot(m.scdef, p);
}

//: transform_vector osc_product
REAL3 transform_vector(REAL16 m, REAL3 vector) { return osc_product(m, (REAL4)(vector, 0)); }
