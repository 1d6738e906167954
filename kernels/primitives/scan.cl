// A device-wide exclusive sum takes two launches: each group sums its chunk, then scans it from the sum of those
// before. No group waits for another, since OpenCL does not promise that it can. group_scan.cl must come first.

#if !defined(QUADS)
#error "QUADS: vectors of four that a work-item loads before it waits for any; a tile is QUADS * GROUP_SIZE of them"
#endif

#define TILE_QUADS (QUADS * GROUP_SIZE)
#define SCAN_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

static inline uint sum_of(uint4 quad) { return quad.x + quad.y + quad.z + quad.w; }

// Zeros stand for what lies past the end.
static inline uint4 load_quad(global const uint* in, uint count, uint quad) {
  if (quad < count / 4) return ((global const uint4*)in)[quad];
  const uint rest = quad == count / 4 ? count % 4 : 0;
  return (uint4)(rest > 0 ? in[4 * quad] : 0, rest > 1 ? in[4 * quad + 1] : 0, rest > 2 ? in[4 * quad + 2] : 0, 0);
}

static inline void store_quad(global uint* out, uint count, uint quad, uint4 value) {
  const uint rest = quad == count / 4 ? count % 4 : 0;
  if (quad < count / 4) ((global uint4*)out)[quad] = value;
  if (rest > 0) out[4 * quad] = value.x;
  if (rest > 1) out[4 * quad + 1] = value.y;
  if (rest > 2) out[4 * quad + 2] = value.z;
}

// A whole tile takes a path without tests, so that its loads are in flight together.
GROUP_FUNCTION void load_tile(global const uint* in, uint count, uint tile, uint4* quads) {
  const uint first = tile * TILE_QUADS + get_local_id(0);
  if (tile < count / 4 / TILE_QUADS) {
#pragma unroll
    for (uint i = 0; i < QUADS; ++i) quads[i] = ((global const uint4*)in)[first + i * GROUP_SIZE];
  } else {
#pragma unroll
    for (uint i = 0; i < QUADS; ++i) quads[i] = load_quad(in, count, first + i * GROUP_SIZE);
  }
}

SCAN_KERNEL void sum_chunks(uint count, uint chunk_tiles, global const uint* in, global uint* sums) {
  local uint scratch[GROUP_SCAN_SCRATCH];
  // Going backwards leaves the first chunks in the cache, and scan_chunks starts with them.
  const uint chunk = get_num_groups(0) - 1 - get_group_id(0);
  uint4 sum = 0;
  for (uint tile = chunk * chunk_tiles; tile < (chunk + 1) * chunk_tiles; ++tile) {
    uint4 quads[QUADS];
    load_tile(in, count, tile, quads);
#pragma unroll
    for (uint i = 0; i < QUADS; ++i) sum += quads[i];
  }
  uint total;
  group_exclusive_sum(sum_of(sum), scratch, &total);
  if (get_local_id(0) == 0) sums[chunk] = total;
}

// A work-item writes only what it has itself read, so `out` may be `in`.
SCAN_KERNEL void scan_chunks(uint count, uint chunk_tiles, global const uint* in, global const uint* sums,
                             global uint* out) {
  local uint scratch[GROUP_SCAN_SCRATCH];
  const uint chunk = get_group_id(0), item = get_local_id(0);
  uint earlier = 0, carry;
  for (uint quad = item; 4 * quad < chunk; quad += GROUP_SIZE) earlier += sum_of(load_quad(sums, chunk, quad));
  group_exclusive_sum(earlier, scratch, &carry);

  for (uint tile = chunk * chunk_tiles; tile < (chunk + 1) * chunk_tiles; ++tile) {
    uint4 quads[QUADS];
    load_tile(in, count, tile, quads);
#pragma unroll
    for (uint i = 0; i < QUADS; ++i) {
      const uint4 quad = quads[i];
      uint total;
      const uint before = carry + group_exclusive_sum(sum_of(quad), scratch, &total);
      const uint4 within = (uint4)(0, quad.x, quad.x + quad.y, quad.x + quad.y + quad.z);
      store_quad(out, count, tile * TILE_QUADS + i * GROUP_SIZE + item, before + within);
      carry += total;
    }
  }
}
