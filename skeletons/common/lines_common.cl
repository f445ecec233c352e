// What the kernels for rows and columns share. The part is a matrix of `height` x `width`. Each of
// its lines is cut into `pieces` of `piece` elements, and the store hook takes the matrix of their
// totals.

#if OSC_HAS_START
#define OSC_FINISHED(total) (is_last_pass ? osc_function(osc_start, total) : (total))
#else
#define OSC_FINISHED(total) (total)
#endif
