// These functions say where a slot gets its point and keeps its state.

#include "grid/order.cl"

typedef struct {
  Access kind;
  BandOrder order;
  Grid grid;
  global const uint* permutation;
  global const real2* offsets;
} Slots;

// With DIMENSIONS 1 a launch is a list of points, with no index arithmetic, and with 2 it is a band under any order and
// access. The third dimension is the frame, which has its own part of every array, so other code sees a single band.
#define BAND_PARAMETERS \
  Access access_kind, BandOrder order, Grid grid, global const uint *permutation, global const real2 *offsets
#if DIMENSIONS == 3
#define ACCESS_PARAMETERS BAND_PARAMETERS, global const FrameGrid* frame_grids
#define FRAME ((uint)get_global_id(2))
// Perturbed frames share their constants, which then take none of a GPU's registers.
#define ENTER_FRAME                 \
  grid = frame_grids[FRAME].grid;   \
  limit = frame_grids[FRAME].limit; \
  if (!PERTURBED) constants = frame_grids[FRAME].constants
#else
#define ACCESS_PARAMETERS BAND_PARAMETERS
#define FRAME 0
#define ENTER_FRAME
#endif
#define FRAME_START (FRAME * order.width * order.height)
#define ACCESS_FROM_PARAMETERS            \
  {                                       \
    DIMENSIONS == 1   ? Access_Packed     \
    : DIMENSIONS == 3 ? Access_Computed   \
                      : access_kind,      \
        order, grid, permutation, offsets \
  }

// Places is filled through a pointer, because NVIDIA's compiler copies a struct with padding by way of memory.
typedef struct {
  uints index;  // The state arrays are indexed by the slot when access is packed, and else by the pixel.
  Complexes offset;
} Places;

INLINE void place_pixels(Places* places, const Slots* slots, uints column, uints row) {
  places->index = row * slots->order.width + column;
  places->offset =
      offsets_of(slots->grid, CONVERT(reals, CONVERT(int_lanes, column)), CONVERT(reals, CONVERT(int_lanes, row)));
}

INLINE void place_indices(Places* places, const Slots* slots, uints index) {
  if (slots->kind == Access_Computed) {
    // The reciprocal is rounded down, so the row is right or one short.
    const uint width = slots->order.width;
    uints row = CONVERT(uints, CONVERT(ulongs, index) * slots->order.width_reciprocal >> 32);
    row = index - row * width >= width ? row + 1 : row;
    place_pixels(places, slots, index - row * width, row);
    return;
  }
  places->index = index;
  FOR_EACH_LANE(lane) {
    const real2 offset = slots->offsets[LANE(index, lane)];
    LANE(places->offset.x, lane) = offset.x;
    LANE(places->offset.y, lane) = offset.y;
  }
}

INLINE void compute_places(Places* places, const Slots* slots, uint first, uint last) {
  const BandOrder order = slots->order;
  const uint2 corner = pixel_in_slot(order, first);
#if LANES == 1
  place_pixels(places, slots, corner.x, corner.y);
#else
  // A vector is usually one whole tile, and then its first slot gives the pixels of all lanes.
  const uint2 far = pixel_in_slot(order, last) - corner + 1;
  if (order.kind == Order_Tiled && far.x == order.tile_width && far.y == order.tile_height && far.x * far.y == LANES) {
    place_pixels(places, slots, corner.x + (lane_numbers() & (far.x - 1)),
                 corner.y + (lane_numbers() >> (31 - clz(far.x))));
    return;
  }
  UintsByLane column, row;
  FOR_EACH_LANE_IN_TURN(lane) {
    const uint2 pixel = pixel_in_slot(order, min(first + lane, last));
    column.lane[lane] = pixel.x;
    row.lane[lane] = pixel.y;
  }
  place_pixels(places, slots, column.all, row.all);
#endif
}

INLINE void place_slots(Places* places, const Slots* slots, uint first, uint last) {
  if (slots->kind == Access_Computed && slots->order.kind != Order_Linear && slots->order.kind < Order_Sorted) {
    compute_places(places, slots, first, last);
    return;
  }
  uints index = consecutive(first, last);
  if (slots->kind == Access_Indirect || (slots->kind == Access_Computed && slots->order.kind != Order_Linear)) {
    FOR_EACH_LANE(lane) LANE(index, lane) = slots->permutation[LANE(index, lane)];
  }
  place_indices(places, slots, index);
}

// This places the lanes at the slots from `slot` on, which are entries of the queue if `queued`. Lanes from `end` on
// repeat the last slot.
INLINE void place_vector(Places* places, const Slots* slots, bool queued, global const uint* queue, uint slot,
                         uint end) {
  const uint first = min(slot, end - 1);
  const uint last = min(slot + LANES, end) - 1;
  if (queued) {
    uints index = consecutive(first, last);
    FOR_EACH_LANE(lane) LANE(index, lane) = queue[LANE(index, lane)];
    place_indices(places, slots, index);
  } else {
    place_slots(places, slots, first, last);
  }
}
