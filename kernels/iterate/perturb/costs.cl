// The meter tells these kinds of perturbed moves apart, since a warp pays for the dearest that any of its lanes needs.

#if !defined(STEP_OPERATIONS)
#error "STEP_OPERATIONS: the floating-point operations of a perturbed step, with its derivatives"
#endif

enum { QUIET_LOOP, SPECULATIVE_LOOP, TESTED_LOOP, BLA_LOOP, TRANSFORMED_LOOP, SLOW_PATH_LOOP };

// These estimates are in floating-point operations, each of which takes about as long as two other instructions.
INLINE uint cost_of_step(int loop) {
  switch (loop) {
    case QUIET_LOOP: return STEP_OPERATIONS + 1;
    case SPECULATIVE_LOOP: return STEP_OPERATIONS + 10;
    case TESTED_LOOP: return STEP_OPERATIONS + 24;
    case BLA_LOOP: return HAS_SERIES ? 200 : 140;
    case TRANSFORMED_LOOP: return 2 * STEP_OPERATIONS + 4;
    default: return 200;
  }
}
