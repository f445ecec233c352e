// The function of a Sort without a comparator: keys sort as these unsigned numbers do. It works on
// bits, since a device may compare denormal floats as zeros.
BITS order(KEY key) {
  const BITS ones = ~(BITS)0;
  const BITS sign = ones - ones / 2;
#if FLOATING
  const BITS magnitude = AS_BITS(key) & ~sign;
  const bool is_negative = (AS_BITS(key) & sign) != 0;
  const BITS place = is_negative != DESCENDING ? sign - magnitude : sign + magnitude;
  return magnitude > AS_BITS((KEY)INFINITY) ? ones : place;
#else
  return (BITS)key ^ (SIGNED ? sign : 0) ^ (DESCENDING ? ones : 0);
#endif
}
