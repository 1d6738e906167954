// The lanes in lockstep are those of a CPU's vector, or those of a warp that are here together. A device whose warps
// cannot vote sees each lane alone, so what these functions tell may decide when work is done, but never its result.

#include "common/lanes.cl"

#define WARP_VOTES (LANES == 1 && SUB_GROUPS_PTX)
#define SEES_LOCKSTEP (LANES > 1 || WARP_VOTES)

// OpenCL C 1.2 has no ctz(), but every compiler that takes our vectors has it built in. Some bit must be set.
INLINE int first_lane_in(uint bits) {
#if LANES > 1
  return __builtin_ctz(bits);
#else
  return 31 - clz(bits & -bits);
#endif
}

// The result has a bit for each lane of this work-item. The mask may be loose.
INLINE uint bits_of_lanes(ints mask) {
#if LANES == 1
  return mask != 0;
#else
  const ints each = mask ? CONVERT(ints, (uints)1 << lane_numbers()) : 0;
// Clang vectorizes the loops of two masks across each other, which is much slower than reducing each.
#if __has_builtin(__builtin_reduce_or)
  return __builtin_reduce_or(each);
#else
  LANE_INT bits = 0;
  FOR_EACH_LANE(lane) bits |= each[lane];
  return bits;
#endif
#endif
}

INLINE ints lanes_of_bits(uint bits) { return (CONVERT(ints, (uints)1 << lane_numbers()) & (LANE_INT)bits) != 0; }

#define FOR_EACH_BIT(bit, bits) \
  for (uint left = bits, bit; left != 0 && (bit = first_lane_in(left), true); left &= left - 1)

// This macro runs its statement for each lane of the mask. A single lane must be in the mask.
#if LANES == 1
#define FOR_EACH_LANE_OF(lane, mask) FOR_EACH_LANE(lane)
#else
#define FOR_EACH_LANE_OF(lane, mask) FOR_EACH_BIT(lane, bits_of_lanes(mask))
#endif

// The result has a bit for each lane in lockstep.
INLINE uint ballot(ints mask) {
#if WARP_VOTES
  uint votes;
  __asm__ volatile("{.reg .pred p; .reg .b32 m; setp.ne.u32 p, %1, 0; activemask.b32 m; vote.sync.ballot.b32 %0, p, m;}"
                   : "=r"(votes)
                   : "r"(mask));
  return votes;
#else
  return bits_of_lanes(mask);
#endif
}

// A vote needs code for a warp that has split, and activemask does not.
INLINE bool any_lane(ints mask) {
#if WARP_VOTES
  uint all, unmarked = 0;
  __asm__ volatile("{.reg .pred p; setp.eq.u32 p, %2, 0; activemask.b32 %0; @p activemask.b32 %1;}"
                   : "=&r"(all), "+r"(unmarked)
                   : "r"(mask));
  return all != unmarked;
#else
  return ANY(mask);
#endif
}

// This macro gives one lane of a vector that lies in memory.
#define LANE_IN(type, vector, lane) ((type*)&(vector))[LANES > 1 ? (lane) : 0]

// The lane is numbered as in a ballot.
INLINE LANE_INT broadcast(const ints* values, int lane) {
  LANE_INT value = LANE_IN(const LANE_INT, *values, lane);
#if WARP_VOTES
  __asm__ volatile("{.reg .b32 m; activemask.b32 m; shfl.sync.idx.b32 %0, %0, %1, 31, m;}" : "+r"(value) : "r"(lane));
#endif
  return value;
}
