// The arguments of the iterate kernel.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

// These stay the same for a whole picture.
SHARED_TEMPLATE(class real)
SHARED_STRUCT(Constants) {
  real center_x, center_y;
  real scale;  // The unit of the grid's offsets: 1 in direct iteration, and possibly too small for a real at depth.
  real julia_x, julia_y;
  real bailout_squared;
  real cycle_tolerance;
  real far_squared;  // Past this norm, c no longer matters to the growth of z.
};

// A pass takes every running orbit a bounded number of steps further. It may be cut into several launches.
SHARED_STRUCT(Pass) {
  long done;   // The steps that each running orbit took in earlier passes, which is 0 when orbits start in this one.
  uint steps;  // It is a whole number of strides.
  uint first, end;  // The slots of this launch.
  uint number;
  uint compacts;
  uint is_last;
  uint vectors;  // The vectors of orbits that one work-item takes in turn.
  uint young;    // The steps at the start in which many orbits are likely to escape: a stride, or none.
};

// The lengths of the queues of survivors are a ring of so many entries for each frame.
#define QUEUE_RING 4
// Cores contend for a queue's length, so on a CPU a work-item takes up to so many vectors each time that it adds to it.
#define MOST_CPU_VECTORS 16

// Each work-item of the tally kernel gives these sums over its orbits.
SHARED_STRUCT(StepSums) {
  long moves;         // The moves that were really made.
  long interiors;     // The orbits that did not escape.
  long escape_steps;  // The counts of those that did.
};

SHARED_END
