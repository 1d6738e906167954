// In one pass of the stable radix sort, count_digits counts each chunk's digits, the host scans the counts, which are
// laid out digit by digit, and reorder moves each pair to its digit's next place. group_scan.cl must come first.

#include "shared/order.h"

#if !defined(PAIRS)
#error "PAIRS: pairs that a work-item holds at once; a tile is PAIRS * GROUP_SIZE of them"
#elif GROUP_SIZE != 1 && GROUP_SIZE % 32 != 0
#error "a group is one work-item, or whole teams of 32"
#endif

#define DIGITS 256
#define TILE_PAIRS (PAIRS * GROUP_SIZE)
#define SORT_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

static inline uint digit_of(SortPass pass, uint key) { return ((key ^ pass.flip) >> pass.shift) & pass.mask; }
static inline uint chunk_start(SortPass pass) { return get_group_id(0) * pass.chunk_pairs; }
static inline uint chunk_length(SortPass pass) { return min(pass.chunk_pairs, pass.count - chunk_start(pass)); }
static inline uint counter_of(uint digit) { return digit * get_num_groups(0) + get_group_id(0); }

#if GROUP_SIZE == 1

// A core that has a chunk to itself needs neither atomics nor ranking.

SORT_KERNEL void count_digits(SortPass pass, global const uint* keys, global uint* counts) {
  uint seen[DIGITS] = {0};
  const uint start = chunk_start(pass), end = start + chunk_length(pass);
  for (uint i = start; i < end; ++i) ++seen[digit_of(pass, keys[i])];
  for (uint digit = 0; digit < DIGITS; ++digit) counts[counter_of(digit)] = seen[digit];
}

SORT_KERNEL void reorder(SortPass pass, global const uint* places, global const uint* keys, global const uint* values,
                         global uint* sorted_keys, global uint* sorted_values) {
  uint next[DIGITS];
  for (uint digit = 0; digit < DIGITS; ++digit) next[digit] = places[counter_of(digit)];
  const uint start = chunk_start(pass), end = start + chunk_length(pass);
  for (uint i = start; i < end; ++i) {
    const uint key = keys[i], place = next[digit_of(pass, key)]++;
    sorted_keys[place] = key;
    sorted_values[place] = values[i];
  }
}

#else

// A team is 32 neighboring work-items, which on NVIDIA is a warp. It holds 32 * PAIRS consecutive pairs of a tile.
#define TEAMS (GROUP_SIZE / 32)
#define DIGITS_EACH ((DIGITS + GROUP_SIZE - 1) / GROUP_SIZE)

// core/order/sort.cpp picks a group size at which Staging fits in local memory.
typedef struct {
  uint2 pairs[TILE_PAIRS];      // This is the tile in sorted order.
  uint counts[TEAMS][DIGITS];   // A team counts each digit here, and later finds where those pairs start in the tile.
#if !SUB_GROUPS_PTX
  uint holders[TEAMS][DIGITS];  // A bit is set for each lane whose current key has the digit.
#endif
  uint next[DIGITS];            // The chunk's next pair with this digit goes to this place in the output.
  uint offsets[DIGITS];         // Adding this to a place in the sorted tile gives the place in the output.
  uint scratch[GROUP_SCAN_SCRATCH];
} Staging;

static inline uint own_team(void) { return (uint)get_local_id(0) / 32; }
static inline uint own_lane(void) { return (uint)get_local_id(0) % 32; }
static inline uint lower_lanes(uint lanes) { return popcount(lanes & ((1u << own_lane()) - 1)); }

// This loads a work-item's share of a tile, with `padding` for the elements from `length` on.
GROUP_FUNCTION void load_share(global const uint* tile, uint length, uint padding, uint* share) {
  const uint first = own_team() * 32 * PAIRS + own_lane();
#pragma unroll
  for (uint i = 0; i < PAIRS; ++i) share[i] = first + 32 * i < length ? (tile + first)[32 * i] : padding;
}

