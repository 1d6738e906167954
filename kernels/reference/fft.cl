// A work-group takes some levels of the FFT that core/reference/steppers/fft_square.hpp describes, in local memory.

#define FOR_EACH_ITEM(i, count) for (uint i = get_local_id(0); i < (count); i += get_local_size(0))

INLINE void butterfly(double2* a, double2* b, double2 root, const bool is_inverse) {
  if (is_inverse) {
    const double2 gap = *a - *b;
    *a += *b;
    *b = (double2)(fma(gap.x, root.x, gap.y * root.y), fma(gap.y, root.x, -gap.x * root.y));
  } else {
    const double2 sum =
        (double2)(fma(-root.y, b->y, fma(root.x, b->x, a->x)), fma(root.y, b->x, fma(root.x, b->y, a->y)));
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
