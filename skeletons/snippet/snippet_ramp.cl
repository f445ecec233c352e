// The details are the control points' positions, and the detail is their number: 0 for samples.

//: sample osc_read_VIEW osc_blend_VIEW
OVERLOAD ELEMENT sample(VIEW ramp, REAL place) {
  const REAL t = fmin(fmax(place, (REAL)0), (REAL)1);
  const long last = ramp.size - 1;
  long before = 0;
  REAL share = 0;
  if (ramp.osc_detail == 0) {
    before = min((long)(t * last), last);
    share = t * last - before;
  } else {
    global const REAL* positions = ramp.osc_details;
    for (long latest = last; before < latest;) {
      const long middle = (before + latest + 1) / 2;
      if (positions[middle] <= t) {
        before = middle;
      } else {
        latest = middle - 1;
      }
    }
    if (before < last && t > positions[before]) {
      share = (t - positions[before]) / (positions[before + 1] - positions[before]);
    }
  }
  return osc_blend_VIEW(osc_read_VIEW(ramp, before), osc_read_VIEW(ramp, min(before + 1, last)),
                        share);
}
