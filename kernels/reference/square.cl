// These kernels step z² + c on long numbers, by an FFT of one block. Its points lie by rows in a matrix, and a step has
// two phases, in each of which the groups work alone:
//
// - square_row takes a row through the FFT's last levels, squares its points, and undoes those levels.
// - carry_tile undoes the first levels, which join the points of a column. It rounds the sums to integers, adds c and
//   carries, which gives the next z. Then it takes that through the first levels again. A carry comes from the next
//   CARRY_ROUNDS columns only, so a group that also transforms those needs nothing from another.
//
// OpenCL has no barrier between groups, so the portable form is a launch for each phase. Where all groups can run at
// once, take_steps stays resident and has a barrier of its own.

#include "reference/fft.cl"
#include "shared/digits.h"

#if !defined(HAS_PTX)
#error "HAS_PTX: 1 if the compiler takes the inline PTX of compute capability 7.0"
#endif

#define TILE_COLUMNS (1 << TILE_BITS)

// A work-item starts several loads before it waits for the first.
#define LOADS_AT_ONCE 4
#define FOR_EACH_LOAD(k, i, first, end) \
  _Pragma("unroll") for (uint k = 0, i = (first); k < LOADS_AT_ONCE; ++k, i += get_local_size(0)) if (i < (end))

// The matrix has 2^row_bits rows and 2^column_bits columns, and z has `count` digits. Item k of `leads` describes the z
// after k steps of the batch.
typedef struct {
  int row_bits, column_bits;
  uint count;
  double base;
  local double2* points;
  global const double2 *roots, *c;
  volatile global double2 *digits, *columns_done, *rows_done;
  volatile global LeadingDigits* leads;
} Square;

// The counter holds the batch's steps so far, or the arrivals at the barriers of take_steps.
#define SQUARE_ARGUMENTS                                                                                        \
  int row_bits, int column_bits, uint count, double base, local double2 *points, global const double2 *roots,   \
      global const double2 *c, global double2 *digits, global double2 *columns_done, global double2 *rows_done, \
      global LeadingDigits *leads, volatile global uint *counter
#define SQUARE_FROM_ARGUMENTS \
  { row_bits, column_bits, count, base, points, roots, c, digits, columns_done, rows_done, leads }

