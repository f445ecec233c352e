// What the kernels for rows and columns share. The part is a matrix of `height` x `width`. Each of
// its lines is cut into `pieces` of `piece` elements, and `totals` is the matrix of their totals.

#define OSC_LINE_PARAMETERS                                                                       \
  OSC_PARAMETERS, OSC_BUFFER(totals), ulong is_last_pass, ulong height, ulong width, ulong piece, \
      ulong pieces, ulong line_count

#if OSC_HAS_START
#define OSC_FINISHED(total) (is_last_pass ? osc_function(osc_start, total) : (total))
#else
#define OSC_FINISHED(total) (total)
#endif
