// Between passes the orbits' state is a set of arrays in one buffer, with eight bytes an entry. The first array holds
// the steps taken and the status. The host's StateLayout lists the arrays, and a FIELD_ macro numbers each.

#include "common/lanes.cl"
#include "shared/pass.h"

// An orbit that has converged has a count like one that has escaped, and the same status.
enum { RUNNING, ESCAPED, AT_LIMIT, PERIODIC };
#define STATUS_BITS 3

typedef struct {
  global ulong* words;
  ulong capacity;
} State;

#define FIELD(state, type, field, index) (((global type*)((state).words + (field) * (state).capacity))[index])

INLINE ulong progress_word(long steps, int status) { return (ulong)steps << STATUS_BITS | status; }
INLINE long steps_at(State state, uint index) { return state.words[index] >> STATUS_BITS; }
INLINE int status_at(State state, uint index) { return state.words[index] & ((1 << STATUS_BITS) - 1); }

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