INLINE void square_row(const Square* square, uint row) {
  const int bits = square->column_bits;
  const Tile tile = {square->points, bits, (1U << square->row_bits) + row, square->roots};
  for (uint first = get_local_id(0); first >> bits == 0; first += LOADS_AT_ONCE * get_local_size(0)) {
    double2 loaded[LOADS_AT_ONCE];
    FOR_EACH_LOAD(k, i, first, 1U << bits) loaded[k] = square->columns_done[(row << bits) + i];
    FOR_EACH_LOAD(k, i, first, 1U << bits) tile.points[i] = loaded[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  split_levels(tile, 0, bits - 2);
  radix_4_pass(tile, bits - 2, true, true);
  join_levels(tile, 0, bits - 2);
  FOR_EACH_ITEM(i, 1U << bits) square->rows_done[(row << bits) + i] = tile.points[i];
}

// No one group of carry_tile can know where the leading digits are, so they are noted in the next phase.
INLINE void note_leading_digits(const Square* square, uint step) {
  volatile global LeadingDigits* const lead = &square->leads[step];
  double2 digits[LEADING_DIGITS];
  for (uint k = 0, i = lead->first; k < LEADING_DIGITS; ++k, ++i) digits[k] = i < square->count ? square->digits[i] : 0;
  for (uint k = 0; k < LEADING_DIGITS; ++k) {
    lead->re[k] = digits[k].x;
    lead->im[k] = digits[k].y;
  }
  lead[1].first = square->count;
  lead[1].is_doubtful = false;
}

// Item i of a tile is in row i / TILE_COLUMNS. The last tile's columns go on at the start of the next row.
INLINE uint column_of_item(uint tile, uint i) { return tile * OWN_COLUMNS + i % TILE_COLUMNS; }
INLINE uint point_of_item(const Square* square, uint tile, uint i) {
  return (i / TILE_COLUMNS << square->column_bits) + (column_of_item(tile, i) & ((1U << square->column_bits) - 1));
}
INLINE bool is_past_row(const Square* square, uint tile, uint i) {
  return column_of_item(tile, i) >> square->column_bits;
}
INLINE bool is_own_item(const Square* square, uint tile, uint i) {
  return i % TILE_COLUMNS < OWN_COLUMNS && !is_past_row(square, tile, i);
}

INLINE Tile tile_of_columns(const Square* square) {
  return (Tile){square->points, square->row_bits + TILE_BITS, 1, square->roots};
}

// The digits fill at most the first half of the rows, so the FFT's first level puts them into both halves. The caller
// has put them into the second.
INLINE void transform_columns(const Square* square, uint number) {
  const Tile tile = tile_of_columns(square);
  const uint half_tile = 1U << (tile.bits - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ITEM(i, half_tile) tile.points[i] = tile.points[half_tile + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  split_levels(tile, 1, square->row_bits);
  FOR_EACH_ITEM(i, 2 * half_tile) {
    if (is_own_item(square, number, i)) square->columns_done[point_of_item(square, number, i)] = tile.points[i];
  }
}

// The result is the digit at `index`, from its column and those after it.
INLINE double2 carried(double2* column, uint index, double base) {
  // The base is a power of two, so its exponent gives its inverse.
  const double rounder = 0x1.8p52 * base, unit = as_double((2046L << 52) - as_long(base));
#pragma unroll
  for (int round = 0; round < CARRY_ROUNDS; ++round) {
    double2 handed = index == 0 ? 0 : (column[0] + rounder) - rounder;
#pragma unroll
    for (int k = 0; k < CARRY_ROUNDS - round; ++k) {
      const double2 next = (column[k + 1] + rounder) - rounder;
      column[k] = fma(next, unit, column[k] - handed);
      handed = next;
    }
  }
  return column[0];
}

// The result is a sum of products, to the nearest integer.
INLINE double2 rounded_column(double2 sum, bool is_needed, volatile global LeadingDigits* lead) {
  const double2 whole = (sum + 0x1.8p52) - 0x1.8p52, error = fabs(sum - whole);
  const bool is_trusted = error.x < MOST_FFT_ERROR && error.y < MOST_FFT_ERROR && fabs(whole.x) < LARGEST_FFT_COLUMN &&
                          fabs(whole.y) < LARGEST_FFT_COLUMN;
  if (is_needed && !is_trusted) atomic_or(&lead->is_doubtful, 1);
  return whole;
}

// `first` is scratch memory, for the first of the tile's digits that is not 0.
INLINE void carry_tile(const Square* square, uint number, volatile global LeadingDigits* lead, local uint* first) {
  const Tile tile = tile_of_columns(square);
  const uint half_tile = 1U << (tile.bits - 1), count = square->count;
  local double2* const points = tile.points;
  if (get_local_id(0) == 0) *first = count;
  for (uint start = get_local_id(0); start < 2 * half_tile; start += LOADS_AT_ONCE * get_local_size(0)) {
    double2 loaded[LOADS_AT_ONCE];
    FOR_EACH_LOAD(k, i, start, 2 * half_tile) loaded[k] = square->rows_done[point_of_item(square, number, i)];
    FOR_EACH_LOAD(k, i, start, 2 * half_tile) points[i] = loaded[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  join_levels(tile, 1, square->row_bits);

  // Only the first half of the first level is needed.
  const double scale = as_double((long)(1023 - square->row_bits - square->column_bits) << 52);
  FOR_EACH_ITEM(i, half_tile) {
    const uint index = point_of_item(square, number, i);
    const double2 c = square->c[min(index, count - 1)];
    points[i] = rounded_column((points[i] + points[half_tile + i]) * scale, index < count, lead) + c;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  FOR_EACH_ITEM(i, half_tile) {
    const uint index = point_of_item(square, number, i);
    double2 digit = 0;
    if (is_own_item(square, number, i) && index < count) {
      double2 column[CARRY_ROUNDS + 1];
#pragma unroll
      for (uint k = 0; k <= CARRY_ROUNDS; ++k)
        column[k] = index + k < count ? points[i + k + (is_past_row(square, number, i + k) ? TILE_COLUMNS : 0)] : 0;
      square->digits[index] = digit = carried(column, index, square->base);
      if (digit.x != 0 || digit.y != 0) atomic_min(first, index);
    }
    points[half_tile + i] = digit;
  }
  transform_columns(square, number);
  if (get_local_id(0) == 0) atomic_min(&lead->first, *first);
}

// A batch starts from these digits.
kernel void start_columns(SQUARE_ARGUMENTS, global const double2* start) {
  const Square square = SQUARE_FROM_ARGUMENTS;
  const uint half_tile = 1U << (row_bits + TILE_BITS - 1);
  if (get_global_id(0) == 0) *counter = leads[0].first = leads[0].is_doubtful = 0;
  FOR_EACH_ITEM(i, half_tile) {
    const uint index = point_of_item(&square, get_group_id(0), i);
    points[half_tile + i] = index < count ? start[index] : 0;
  }
  transform_columns(&square, get_group_id(0));
}

// The last group has no row.
kernel void square_rows(SQUARE_ARGUMENTS) {
  const Square square = SQUARE_FROM_ARGUMENTS;
  if (get_group_id(0) >> row_bits == 0) {
    square_row(&square, get_group_id(0));
  } else if (get_local_id(0) == 0) {
    note_leading_digits(&square, (*counter)++);
  }
}

kernel void carry_columns(SQUARE_ARGUMENTS) {
  const Square square = SQUARE_FROM_ARGUMENTS;
  local uint first;
  carry_tile(&square, get_group_id(0), &leads[*counter], &first);
}

// What groups exchange is volatile, so a reader needs no fence, which would also drop the roots from its cache.
INLINE void arrive_after_writes(volatile global uint* arrivals) {
#if HAS_PTX
  __asm__ volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(arrivals) : "memory");
#else
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(arrivals);
#endif
}

// A group waits for so many reads of the counter. Then some other group is not running, and might never be.
#define MOST_WAITS (1 << 18)
#define GIVEN_UP (1U << 30)

// A group that gives up opens all later barriers, and marks the batch's start as doubtful.
INLINE void wait_for_all_groups(const Square* square, volatile global uint* arrivals, uint barriers_so_far) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    arrive_after_writes(arrivals);
    for (int waits = 0; *arrivals < barriers_so_far * (uint)get_num_groups(0); ++waits) {
      if (waits < MOST_WAITS) continue;
      atomic_or(arrivals, GIVEN_UP);
      atomic_or(&square->leads[0].is_doubtful, 1);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

kernel void take_steps(SQUARE_ARGUMENTS, uint steps) {
  const Square square = SQUARE_FROM_ARGUMENTS;
  const uint groups = get_num_groups(0);
  const bool notes = get_group_id(0) == groups - 1 && get_local_id(0) == 0;
  local uint first;
  for (uint step = 0; step < steps; ++step) {
    if (notes) note_leading_digits(&square, step);
    for (uint row = get_group_id(0); row >> row_bits == 0; row += groups) square_row(&square, row);
    wait_for_all_groups(&square, counter, 2 * step + 1);
    for (uint tile = get_group_id(0); tile * OWN_COLUMNS >> column_bits == 0; tile += groups)
      carry_tile(&square, tile, &leads[step + 1], &first);
    wait_for_all_groups(&square, counter, 2 * step + 2);
  }
  if (notes) note_leading_digits(&square, steps);
}
