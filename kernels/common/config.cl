// This file lists and checks the macros that the host sets for every iteration program. Each method lists its own.

#if !defined(DOUBLE_PRECISION)
#error "DOUBLE_PRECISION: 1 when real is double, 0 when it is float"
#elif !defined(DIMENSIONS)
#error "DIMENSIONS: 1 for a list of points, 2 for a band of a picture, 3 for a batch of frames"
#elif !defined(PERTURBED)
#error "PERTURBED: 1 when orbits are deltas from a reference, 0 when they are iterated directly"
#elif !defined(LANES)
#error "LANES: orbits that one work-item steps side by side; 1 on a GPU, a vector's worth on a CPU"
#elif !defined(STRIDE) || !defined(SHORT_BLOCK)
#error "STRIDE, SHORT_BLOCK: steps in a long and in a short block; a pass is a whole number of strides"
#elif !defined(UNROLLED_STEPS)
#error "UNROLLED_STEPS: steps in the body of a block's loop"
#elif !defined(DOUBLE_BY_EXPONENT)
#error "DOUBLE_BY_EXPONENT: 1 when twice_product_plus() may add to the exponent bits"
#elif !defined(SPREADS)
#error "SPREADS: 1 when a pass may leave work-items idle between its slots"
#elif !defined(POOLS)
#error "POOLS: 1 when a work-item runs its vectors together, by run_pool(), and 0 when it runs each by advance()"
#elif !defined(CYCLES)
#error "CYCLES: 1 to stop orbits that have reached a cycle"
#elif !defined(JULIA)
#error "JULIA: 1 when c is a constant"
#elif !defined(GROWTH_VARIES)
#error "GROWTH_VARIES: 1 when the smoothing is an argument, since it depends on values that may change"
#elif !defined(HAS_START) || !defined(HAS_PARAMETERS) || !defined(USES_PREVIOUS)
#error "HAS_START, HAS_PARAMETERS, USES_PREVIOUS: 1 when the formula has a start, has parameters, or uses zprev"
#elif !defined(CONVERGES)
#error "CONVERGES: 1 when an orbit also ends by converging"
#elif !defined(CONFORMAL) || !defined(DERIVATIVES)
#error \
    "CONFORMAL: 1 for a holomorphic step. DERIVATIVES: columns of the derivative to carry: 0, or 1 if conformal, else 2"
#elif !defined(MAY_OVERFLOW)
#error "MAY_OVERFLOW: 1 when |z|^2 may overflow as an orbit escapes; the orbit then keeps the z before that step"
#elif !defined(OBSERVES_STEPS) || !defined(RETRACES)
#error "OBSERVES_STEPS, RETRACES: 1 when statistics are accumulated as an orbit goes, or in later passes"
#elif !defined(MEASURES_CYCLES)
#error "MEASURES_CYCLES: 1 when records have the multiplier or the interior distance"
#elif !defined(INSTRUMENTED) || !defined(WARP_WIDTH) || !defined(GROUP_SIZE)
#error "INSTRUMENTED: 1 to count issued steps, for groups of GROUP_SIZE that step in lockstep by WARP_WIDTH"
#elif STRIDE % SHORT_BLOCK != 0
#error "a stride must be a whole number of short blocks"
#endif
