// This header lists the orbit statistics. A record has those that its look uses, as floats in this order.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

// Those before FinalX are accumulated along an orbit that ends, and those from MultiplierX on describe the interior.
SHARED_ENUM(Statistic){
    ENUMERATOR(Statistic, Stripe),          ENUMERATOR(Statistic, Triangle),    ENUMERATOR(Statistic, Curvature),
    ENUMERATOR(Statistic, KfTriangle),      ENUMERATOR(Statistic, PointTrap),   ENUMERATOR(Statistic, LineTrap),
    ENUMERATOR(Statistic, CrossTrap),       ENUMERATOR(Statistic, CircleTrap),  ENUMERATOR(Statistic, FinalX),
    ENUMERATOR(Statistic, FinalY),          ENUMERATOR(Statistic, MultiplierX), ENUMERATOR(Statistic, MultiplierY),
    ENUMERATOR(Statistic, InteriorDistance)};

// An orbit's accumulators are followed by its last two z.
#define HISTORY_REALS 4
// A BLA's summary holds its first two Z, what its other steps do to older terms, and then what they observe.
#define SUMMARY_REALS(accumulators) ((accumulators) > 0 ? 6 + (accumulators) + HISTORY_REALS : 0)

SHARED_TEMPLATE(class real)
SHARED_STRUCT(StatisticParams) {
  real fade;    // Each step multiplies the weights of an average's terms by this.
  real ageing;  // Each step adds this to the distances from a trap.
  real window;  // The terms before so many last steps may be left out.
  real stripes;
  real inverse_bailout_squared;
  real trap_x, trap_y, trap_radius, trap_cosine, trap_sine;
};

SHARED_END
