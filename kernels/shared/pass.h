// This header declares the arguments of the iterate kernel.
#pragma once

#include "shared/statistics.h"

SHARED_BEGIN

#define MOST_ARGUMENTS 40

// The constants stay the same for a whole picture.
SHARED_TEMPLATE(class real)
SHARED_STRUCT(Constants) {
  real center_x, center_y;
  real scale;  // This unit of the grid's offsets is 1 in direct iteration, and 0 where it would underflow a real.
  real julia_x, julia_y;
  real bailout_squared;
  real converge_squared;
  real cycle_tolerance;
  real far_squared;                        // Past this norm, c no longer matters to the growth of z.
  real least_final_norm, most_final_norm;  // Where |c|² lies between these, an orbit that has escaped cannot come back.
  OF_REAL(StatisticParams) statistics;
  real arguments[MOST_ARGUMENTS];  // These are the values that the formula makes of its parameters.
};

// A pass takes every running orbit a bounded number of steps further. It may be cut into several launches.
SHARED_STRUCT(Pass) {
  long done;        // This is the sum of `steps` over the earlier passes, so it is 0 when the orbits start.
  uint steps;       // A pass is a whole number of strides.
  uint first, end;  // This launch runs the slots in [first, end).
  uint number;
  uint compacts;
  uint is_last;
  uint retraces;      // The pass takes direct orbits that have ended along their way again, for their statistics.
  uint vectors;       // One work-item takes this many vectors of orbits.
  uint spacing;       // A slot goes to one of this many work-items, so that a few orbits share their warps with fewer.
  uint fewest_lanes;  // Perturbed orbits in lockstep skip all but the sure steps when fewer than this run.
  uint early;         // These first steps run in short blocks, since many orbits escape early. They are a stride, or 0.
};

// So many of a pass's steps are taken however few lanes run.
#define SURE_STEPS(steps) ((steps) / 4)
// The lengths of the queues of survivors form a ring of this many entries for each frame.
#define QUEUE_RING 4
// A perturbed orbit's key for regrouping has up to this many bits of its delta.
#define DELTA_KEY_BITS 20
// A CPU's work-item takes up to this many vectors, which share an atomic add. A pool of so many fits the L1 cache.
#define MOST_CPU_VECTORS 16

// Each work-item of the tally kernel gives these sums over its orbits.
SHARED_STRUCT(StepSums) {
  long moves;         // A move is a step that was really computed, or a BLA of any length.
  long interiors;     // This many orbits did not escape.
  long escape_steps;  // This is the sum of the counts of the orbits that escaped.
};

SHARED_END
