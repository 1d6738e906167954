// Values with one lane an orbit, written so that the same code is scalar on a GPU and explicit vectors on a CPU.
// Comparisons, &&, ! and ?: already mean the same for both in OpenCL C.

#if LANES == 1
typedef real reals;
typedef int ints;
#define LANE(value, lane) (value)
#define ANY(mask) (mask)
#define MASK(condition) (condition)
#else
// The vectors are several registers wide, which gives the core the independent chains that hide its latency.
typedef REAL reals __attribute__((ext_vector_type(LANES)));
typedef REAL_SIZED_INT ints __attribute__((ext_vector_type(LANES)));
#define LANE(value, lane) (value)[lane]
#define MASK(condition) ((condition) ? -1 : 0)
#if LANES == 32
#define ANY(mask) any_of_16((mask).lo | (mask).hi)
#elif LANES == 16
#define ANY(mask) any_of_16(mask)
#else
#error "LANES is 1, 16 or 32"
#endif

// PoCL's any() tests lane by lane.
INLINE bool any_of_16(JOIN(REAL_SIZED_INT, 16) mask) {
  const JOIN(REAL_SIZED_INT, 4) quarter = (mask.lo.lo | mask.lo.hi) | (mask.hi.lo | mask.hi.hi);
  return (quarter.x | quarter.y | quarter.z | quarter.w) < 0;
}
#endif

#define FOR_EACH_LANE(lane) for (int lane = 0; lane < LANES; ++lane)

// The built-in functions stop at 16 lanes. LANEWISE(f) names f for reals of any width.
#if LANES == 32
#define LANEWISE(function) function##_32
INLINE reals fma_32(reals a, reals b, reals c) {
  reals result;
  result.lo = fma(a.lo, b.lo, c.lo);
  result.hi = fma(a.hi, b.hi, c.hi);
  return result;
}
#else
#define LANEWISE(function) function
#endif

// A GPU's integer unit is idle while its FP64 unit is the bottleneck, so let it do the doubling. That turns zero into
// the least normal number, and the host allows it only where the next addition absorbs the difference.
INLINE reals twice(reals x) {
#if DOUBLE_BY_EXPONENT
  return as_double(as_int2(x) + (int2)(0, 1 << 20));
#else
  return x + x;
#endif
}
