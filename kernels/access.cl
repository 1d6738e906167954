// Says where a slot gets its point and keeps its state.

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
  uint index;  // Into the state arrays: the slot when access is packed, else the pixel.
  real2 offset;
} Place;

INLINE Place place_of_slot(const Access* access, uint slot) {
  if (access->kind == COMPUTED) {
    const uint2 pixel = pixel_in_slot(access->order, slot);
    return (Place){pixel.y * access->order.width + pixel.x, offset_of(access->grid, pixel)};
  }
  const uint index = access->kind == PACKED ? slot : access->permutation[slot];
  return (Place){index, access->offsets[index]};
}

INLINE real2 offset_at_index(const Access* access, uint index) {
  if (access->kind == COMPUTED) return offset_of(access->grid, pixel_at(index, access->order.width));
  return access->offsets[index];
}
