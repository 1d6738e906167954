// The entries of a long orbit's tail are not stored, but replayed from its waypoints (shared/tail.h).

#include "shared/bla.h"
#include "shared/tail.h"

typedef struct {
  global const floatexp* waypoints;
  global const uchar* places;
  global const ulong* first_waypoints;
  global const uchar* phases;
  global const floatexp* constants;
} Tail;

#define TAIL_ARGUMENTS                                                                                         \
  global const floatexp *waypoints, global const uchar *places, global const ulong *first_waypoints,           \
      global const uchar *stretch_phases, global const floatexp *shadow_constants, global Bla *tail_bla_table, \
      global Series *tail_series_table, uint tail_leaves, int tail_leaf_bits
#define TAIL_FROM_ARGUMENTS \
  { waypoints, places, first_waypoints, stretch_phases, shadow_constants }
#define TAIL_TREE_FROM_ARGUMENTS \
  { tail_bla_table, tail_series_table, TAIL_START, tail_leaves, tail_leaf_bits, 0 }

// A replay holds the latest entry that was asked for. One whose entry is 0 holds none.
typedef struct {
  real column[COLUMNS];
  real x, y;  // This is the shadow's next Z.
  ulong entry;
  ulong waypoint;  // This waypoint comes next, at `place` in its stretch.
  int place;
  int phase;
  int is_waypoint;
  int unused;
} Replay;

// This makes the replay hold its next entry, whose number and phase it has been given.
INLINE void replay_entry(const Tail* tail, Replay* replay) {
  replay->is_waypoint = replay->entry % STRETCH_STEPS == replay->place;
  if (replay->is_waypoint) {
    for (int i = 0; i < COLUMNS; ++i) replay->column[i] = real_in(tail->waypoints[replay->waypoint * COLUMNS + i], 0);
    replay->x = replay->column[0];
    replay->y = replay->column[1];
    replay->place = tail->places[++replay->waypoint];
  }
  real outputs[COLUMNS + 2];
  shadow_step(replay->phase, replay->x, replay->y, tail->constants, outputs);
  for (int i = 0; i < COLUMNS && !replay->is_waypoint; ++i) replay->column[i] = outputs[i];
  replay->x = outputs[COLUMNS];
  replay->y = outputs[COLUMNS + 1];
}

// The next entry takes one step, and any other those from the start of its stretch.
INLINE void replay_to(const Tail* tail, Replay* replay, ulong entry) {
  if (entry < replay->entry || (entry ^ replay->entry) >= STRETCH_STEPS) {
    const ulong stretch = (entry - TAIL_START) / STRETCH_STEPS;
    replay->entry = TAIL_START + stretch * STRETCH_STEPS - 1;
    replay->waypoint = tail->first_waypoints[stretch];
    replay->place = 0;
    replay->phase = PHASES > 1 ? tail->phases[stretch] - 1 : 0;
  }
#pragma unroll 1
  while (replay->entry != entry) {
    ++replay->entry;
    replay->phase = PHASES == 1 || replay->phase == PHASES - 1 ? 0 : replay->phase + 1;
    replay_entry(tail, replay);
  }
}

// Only a waypoint can be too small for a real.
INLINE void read_replayed(const Tail* tail, Replay* replay, ulong entry, floatexp* column) {
  replay_to(tail, replay, entry);
  for (int i = 0; i < COLUMNS; ++i)
    column[i] =
        replay->is_waypoint ? tail->waypoints[(replay->waypoint - 1) * COLUMNS + i] : floatexp_of(replay->column[i]);
}
