// These kernels imitate the memory traffic of permute, unpermute and color, in each form of address that `compare
// --addressing` times. The host sets GROUP, the work-items in a group, and pads the buffers to whole groups.

// The forms are those of core/compare/addressing.hpp. Each kernel's form is a constant, so only that one is compiled.
enum { INDEX64, INDEX32, BYTES32, POINTER8, OFFSET8, STRIDED8, VECTOR8 };

#define INLINE static inline __attribute__((always_inline))

#define BUFFER_PARAMETERS                                                                                             \
  global const uint *restrict permutation, global const uint4 *restrict records, global const uint2 *restrict counts, \
      global uint4 *restrict records_out, global uint2 *restrict counts_out, global uchar *restrict colors
#define BUFFERS permutation, records, counts, records_out, counts_out, colors

// AT is element `i` of the run that starts at `first`. A 32-bit `first + i` may wrap, so a compiler cannot always tell
// that OFFSET8's loads are adjacent, as it can for POINTER8's.
#define AT(type, base, first, i)                                                                            \
  (*(form == INDEX64    ? &(base)[(ulong)(first) + (i)]                                                     \
     : form == BYTES32  ? (global type*)((global char*)(base) + ((uint)(first) + (i)) * (uint)sizeof(type)) \
     : form == POINTER8 ? &((base) + (uint)(first))[i]                                                      \
     : form == STRIDED8 ? &((base) + (uint)(first))[i]                                                      \
                        : &(base)[(uint)(first) + (i)]))

// A work-item's pixels are `first`, `first + gap`, and so on.
INLINE uint gap_of(int form) { return form == STRIDED8 ? GROUP : 1; }

INLINE ulong first_of(int form) {
  if (form == STRIDED8) return get_group_id(0) * (8 * GROUP) + get_local_id(0);
  return get_global_id(0) * (form < POINTER8 ? 1 : 8);
}

#define FOR_EACH_PIXEL(i) _Pragma("unroll") for (uint i = 0; i < (form < POINTER8 ? 1 : 8); ++i)

typedef union {
  uint8 whole;
  uint each[8];
} Indices;

typedef union {
  uint16 whole[2];
  uint4 each[8];
} RecordLanes;

typedef union {
  uint16 whole;
  uint2 each[8];
} Counts;

INLINE Indices load_indices(int form, global const uint* base, ulong first) {
  Indices run;
  if (form == VECTOR8) {
    run.whole = *(global const uint8*)(base + first);
  } else {
    FOR_EACH_PIXEL(i) run.each[i] = AT(uint, base, first, i * gap_of(form));
  }
  return run;
}

INLINE RecordLanes load_records(int form, global const uint4* base, ulong first) {
  RecordLanes run;
  if (form == VECTOR8) {
    run.whole[0] = ((global const uint16*)(base + first))[0];
    run.whole[1] = ((global const uint16*)(base + first))[1];
  } else {
    FOR_EACH_PIXEL(i) run.each[i] = AT(uint4, base, first, i * gap_of(form));
  }
  return run;
}

INLINE Counts load_counts(int form, global const uint2* base, ulong first) {
  Counts run;
  if (form == VECTOR8) {
    run.whole = *(global const uint16*)(base + first);
  } else {
    FOR_EACH_PIXEL(i) run.each[i] = AT(uint2, base, first, i * gap_of(form));
  }
  return run;
}

INLINE void permute(int form, BUFFER_PARAMETERS) {
  const ulong first = first_of(form);
  const Indices indices = load_indices(form, permutation, first);
  FOR_EACH_PIXEL(i) AT(uint4, records_out, first, i * gap_of(form)) = AT(uint4, records, indices.each[i], 0);
}

INLINE void unpermute(int form, BUFFER_PARAMETERS) {
  const ulong first = first_of(form);
  const Indices indices = load_indices(form, permutation, first);
  const Counts own_counts = load_counts(form, counts, first);
  const RecordLanes own_records = load_records(form, records, first);
  FOR_EACH_PIXEL(i) {
    AT(uint2, counts_out, indices.each[i], 0) = own_counts.each[i];
    AT(uint4, records_out, indices.each[i], 0) = own_records.each[i];
  }
}

// A cheap sum stands for the palette. It uses every word, so that no load is dropped.
INLINE void color(int form, BUFFER_PARAMETERS) {
  const ulong first = first_of(form);
  const Counts own_counts = load_counts(form, counts, first);
  const RecordLanes own_records = load_records(form, records, first);
  union {
    uint2 whole[3];
    uchar each[24];
  } levels;
  FOR_EACH_PIXEL(i) {
    const uint4 record = own_records.each[i];
    const uint shade = (own_counts.each[i].x ^ own_counts.each[i].y) + record.x + record.y + record.z + record.w;
#pragma unroll
    for (uint channel = 0; channel < 3; ++channel) {
      levels.each[3 * i + channel] = shade >> (8 * channel);
      if (form != VECTOR8) AT(uchar, colors, 3 * first, 3 * i * gap_of(form) + channel) = shade >> (8 * channel);
    }
  }
  if (form != VECTOR8) return;
#pragma unroll
  for (uint i = 0; i < 3; ++i) ((global uint2*)(colors + 3 * first))[i] = levels.whole[i];
}

#define KERNELS(name, form)                                                     \
  kernel void permute_##name(BUFFER_PARAMETERS) { permute(form, BUFFERS); }     \
  kernel void unpermute_##name(BUFFER_PARAMETERS) { unpermute(form, BUFFERS); } \
  kernel void color_##name(BUFFER_PARAMETERS) { color(form, BUFFERS); }

KERNELS(index64, INDEX64)
KERNELS(index32, INDEX32)
KERNELS(bytes32, BYTES32)
KERNELS(pointer8, POINTER8)
KERNELS(offset8, OFFSET8)
KERNELS(strided8, STRIDED8)
KERNELS(vector8, VECTOR8)

kernel void copy_index64(BUFFER_PARAMETERS) { records_out[get_global_id(0)] = records[get_global_id(0)]; }
