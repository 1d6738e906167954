// These kernels step z² + c on long numbers, by the FFT that core/reference/steppers/fft_square.hpp describes, with one
// block. The points lie by rows in a matrix, and a step is two launches, since OpenCL has no barrier between groups:
//
// - square_rows takes each row through the FFT's last levels, squares its points, and undoes those levels.
// - carry_columns undoes the first levels, which join the points of a column. It rounds the sums to integers, adds c
//   and carries, which gives the next z. Then it takes that through the first levels again.
//
// A carry comes from the next CARRY_ROUNDS columns only, so a group that also transforms those needs no other group.

#include "shared/digits.h"

#define TILE_COLUMNS (1 << TILE_BITS)
#define FOR_EACH_ITEM(i, count) for (uint i = get_local_id(0); i < (count); i += get_local_size(0))

INLINE void butterfly(double2* a, double2* b, double2 root, const bool is_inverse) {
  if (is_inverse) {
    const double2 gap = *a - *b;
    *a += *b;
    *b = (double2)(fma(gap.x, root.x, gap.y * root.y), fma(gap.y, root.x, -gap.x * root.y));
  } else {
    const double2 sum = (double2)(fma(-root.y, b->y, fma(root.x, b->x, a->x)), fma(root.y, b->x, fma(root.x, b->y, a->y)));
    *b = fma((double2)2, *a, -sum);
    *a = sum;
  }
}

// A tile holds 2^bits points in local memory. They are the coefficients of `node`, or of several interleaved ones.
typedef struct {
  local double2* points;
  int bits;
  uint node;
  global const double2* roots;
} Tile;

