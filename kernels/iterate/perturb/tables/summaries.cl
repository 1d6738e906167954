// These kernels give each BLA its summary, which statistics/summary.cl describes.

#if ACCUMULATORS
INLINE void write_summary(global real* summary, real fade, real ageing, const real* observed) {
  // A CPU is slow at subnormal numbers.
  summary[SUMMARY_FADE] = fade < 0x1p-60f ? 0 : fade;
  summary[SUMMARY_AGEING] = ageing;
  for (int k = 0; k < OBSERVED_REALS; ++k) summary[SUMMARY_ACCUMULATORS + k] = observed[k];
}

kernel void summarize_leaves(uint count, Constants constants, global const floatexp* columns, global Bla* bla_table) {
  const uint leaf = get_global_id(0);
  if (leaf >= count) return;
  global real* const summary = bla_table[bla_index(leaf, 0)].summary;
  real observed[OBSERVED_REALS], empty[OBSERVED_REALS], fade = 1;
  start_observing_alone(observed);
  start_observing_alone(empty);
#pragma unroll 1
  for (int step = 0; step < BLA_STEPS; ++step) {
    global const floatexp* const column = columns + (ulong)(FIRST_ENTRY + leaf * BLA_STEPS + step) * COLUMNS;
    const real2 z = (real2)(real_in(column[0], 0), real_in(column[1], 0));
    observe_alone(&constants, observed, 0, z, 0);
    fade *= step < 2 ? 1 : constants.statistics.fade;
    if (step >= 2) continue;
    vstore2(z, step, summary);
    for (int k = 0; k < ACCUMULATORS; ++k) observed[k] = empty[k];
  }
  write_summary(summary, fade, (BLA_STEPS - 2) * constants.statistics.ageing, observed);
}

kernel void join_summaries(uint count, int level, Constants constants, global Bla* bla_table) {
  if (get_global_id(0) >= count) return;
  const uint leaf = (uint)get_global_id(0) << level;
  global const real* const first = bla_table[bla_index(leaf, level - 1)].summary;
  global const real* const second = bla_table[bla_index(leaf + (1U << (level - 1)), level - 1)].summary;
  global real* const summary = bla_table[bla_index(leaf, level)].summary;
  real observed[OBSERVED_REALS];
  for (int k = 0; k < OBSERVED_REALS; ++k) observed[k] = first[SUMMARY_ACCUMULATORS + k];
  observe_alone(&constants, observed, second, 0, 0);
  for (int k = 0; k < SUMMARY_FADE; ++k) summary[k] = first[k];
  const StatisticParams params = constants.statistics;
  write_summary(summary, first[SUMMARY_FADE] * (params.fade * params.fade) * second[SUMMARY_FADE],
                first[SUMMARY_AGEING] + 2 * params.ageing + second[SUMMARY_AGEING], observed);
}
#endif
