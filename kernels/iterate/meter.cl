// The meter counts the steps that are issued to each lane, useful or not. It is empty unless INSTRUMENTED is set.

// Lanes in lockstep leave a loop together, so each loop of advance() is counted separately.
#define METERED_LOOPS 4

typedef struct {
  uint steps[METERED_LOOPS];
} Meter;

INLINE void add_issued(Pass pass, State state, uint index, long issued) {
  global long* const sum = &FIELD(state, long, FIELD_ISSUED, index);
  *sum = pass.done == 0 ? issued : *sum + issued;
}

#if INSTRUMENTED
#define METERS_DECLARATION local Meter meters[GROUP_SIZE]
#define CHARGE_METER(meter, pass, index, present, state) charge(meter, meters, pass, index, present, state)

INLINE void count_issued(Meter* meter, int loop, uint steps) { meter->steps[loop] += steps; }

INLINE void charge(Meter meter, local Meter* meters, Pass pass, uints index, ints present, State state) {
  meters[get_local_id(0)] = meter;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint leader = get_local_id(0) / WARP_WIDTH * WARP_WIDTH;
  long issued = 0;
  for (int loop = 0; loop < METERED_LOOPS; ++loop) {
    uint most = 0;
    for (uint item = leader; item < min(leader + WARP_WIDTH, (uint)GROUP_SIZE); ++item) {
      most = max(most, meters[item].steps[loop]);
    }
    issued += most;
  }
  FOR_EACH_LANE(lane) {
    if (LANE(present, lane)) add_issued(pass, state, LANE(index, lane), issued);
  }
}
#else
#define METERS_DECLARATION
#define CHARGE_METER(meter, pass, index, present, state)

INLINE void count_issued(Meter* meter, int loop, uint steps) {}
#endif
