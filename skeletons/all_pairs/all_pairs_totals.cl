// Folds each stretch into one total.

// Extends the totals by `count` pairs each, from the line `next` on, or else begins them with
// those. `count` is a constant at each call.
OSC_INLINE void osc_take_lines(OSC_PARAMETERS, const osc_job* job, ulong next, uint count,
                               bool is_first, osc_folded0* totals) {
  osc_result pairs[OSC_STREAMED * OSC_OWNED];
  osc_make_pairs(OSC_ARGUMENTS, job, next, count, pairs);
  OSC_FOR_OWNED(r) {
    osc_folded0 run[1] = {};
    OSC_UNROLL for (uint j = 0; j < OSC_STREAMED; ++j) {
      if (j >= count) continue;
      const osc_folded0 operand =
          osc_operand(OSC_ARGUMENTS, job, r, next + j, pairs[j * OSC_OWNED + r]);
      *run = j == 0 ? operand : osc_fold0(*run, operand);
    }
    totals[r] = is_first ? *run : osc_fold0(totals[r], *run);
  }
}

// Folding each block of this many lines on its own keeps the rounding error of a float sum small.
#define OSC_BLOCK 1024

OSC_INLINE void osc_take_stretch(OSC_PARAMETERS, const osc_job* job, ulong begin, ulong end,
                                 ulong split, ulong splits) {
  const ulong own_count = job->last + 1;
  osc_folded0 totals[OSC_OWNED] = {};
  OSC_SCALAR_LOOP for (ulong first = begin; first < end; first += OSC_BLOCK) {
    const uint count = min(end - first, (ulong)OSC_BLOCK);
    osc_folded0 block[OSC_OWNED] = {};
    uint done = 0;
    OSC_SCALAR_LOOP for (; done + OSC_STREAMED <= count; done += OSC_STREAMED) {
      osc_take_lines(OSC_ARGUMENTS, job, first + done, OSC_STREAMED, done == 0, block);
    }
    OSC_SCALAR_LOOP for (; OSC_STREAMED > 1 && done < count; ++done) {
      osc_take_lines(OSC_ARGUMENTS, job, first + done, 1, done == 0, block);
    }
    OSC_FOR_OWNED(r) totals[r] = first == begin ? block[r] : osc_fold0(totals[r], block[r]);
  }
  OSC_FOR_OWNED(r) {
    const ulong own = job->first + r;
    const ulong place = OSC_ALONG_ROWS ? own * splits + split : split * own_count + own;
    if (own < own_count) OSC_AT(osc_folded0, osc_partials0)[place] = totals[r];
  }
}
