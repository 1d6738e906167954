// What is kept of each orbit between passes: arrays with eight bytes an entry, side by side in one buffer.
// The first holds the steps taken and the status. The step function defines the others.

enum { RUNNING, ESCAPED, AT_LIMIT, SETTLED };

typedef struct {
  global ulong* words;
  ulong capacity;
} State;

#define FIELD(state, type, field, index) (((global type*)((state).words + (field) * (state).capacity))[index])

typedef struct {
  long steps;
  int status;
} Progress;

INLINE Progress load_progress(State state, uint index) {
  const ulong word = state.words[index];
  return (Progress){word >> 2, word & 3};
}

INLINE void store_progress(State state, uint index, Progress progress) {
  state.words[index] = (ulong)progress.steps << 2 | progress.status;
}
