// Keeps the first OSC_KEPT pairs of each stretch. After the first few, nearly all lose against the
// last of those, and cost one comparison.

#if OSC_IN_REGISTERS
#define OSC_FOR_LISTS(r) OSC_FOR(r, OSC_OWNED)
#else
#define OSC_FOR_LISTS(r) OSC_SCALAR_LOOP for (uint r = 0; r < OSC_OWNED; ++r)
#endif

OSC_INLINE void osc_take_stretch(OSC_PARAMETERS, const osc_job* job, ulong begin, ulong end,
                                 ulong split, ulong splits) {
  osc_list lists[OSC_OWNED] = {};
  osc_folded0 lasts[OSC_OWNED] = {};
  osc_result pairs[OSC_STREAMED * OSC_OWNED];
  const uint count = end - begin;
  uint done = 0;
  OSC_SCALAR_LOOP for (; done < OSC_KEPT; ++done) {
    osc_make_pairs(OSC_ARGUMENTS, job, begin + done, 1, pairs);
    OSC_FOR_LISTS(r) {
      osc_fill(OSC_ARGUMENTS, lists + r, osc_operand(OSC_ARGUMENTS, job, r, begin + done, pairs[r]),
               done);
      lasts[r] = osc_last(lists + r);
    }
  }

  OSC_SCALAR_LOOP for (; done + OSC_STREAMED <= count; done += OSC_STREAMED) {
    osc_make_pairs(OSC_ARGUMENTS, job, begin + done, OSC_STREAMED, pairs);
    osc_folded0 operands[OSC_STREAMED][OSC_OWNED];
    uint has_winner[OSC_OWNED], any = 0;
    OSC_FOR_OWNED(r) {
      has_winner[r] = 0;
      OSC_FOR(j, OSC_STREAMED) {
        operands[j][r] =
            osc_operand(OSC_ARGUMENTS, job, r, begin + done + j, pairs[j * OSC_OWNED + r]);
        has_winner[r] |= osc_before(operands[j][r], lasts[r]);
      }
      any |= has_winner[r];
    }
    if (any == 0) continue;
    OSC_FOR_LISTS(r) {
      if (has_winner[r] == 0) continue;
      uint winners = 0;
      OSC_FOR(j, OSC_STREAMED) winners |= osc_before(operands[j][r], lasts[r]) ? 1u << j : 0;
      // Neighbours on a GPU take theirs together, whichever have won.
      OSC_SCALAR_LOOP for (; winners != 0; winners &= winners - 1) {
        const uint first = popcount(~winners & (winners - 1));
        osc_folded0 operand = operands[0][r];
        OSC_FOR(j, OSC_STREAMED) operand = osc_choose(j == first, operands[j][r], operand);
        if (osc_before(operand, lasts[r]))
          osc_replace(OSC_ARGUMENTS, lists + r, operand, done + first);
        lasts[r] = osc_last(lists + r);
      }
    }
  }

  OSC_SCALAR_LOOP for (; OSC_STREAMED > 1 && done < count; ++done) {
    osc_make_pairs(OSC_ARGUMENTS, job, begin + done, 1, pairs);
    OSC_FOR_LISTS(r) {
      const osc_folded0 operand = osc_operand(OSC_ARGUMENTS, job, r, begin + done, pairs[r]);
      if (osc_before(operand, osc_last(lists + r)))
        osc_replace(OSC_ARGUMENTS, lists + r, operand, done);
    }
  }

  OSC_FOR_LISTS(r) {
    if (job->first + r > job->last) continue;
    osc_empty(OSC_ARGUMENTS, lists + r,
              OSC_AT(osc_folded0, osc_partials0) + ((job->first + r) * splits + split) * OSC_KEPT);
  }
}
