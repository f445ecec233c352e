// osc_group_scan leaves the running totals of the first `valid` work-items' values in `shared`,
// which has OSC_GROUP places. Every work-item must call it.

// A kernel may scan another type than its elements, with another associative function.
#ifndef osc_join
#define osc_join osc_function
typedef osc_element osc_scanned;
#endif

void osc_group_scan(OSC_PARAMETERS, osc_scanned value, uint valid, local osc_scanned* shared) {
  const uint item = get_local_id(0);
  if (item < valid) shared[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  // Each step extends the upper half of every block by the lower half's total, which it leaves
  // alone.
  for (uint width = 1; width < OSC_GROUP; width *= 2) {
    if ((item & width) != 0 && item < valid) {
      value = osc_join(shared[(item & -width) - 1], value);
      shared[item] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
