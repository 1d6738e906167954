// The meter counts the steps that are issued to each lane, useful or not, and what they cost. It is empty unless
// INSTRUMENTED is set.

#include "common/lockstep.cl"

// Lanes in lockstep leave a loop together, so each loop of advance() is counted separately.
#define METERED_LOOPS 6

typedef struct {
  uint steps[METERED_LOOPS];
} Meter;

// Each method says what a step of each of its loops costs, in a unit of its own.
INLINE uint cost_of_step(int loop);

INLINE void add_issued(Pass pass, State state, uint index, long issued, long cost) {
  if (pass.done > 0) {
    issued += FIELD(state, long, FIELD_ISSUED, index);
    cost += FIELD(state, long, FIELD_COST, index);
  }
  FIELD(state, long, FIELD_ISSUED, index) = issued;
  FIELD(state, long, FIELD_COST, index) = cost;
}

#if INSTRUMENTED
#define METERS_DECLARATION local Meter meters[GROUP_SIZE]
#define CHARGE_METER(meter, pass, index, present, state) charge(meter, meters, pass, index, present, state)

// Where a warp can vote, the first of its lanes that are here counts for them all, so a loop must count in each round,
// and not its total at the end. Elsewhere the lane that counts most stands for the warp, which misses the steps that
// others take while it waits.
INLINE void count_issued(Meter* meter, int loop, uint steps) {
  if (!WARP_VOTES || first_lane_in(ballot(MASK(true))) == get_local_id(0) % WARP_WIDTH) meter->steps[loop] += steps;
}

INLINE void charge(Meter meter, local Meter* meters, Pass pass, uints index, ints present, State state) {
  meters[get_local_id(0)] = meter;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint leader = get_local_id(0) / WARP_WIDTH * WARP_WIDTH;
  long issued = 0, cost = 0;
  for (int loop = 0; loop < METERED_LOOPS; ++loop) {
    long steps = 0;
    for (uint item = leader; item < min(leader + WARP_WIDTH, (uint)GROUP_SIZE); ++item) {
      const long own = meters[item].steps[loop];
      steps = WARP_VOTES ? steps + own : max(steps, own);
    }
    issued += steps;
    cost += steps * cost_of_step(loop);
  }
  FOR_EACH_LANE(lane) {
    if (LANE(present, lane)) add_issued(pass, state, LANE(index, lane), issued, cost);
  }
}
#else
#define METERS_DECLARATION
#define CHARGE_METER(meter, pass, index, present, state)

INLINE void count_issued(Meter* meter, int loop, uint steps) {}
#endif