// This splits the nodes that are `depth` below the tile's, or joins them, if an odd number of levels lies from there to
// `end`.
INLINE void radix_2_pass(Tile tile, int depth, int end, const bool is_inverse) {
  const int stride_bits = tile.bits - depth - 1;
  const uint stride = 1U << stride_bits;
  FOR_EACH_ITEM(i, (uint)((end - depth) & 1) << (tile.bits - 1)) {
    local double2* const points = tile.points + 2 * i - (i & (stride - 1));
    double2 a = points[0], b = points[stride];
    butterfly(&a, &b, tile.roots[(tile.node << depth) + (i >> stride_bits)], is_inverse);
    points[0] = a;
    points[stride] = b;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// This splits the nodes that are `depth` below the tile's, and their children. It may then square the points. Or it
// joins them, or does all three.
INLINE void radix_4_pass(Tile tile, int depth, const bool splits, const bool joins) {
  const int stride_bits = tile.bits - depth - 2;
  const uint stride = 1U << stride_bits;
  FOR_EACH_ITEM(i, 1U << (tile.bits - 2)) {
    const uint node = (tile.node << depth) + (i >> stride_bits);
    const double2 root = tile.roots[node], first = tile.roots[2 * node], second = (double2)(-first.y, first.x);
    local double2* const points = tile.points + 4 * i - 3 * (i & (stride - 1));
    double2 p[4] = {points[0], points[stride], points[2 * stride], points[3 * stride]};
    if (splits) {
      butterfly(p, p + 2, root, false);
      butterfly(p + 1, p + 3, root, false);
      butterfly(p, p + 1, first, false);
      butterfly(p + 2, p + 3, second, false);
    }
#pragma unroll
    for (int k = 0; k < (splits && joins ? 4 : 0); ++k)
      p[k] = (double2)(fma(p[k].x, p[k].x, -p[k].y * p[k].y), 2 * p[k].x * p[k].y);
    if (joins) {
      butterfly(p, p + 1, first, true);
      butterfly(p + 2, p + 3, second, true);
      butterfly(p, p + 2, root, true);
      butterfly(p + 1, p + 3, root, true);
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) points[k * stride] = p[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void split_levels(Tile tile, int first, int end) {
  radix_2_pass(tile, first, end, false);
  for (int depth = first + (end - first) % 2; depth < end; depth += 2) radix_4_pass(tile, depth, true, false);
}

INLINE void join_levels(Tile tile, int first, int end) {
  for (int depth = end - 2; depth >= first; depth -= 2) radix_4_pass(tile, depth, false, true);
  radix_2_pass(tile, first, end, true);
}

// The matrix has 2^row_bits rows and 2^column_bits columns. `steps` counts those of the batch, and leads[k] describes
// the z after k of them.
#define SQUARE_ARGUMENTS                                                                                        \
  int row_bits, int column_bits, uint count, double base, local double2 *points, global const double2 *roots,   \
      global const double2 *c, global double2 *digits, global double2 *columns_done, global double2 *rows_done, \
      global LeadingDigits *leads, global uint *steps

// The last group has no row. It notes the leading digits, which no one group of the launch before could know.
kernel void square_rows(SQUARE_ARGUMENTS) {
  const uint row = get_group_id(0);
  const bool has_row = row >> row_bits == 0;
  if (!has_row && get_local_id(0) == 0) {
    global LeadingDigits* const lead = &leads[(*steps)++];
    for (uint k = 0, i = lead->first; k < LEADING_DIGITS; ++k, ++i) {
      lead->re[k] = i < count ? digits[i].x : 0;
      lead->im[k] = i < count ? digits[i].y : 0;
    }
    lead[1].first = count;
    lead[1].is_doubtful = false;
  }
  if (!has_row) return;
  const Tile tile = {points, column_bits, (1U << row_bits) + row, roots};
  FOR_EACH_ITEM(i, 1U << column_bits) points[i] = columns_done[(row << column_bits) + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  split_levels(tile, 0, column_bits - 2);
  radix_4_pass(tile, column_bits - 2, true, true);
  join_levels(tile, 0, column_bits - 2);
  FOR_EACH_ITEM(i, 1U << column_bits) rows_done[(row << column_bits) + i] = points[i];
}

// Item i of a group's tile is in row i / TILE_COLUMNS. The last group's columns go on at the start of the next row.
INLINE uint column_of_item(uint i) { return get_group_id(0) * OWN_COLUMNS + i % TILE_COLUMNS; }
INLINE uint index_of_item(uint i, int column_bits) { return (i / TILE_COLUMNS << column_bits) + column_of_item(i); }
INLINE bool is_own_item(uint i, int column_bits) {
  return i % TILE_COLUMNS < OWN_COLUMNS && column_of_item(i) >> column_bits == 0;
}

// The digits fill at most the first half of the rows, so the FFT's first level puts them into both halves. The caller
// has put them into the second.
INLINE void transform_columns(Tile tile, int column_bits, global double2* columns_done) {
  const uint half_tile = 1U << (tile.bits - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ITEM(i, half_tile) tile.points[i] = tile.points[half_tile + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  split_levels(tile, 1, tile.bits - TILE_BITS);
  FOR_EACH_ITEM(i, 2 * half_tile) {
    if (is_own_item(i, column_bits)) columns_done[index_of_item(i, column_bits)] = tile.points[i];
  }
}

// A batch starts from these digits.
kernel void start_columns(SQUARE_ARGUMENTS, global const double2* start) {
  const Tile tile = {points, row_bits + TILE_BITS, 1, roots};
  const uint half_tile = 1U << (tile.bits - 1);
  if (get_global_id(0) == 0) *steps = leads[0].first = 0;
  FOR_EACH_ITEM(i, half_tile) {
    const uint index = index_of_item(i, column_bits);
    points[half_tile + i] = index < count ? start[index] : 0;
  }
  transform_columns(tile, column_bits, columns_done);
}

// The result is the digit at `index`, from its column and those after it.
INLINE double2 carried(double2* column, uint index, double base) {
  const double rounder = 0x1.8p52 * base, unit = 1 / base;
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

kernel void carry_columns(SQUARE_ARGUMENTS) {
  const Tile tile = {points, row_bits + TILE_BITS, 1, roots};
  const uint half_tile = 1U << (tile.bits - 1), last_column = (1U << column_bits) - 1;
  global LeadingDigits* const lead = &leads[*steps];
  local uint first;
  if (get_local_id(0) == 0) first = count;
  FOR_EACH_ITEM(i, 2 * half_tile) points[i] = rows_done[(i / TILE_COLUMNS << column_bits) + (column_of_item(i) & last_column)];
  barrier(CLK_LOCAL_MEM_FENCE);
  join_levels(tile, 1, row_bits);

  // Only the first half of the first level is needed.
  const double scale = as_double((long)(1023 - row_bits - column_bits) << 52);
  FOR_EACH_ITEM(i, half_tile) {
    const uint index = (i / TILE_COLUMNS << column_bits) + (column_of_item(i) & last_column);
    const double2 sum = (points[i] + points[half_tile + i]) * scale, whole = (sum + 0x1.8p52) - 0x1.8p52, error = fabs(sum - whole);
    const bool is_trusted = error.x < MOST_FFT_ERROR && error.y < MOST_FFT_ERROR &&
                            fabs(whole.x) < LARGEST_FFT_COLUMN && fabs(whole.y) < LARGEST_FFT_COLUMN;
    if (index < count && !is_trusted) atomic_or(&lead->is_doubtful, 1);
    points[i] = whole + c[min(index, count - 1)];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  FOR_EACH_ITEM(i, half_tile) {
    const uint index = index_of_item(i, column_bits);
    double2 digit = 0;
    if (is_own_item(i, column_bits) && index < count) {
      double2 column[CARRY_ROUNDS + 1];
#pragma unroll
      for (uint k = 0; k <= CARRY_ROUNDS; ++k)
        column[k] = index + k < count ? points[i + k + (column_of_item(i + k) > last_column ? TILE_COLUMNS : 0)] : 0;
      digits[index] = digit = carried(column, index, base);
      if (digit.x != 0 || digit.y != 0) atomic_min(&first, index);
    }
    points[half_tile + i] = digit;
  }
  transform_columns(tile, column_bits, columns_done);
  if (get_local_id(0) == 0) atomic_min(&lead->first, first);
}
