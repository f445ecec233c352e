// One work-item merges two runs into `to`, from `place` on. It works from both ends, which gives
// the processor two chains of comparisons to overlap, and without branches, which it could not
// predict. Every record is moved once, whatever the comparator says.
OSC_INLINE void osc_merge_serially(OSC_PARAMETERS, osc_records from, osc_sources runs,
                                   osc_records to, ulong place) {
  ulong left = runs.left, left_end = runs.left_end;
  ulong right = runs.right, right_end = runs.right_end;
  ulong place_end = place + (left_end - left) + (right_end - right);
  if (left < left_end && right < right_end &&
      osc_before(from.keys[right], from.keys[left_end - 1])) {
    // A step takes at most two records of a run, so these many need no test for its end.
    for (ulong steps; (steps = min(left_end - left, right_end - right) / 2) > 0;) {
      OSC_SCALAR_LOOP for (; steps > 0; --steps) {
        const bool first_is_right = osc_before(from.keys[right], from.keys[left]);
        const bool last_is_left = osc_before(from.keys[right_end - 1], from.keys[left_end - 1]);
        osc_move(to, place++, from, first_is_right ? right : left);
        osc_move(to, --place_end, from, (last_is_left ? left_end : right_end) - 1);
        right += first_is_right;
        left += !first_is_right;
        left_end -= last_is_left;
        right_end -= !last_is_left;
      }
    }
    while (left < left_end && right < right_end) {
      const bool first_is_right = osc_before(from.keys[right], from.keys[left]);
      osc_move(to, place++, from, first_is_right ? right : left);
      right += first_is_right;
      left += !first_is_right;
    }
  }
  OSC_SCALAR_LOOP while (left < left_end) osc_move(to, place++, from, left++);
  OSC_SCALAR_LOOP while (right < right_end) osc_move(to, place++, from, right++);
}
