// An order assigns the pixels of a band to slots.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

// Sorted and given orders are not computed by the kernels, but read from a table.
SHARED_ENUM(Order){ENUMERATOR(Order, Linear), ENUMERATOR(Order, Shuffled), ENUMERATOR(Order, Tiled),
                   ENUMERATOR(Order, Morton), ENUMERATOR(Order, Hilbert),  ENUMERATOR(Order, Sorted),
                   ENUMERATOR(Order, Given),  ENUMERATOR(Order, Auto)};

// Access says where a slot gets its point.
SHARED_ENUM(Access){ENUMERATOR(Access, Packed), ENUMERATOR(Access, Indirect), ENUMERATOR(Access, Computed),
                    ENUMERATOR(Access, Auto)};

SHARED_STRUCT(BandOrder) {
  Order kind;
  uint width, height;
  uint tile_width, tile_height;
  uint key_low, key_high;
  uint width_reciprocal;  // This is (2^32 - 1) / width.
};

// One pass of the radix sort orders the keys by one digit.
SHARED_STRUCT(SortPass) {
  uint count;
  uint chunk_pairs;  // A chunk holds whole tiles, unless it is the only one.
  uint shift;
  uint mask;
  uint flip;  // A descending sort sets all bits of this, to invert the keys.
};

SHARED_END
