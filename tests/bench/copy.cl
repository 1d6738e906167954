// The plain copy against which the scan and the sort are measured.

kernel void copy_quads(uint count, global const uint4* in, global uint4* out) {
  const uint quad = get_global_id(0);
  if (quad < count) out[quad] = in[quad];
}
