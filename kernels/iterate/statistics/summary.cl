// Within a BLA a pixel's z is so near the reference's that the statistics can observe that instead. The BLA's summary
// holds what that comes to. Its first two Z are observed anew, since their terms depend on the z before them.

#include "iterate/statistics/observe.cl"

#if ACCUMULATORS
enum { SUMMARY_FADE = 4, SUMMARY_AGEING, SUMMARY_ACCUMULATORS };

INLINE Complexes c_beside_reference(const Constants* constants, Complexes dc) {
  return JULIA ? (Complexes){(reals)constants->julia_x, (reals)constants->julia_y}
               : (Complexes){constants->center_x + dc.x, constants->center_y + dc.y};
}

INLINE void observe_summary(const StatisticParams* params, reals* observed, global const real* summary, Complexes c) {
#pragma unroll 1
  for (int k = 0; k < 2; ++k)
    observe(params, observed, (Complexes){(reals)summary[2 * k], (reals)summary[2 * k + 1]}, c);
  global const real* const own = summary + SUMMARY_ACCUMULATORS;
  FOR_EACH_ACCUMULATOR(kind, k) {
    observed[k] = accumulated(kind, observed[k], summary[SUMMARY_FADE], summary[SUMMARY_AGEING], own[k]);
  }
  for (int k = ACCUMULATORS; k < OBSERVED_REALS; ++k) observed[k] = own[k];
}

// One orbit observes the summary, or without one the single z.
CPU_CALL void observe_alone(const Constants* constants, real* observed, global const real* summary, real2 z, real2 dc) {
  reals lanes[OBSERVED_REALS];
  for (int k = 0; k < OBSERVED_REALS; ++k) lanes[k] = observed[k];
  const Complexes c = c_beside_reference(constants, (Complexes){(reals)dc.x, (reals)dc.y});
  if (summary != 0) {
    observe_summary(&constants->statistics, lanes, summary, c);
  } else {
    observe(&constants->statistics, lanes, (Complexes){(reals)z.x, (reals)z.y}, c);
  }
  for (int k = 0; k < OBSERVED_REALS; ++k) observed[k] = LANE(lanes[k], 0);
}

INLINE void start_observing_alone(real* observed) {
  reals lanes[OBSERVED_REALS];
  start_observing(lanes);
  for (int k = 0; k < OBSERVED_REALS; ++k) observed[k] = LANE(lanes[k], 0);
}
#endif
