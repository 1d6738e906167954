// Says where slots get their points and keep their state.

// As in core/order/order.hpp.
enum { PACKED, INDIRECT, COMPUTED };

typedef struct {
  uint kind;
  Order order;
  Grid grid;
  global const uint* permutation;
  global const real2* offsets;
} Access;

#define ACCESS_PARAMETERS \
  uint access_kind, Order order, Grid grid, global const uint *permutation, global const real2 *offsets
#define ACCESS_FROM_PARAMETERS \
  { access_kind, order, grid, permutation, offsets }

typedef struct {
  uints index;  // Into the state arrays: the slot when access is packed, else the pixel.
  Points offset;
} Places;

INLINE uints lane_numbers(void) {
  uints numbers;
  FOR_EACH_LANE(lane) LANE(numbers, lane) = lane;
  return numbers;
}

INLINE Places places_of_pixels(const Access* access, uints column, uints row) {
  return (Places){row * access->order.width + column,
                  offsets_of(access->grid, CONVERT(reals, column), CONVERT(reals, row))};
}

INLINE Places places_at(const Access* access, uints index) {
  if (access->kind == COMPUTED) {
    uints row;
    FOR_EACH_LANE(lane) LANE(row, lane) = LANE(index, lane) / access->order.width;
    return places_of_pixels(access, index - row * access->order.width, row);
  }
  Places places = {index};
  FOR_EACH_LANE(lane) {
    const real2 offset = access->offsets[LANE(index, lane)];
    LANE(places.offset.x, lane) = offset.x;
    LANE(places.offset.y, lane) = offset.y;
  }
  return places;
}

INLINE Places computed_places(const Access* access, uint first, uint last) {
  const Order order = access->order;
  const uint2 corner = pixel_in_slot(order, first);
#if LANES == 1
  return places_of_pixels(access, corner.x, corner.y);
#else
  // A vector is usually one whole tile, and then its first slot tells all.
  const uint2 far = pixel_in_slot(order, last) - corner + 1;
  if (order.kind == TILED && far.x == order.tile_width && far.y == order.tile_height && far.x * far.y == LANES) {
    return places_of_pixels(access, corner.x + (lane_numbers() & (far.x - 1)),
                            corner.y + (lane_numbers() >> (31 - clz(far.x))));
  }
  union {
    uints all;
    uint lane[LANES];
  } column, row;
#pragma unroll 1
  for (int lane = 0; lane < LANES; ++lane) {
    const uint2 pixel = pixel_in_slot(order, min(first + lane, last));
    column.lane[lane] = pixel.x;
    row.lane[lane] = pixel.y;
  }
  return places_of_pixels(access, column.all, row.all);
#endif
}

// From `first` on. Lanes past `last` repeat it.
INLINE uints consecutive(uint first, uint last) {
  const uints numbers = first + lane_numbers();
  return numbers < last ? numbers : (uints)last;
}

INLINE Places places_of_slots(const Access* access, uint first, uint last) {
  if (access->kind == COMPUTED) return computed_places(access, first, last);
  uints index = consecutive(first, last);
  if (access->kind == INDIRECT) {
    FOR_EACH_LANE(lane) LANE(index, lane) = access->permutation[LANE(index, lane)];
  }
  return places_at(access, index);
}