SORT_KERNEL void count_digits(SortPass pass, global const uint* keys, global uint* counts) {
  local uint seen[DIGITS];
  const uint item = get_local_id(0), start = chunk_start(pass), length = chunk_length(pass);
  for (uint digit = item; digit < DIGITS; digit += GROUP_SIZE) seen[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint done = 0; done < length; done += TILE_PAIRS) {
    uint share[PAIRS];
    load_share(keys + start + done, length - done, ~pass.flip, share);
#pragma unroll
    for (uint i = 0; i < PAIRS; ++i) atomic_add(&seen[digit_of(pass, share[i])], 1u);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  // Padding has the last digit and lies in the last chunk, so it is in a count on which no place depends.
  for (uint digit = item; digit < DIGITS; digit += GROUP_SIZE) counts[counter_of(digit)] = seen[digit];
}

#if SUB_GROUPS_PTX

// A pair's rank is the number of the team's earlier pairs with its digit. One lane counts for all that share a digit.
GROUP_FUNCTION void rank_in_teams(SortPass pass, const uint* keys, local Staging* staging, uint* ranks) {
#pragma unroll
  for (uint i = 0; i < PAIRS; ++i) {
    const uint digit = digit_of(pass, keys[i]);
    // Eight ballots take the same time whatever the digits, unlike match.any, and older cards have them too.
    uint holders = 0xffffffffu;
#pragma unroll
    for (uint bit = 1; bit < DIGITS; bit *= 2) {
      uint agreeing;
      __asm__ volatile(
          "{ .reg .pred has_bit; setp.ne.u32 has_bit, %1, 0; vote.sync.ballot.b32 %0, has_bit, 0xffffffff;"
          " @!has_bit not.b32 %0, %0; }"
          : "=r"(agreeing)
          : "r"(digit & bit));
      holders &= agreeing;
    }
    const uint leader = 31 - clz(holders);
    uint counted = 0, earlier;
    if (own_lane() == leader) counted = atomic_add(&staging->counts[own_team()][digit], popcount(holders));
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(earlier) : "r"(counted), "r"(leader));
    ranks[i] = earlier + lower_lanes(holders);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#else

// This form ranks through local memory, because cl_khr_subgroups has no ballots.
GROUP_FUNCTION void rank_in_teams(SortPass pass, const uint* keys, local Staging* staging, uint* ranks) {
  for (uint i = 0; i < PAIRS; ++i) {
    const uint digit = digit_of(pass, keys[i]);
    atomic_or(&staging->holders[own_team()][digit], 1u << own_lane());
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint holders = staging->holders[own_team()][digit], earlier = staging->counts[own_team()][digit];
    ranks[i] = earlier + lower_lanes(holders);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lower_lanes(holders) == 0) {
      staging->holders[own_team()][digit] = 0;
      staging->counts[own_team()][digit] = earlier + popcount(holders);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#endif

GROUP_FUNCTION void clear_counts(local Staging* staging) {
#pragma unroll
  for (uint i = 0; i < DIGITS / 32; ++i) {
    staging->counts[own_team()][32 * i + own_lane()] = 0;
#if !SUB_GROUPS_PTX
    staging->holders[own_team()][32 * i + own_lane()] = 0;
#endif
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// This turns the teams' counts into places in the sorted tile, and claims room in the output for each digit.
GROUP_FUNCTION void place_digits(local Staging* staging) {
  const uint first = get_local_id(0) * DIGITS_EACH, end = min(first + DIGITS_EACH, (uint)DIGITS);
  uint pairs = 0, total;
  for (uint digit = first; digit < end; ++digit) {
    for (uint team = 0; team < TEAMS; ++team) pairs += staging->counts[team][digit];
  }
  uint place = group_exclusive_sum(pairs, staging->scratch, &total);
  for (uint digit = first; digit < end; ++digit) {
    const uint offset = staging->next[digit] - place;
    for (uint team = 0; team < TEAMS; ++team) {
      const uint count = staging->counts[team][digit];
      staging->counts[team][digit] = place;
      place += count;
    }
    staging->offsets[digit] = offset;
    staging->next[digit] = offset + place;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Padding has the last digit and comes last, so it stays behind the pairs that exist.
GROUP_FUNCTION void sort_tile(SortPass pass, global const uint* keys, global const uint* values, uint length,
                              local Staging* staging) {
  uint own_keys[PAIRS], own_values[PAIRS], ranks[PAIRS];
  load_share(keys, length, ~pass.flip, own_keys);
  clear_counts(staging);
  rank_in_teams(pass, own_keys, staging, ranks);
  load_share(values, length, 0, own_values);
  place_digits(staging);
#pragma unroll
  for (uint i = 0; i < PAIRS; ++i) {
    const uint place = staging->counts[own_team()][digit_of(pass, own_keys[i])] + ranks[i];
    staging->pairs[place] = (uint2)(own_keys[i], own_values[i]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// A tile is sorted in local memory first, so that neighboring work-items write neighboring addresses.
SORT_KERNEL void reorder(SortPass pass, global const uint* places, global const uint* keys, global const uint* values,
                         global uint* sorted_keys, global uint* sorted_values) {
  local Staging staging;
  const uint item = get_local_id(0), start = chunk_start(pass), length = chunk_length(pass);
  for (uint digit = item; digit < DIGITS; digit += GROUP_SIZE) staging.next[digit] = places[counter_of(digit)];
  for (uint done = 0; done < length; done += TILE_PAIRS) {
    sort_tile(pass, keys + start + done, values + start + done, length - done, &staging);
#pragma unroll
    for (uint i = 0; i < PAIRS; ++i) {
      const uint place = i * GROUP_SIZE + item;
      const uint2 pair = staging.pairs[place];
      const uint target = staging.offsets[digit_of(pass, pair.x)] + place;
      if (place < length - done) {
        sorted_keys[target] = pair.x;
        sorted_values[target] = pair.y;
      }
    }
  }
}

#endif
