// A long orbit has a head, whose entries are all kept, and a tail, which is kept as waypoints. Between those, a shadow
// orbit in `real` gives the entries. The host has taken the very same steps, and set a waypoint wherever they strayed.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

// The tails' entries are numbered from here on.
#define TAIL_START (1UL << 32)
// They lie in stretches of so many, each of which starts with a waypoint.
#define STRETCH_BITS 8
#define STRETCH_STEPS (1 << STRETCH_BITS)

SHARED_END
