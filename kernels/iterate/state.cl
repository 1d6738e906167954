// What is kept of each orbit between passes: arrays with eight bytes an entry, side by side in one buffer.
// The first holds the steps taken and the status. The step function defines the others.

enum { RUNNING, ESCAPED, AT_LIMIT, PERIODIC };

typedef struct {
  global ulong* words;
  ulong capacity;
} State;

typedef struct {
  long done;        // What each running orbit took in the passes before; 0 when orbits start in this one.
  uint steps;       // A whole number of strides.
  uint first, end;  // The slots of this launch.
  uint number;
  uint compacts;
  uint is_last;
  uint vectors;  // Of a work-item.
  uint young;    // Steps at its start in which many orbits are likely to escape: a stride, or none.
} Pass;

#define FIELD(state, type, field, index) (((global type*)((state).words + (field) * (state).capacity))[index])

INLINE ulong progress_word(long steps, int status) { return (ulong)steps << 2 | status; }
INLINE long steps_at(State state, uint index) { return state.words[index] >> 2; }
INLINE int status_at(State state, uint index) { return state.words[index] & 3; }

INLINE reals gather(State state, int field, uints index) {
  reals values;
  FOR_EACH_LANE(lane) LANE(values, lane) = FIELD(state, real, field, LANE(index, lane));
  return values;
}

INLINE ints gather_status(State state, uints index) {
  ints status;
  FOR_EACH_LANE(lane) LANE(status, lane) = status_at(state, LANE(index, lane));
  return status;
}
