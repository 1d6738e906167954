// Direct iteration in blocks. Testing costs nearly as much as stepping, so test once a block, and take the block in
// which an orbit escaped again in smaller pieces.

// Most orbits that escape at all do so early, where a long block would be mostly waste.
#define YOUNG_STEPS (4 * STRIDE)

typedef struct {
  reals x, y;
  reals cx, cy;
  ints left;  // Steps that each lane may still take in this pass.
} Lanes;

INLINE ints lanes_inside(const Job* job, reals x, reals y) {
  return LANEWISE(fma)(x, x, y * y) <= job->constants.bailout_squared;
}

// Takes a block in the lanes that are `going`. A lane that escapes in it stays where it was, and stops going.
INLINE ints try_block(const Job* job, Lanes* lanes, ints going, const int length) {
  reals x = lanes->x;
  reals y = lanes->y;
#pragma unroll
  for (int step = 0; step < length; ++step) {
    if (!ESCAPE_IS_FINAL) going = going && lanes_inside(job, x, y);
    step_lanes(&x, &y, lanes->cx, lanes->cy);
  }
  going = going && lanes_inside(job, x, y);
  lanes->x = going ? x : lanes->x;
  lanes->y = going ? y : lanes->y;
  lanes->left = going ? lanes->left - length : lanes->left;
  return going;
}

// Returns the lanes that came through all `most` blocks.
INLINE ints run_blocks(const Job* job, Lanes* lanes, ints going, const int length, int most) {
#pragma unroll 1
  for (; most > 0; --most) {
    going = going && lanes->left >= length;
    if (!ANY(going)) break;
    going = try_block(job, lanes, going, length);
  }
  return going;
}

// Finds the very step of each escape. Returns the lanes that are still inside.
INLINE ints run_single_steps(const Job* job, Lanes* lanes) {
  while (true) {
    const ints inside = lanes_inside(job, lanes->x, lanes->y);
    const ints going = inside && lanes->left > 0;
    if (!ANY(going)) return inside;
    reals x = lanes->x;
    reals y = lanes->y;
    step_lanes(&x, &y, lanes->cx, lanes->cy);
    lanes->x = going ? x : lanes->x;
    lanes->y = going ? y : lanes->y;
    lanes->left = going ? lanes->left - 1 : lanes->left;
  }
}

INLINE void advance(const Job* job, Orbit* orbits, int steps, bool young) {
  Lanes lanes;
#pragma unroll
  FOR_EACH_LANE(lane) {
    LANE(lanes.x, lane) = orbits[lane].x;
    LANE(lanes.y, lane) = orbits[lane].y;
    LANE(lanes.cx, lane) = orbits[lane].cx;
    LANE(lanes.cy, lane) = orbits[lane].cy;
    LANE(lanes.left, lane) = allowance(job, &orbits[lane], steps);
  }
  const ints allowed = lanes.left;

  const int young_blocks = young ? YOUNG_STEPS / SHORT_BLOCK : 0;
  const ints grown = run_blocks(job, &lanes, allowed > 0, SHORT_BLOCK, young_blocks);
  run_blocks(job, &lanes, grown, STRIDE, INT_MAX);
  run_blocks(job, &lanes, grown, SHORT_BLOCK, INT_MAX);
  const ints inside = run_single_steps(job, &lanes);

  const ints taken = allowed - lanes.left;
#pragma unroll
  FOR_EACH_LANE(lane) {
    orbits[lane].x = LANE(lanes.x, lane);
    orbits[lane].y = LANE(lanes.y, lane);
    orbits[lane].progress.steps += LANE(taken, lane);
    update_status(job, &orbits[lane], LANE(inside, lane));
  }
}
