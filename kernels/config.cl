// Lists and checks the macros that the host sets for an iteration program.

#if !defined(DOUBLE_PRECISION)
#error "DOUBLE_PRECISION: 1 when real is double, 0 when it is float"
#elif !defined(LANES)
#error "LANES: orbits that one work-item steps side by side; 1 on a GPU, a vector's worth on a CPU"
#elif !defined(STRIDE) || !defined(SHORT_BLOCK)
#error "STRIDE, SHORT_BLOCK: steps in a long and in a short block; a pass is a whole number of strides"
#elif !defined(ESCAPE_IS_FINAL)
#error "ESCAPE_IS_FINAL: 1 when an orbit that has left the bailout circle cannot come back"
#elif !defined(DOUBLE_BY_EXPONENT)
#error "DOUBLE_BY_EXPONENT: 1 when twice() may add to the exponent bits"
#elif !defined(KNOWN_INTERIOR)
#error "KNOWN_INTERIOR: 1 to test for the main cardioid and the period-2 bulb"
#elif STRIDE % SHORT_BLOCK != 0
#error "a stride must be a whole number of short blocks"
#endif
