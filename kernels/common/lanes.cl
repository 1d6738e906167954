// These types hold one orbit in each lane, so that the same code is scalar on a GPU and explicit vectors on a CPU.
// Comparisons, &&, ! and ?: already mean the same for both in OpenCL C. `ints` are masks with as many bits as `reals`.

#define FOR_EACH_LANE_IN_TURN(lane) _Pragma("unroll 1") for (int lane = 0; lane < LANES; ++lane)
#define MAGNITUDE_BITS ((REAL_SIZED_INT)(~0UL >> (65 - 8 * sizeof(real))))

#define PRAGMA(words) _Pragma(#words)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define FOR_EACH_LANE(lane) _Pragma("unroll") for (int lane = 0; lane < LANES; ++lane)

#if LANES == 1
typedef real reals;
#define LANE_INT int
typedef int ints;
typedef uint uints;
typedef int int_lanes;
typedef ulong ulongs;
#define LANE(value, lane) (value)
#define CONVERT(type, value) ((type)(value))
#define MASK(condition) (condition)
#define ANY(mask) (mask)
#else
// A vector fills several registers, which gives the core the independent chains that hide its latency.
typedef REAL reals __attribute__((ext_vector_type(LANES)));
#define LANE_INT REAL_SIZED_INT
typedef REAL_SIZED_INT ints __attribute__((ext_vector_type(LANES)));
typedef uint uints __attribute__((ext_vector_type(LANES)));
typedef int int_lanes __attribute__((ext_vector_type(LANES)));
typedef ulong ulongs __attribute__((ext_vector_type(LANES)));
#define LANE(value, lane) (value)[lane]
#define CONVERT(type, value) __builtin_convertvector(value, type)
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

// These unions index the lanes of a copy, so that the vector itself can stay in registers.
typedef union {
  reals all;
  real lane[LANES];
} RealsByLane;
typedef union {
  ints all;
  LANE_INT lane[LANES];
} IntsByLane;
typedef union {
  uints all;
  uint lane[LANES];
} UintsByLane;

// CPU_CALL keeps a long function out of line on a CPU: PoCL compiles a kernel's body three times, and a call is cheap.
#if LANES == 1
#define CPU_CALL INLINE
#else
#define CPU_CALL NOINLINE
#endif

INLINE uints lane_numbers(void) {
  uints numbers;
  FOR_EACH_LANE(lane) LANE(numbers, lane) = lane;
  return numbers;
}

// The lanes count up from `first`, and those past `last` repeat it.
INLINE uints consecutive(uint first, uint last) {
  const uints numbers = first + lane_numbers();
  return numbers < last ? numbers : (uints)last;
}

// The built-in functions stop at 16 lanes.
#if LANES == 32
INLINE reals fused(reals a, reals b, reals c) {
  reals result;
  result.lo = fma(a.lo, b.lo, c.lo);
  result.hi = fma(a.hi, b.hi, c.hi);
  return result;
}
INLINE reals absolute(reals a) { return __builtin_astype(__builtin_astype(a, ints) & MAGNITUDE_BITS, reals); }
#else
INLINE reals fused(reals a, reals b, reals c) { return fma(a, b, c); }
INLINE reals absolute(reals a) { return fabs(a); }
#endif

// A library's vector functions need not round like its scalar ones, and the plain kernel uses the scalar ones.
#define DEFINE_LANEWISE(function, parameters, arguments)                 \
  INLINE reals lanewise_##function parameters {                          \
    reals result;                                                        \
    FOR_EACH_LANE_IN_TURN(lane) LANE(result, lane) = function arguments; \
    return result;                                                       \
  }
DEFINE_LANEWISE(sqrt, (reals a), (LANE(a, lane)))
DEFINE_LANEWISE(exp, (reals a), (LANE(a, lane)))
DEFINE_LANEWISE(log, (reals a), (LANE(a, lane)))
DEFINE_LANEWISE(sin, (reals a), (LANE(a, lane)))
DEFINE_LANEWISE(cos, (reals a), (LANE(a, lane)))
DEFINE_LANEWISE(sinh, (reals a), (LANE(a, lane)))
DEFINE_LANEWISE(cosh, (reals a), (LANE(a, lane)))
DEFINE_LANEWISE(atan2, (reals a, reals b), (LANE(a, lane), LANE(b, lane)))
DEFINE_LANEWISE(hypot, (reals a, reals b), (LANE(a, lane), LANE(b, lane)))

INLINE reals norm_of(reals x, reals y) { return fused(x, x, y * y); }

// The result is a loose mask, in which only the sign bit of each lane is right. ?: and ANY read no more, and & joins
// two such masks. A comparison would make the compiler pack and unpack masks, which takes longer than a step.
// Non-negative numbers are ordered like their bits, and NaN is not within any bound.
INLINE ints is_within(reals size, real bound) {
#if LANES == 1
  return size <= bound;
#else
  const ints bits = __builtin_astype(size, ints);
  return (bits - (JOIN(as_, REAL_SIZED_INT)(bound) + 1)) & ~bits;
#endif
}

#if LANES == 1
#define UNLESS(mask) !(mask)
#define FULL_MASK(mask) (mask)
#else
#define UNLESS(mask) ~(mask)
#define FULL_MASK(mask) ((mask) < 0)
#endif

// A single lane leaves its loop when it stops, so inside the loop its mask is a constant that needs no select.
#define STILL(going) (LANES == 1 ? (ints)MASK(true) : (going))

// The result is 2xy + c, with one rounding.
INLINE reals twice_product_plus(reals x, reals y, reals c) {
#if DOUBLE_BY_EXPONENT
  // A GPU's integer unit idles while its FP64 unit is the bottleneck, so it does the doubling. Doubling last lets it
  // work in place. Zero becomes the least normal number, which the next step absorbs unless c is 0.
  return as_double(as_int2(fma(x, y, 0.5 * c)) + (int2)(0, 1 << 20));
#elif !DOUBLE_PRECISION
  // This gives the same value as the form below, and a GPU's FP32 unit runs it fastest.
  return fused(x + x, y, c);
#else
  // In z^2 + c, y is ready before x.
  return fused(x, y + y, c);
#endif
}

// Where c has no imaginary part to absorb it, a residue grows in a y that is truly 0. It stays far too small to change
// x, as long as this function clears it after each block. The host rules out a true y that is so small, and matters.
INLINE reals without_residue(reals y) {
#if DOUBLE_BY_EXPONENT
  const int2 words = as_int2(y);
  return as_double((int2)(words.x, (words.y & 0x70000000) == 0 ? 0 : words.y));
#else
  return y;
#endif
}
