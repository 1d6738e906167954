// A group's exclusive sum takes two steps: first within runs of neighboring work-items, then over the runs' totals.

#if !defined(GROUP_SIZE)
#error "GROUP_SIZE: the most work-items that a group has"
#elif !defined(SUB_GROUPS_KHRONOS) || !defined(SUB_GROUPS_PTX)
#error "SUB_GROUPS_KHRONOS, SUB_GROUPS_PTX: 1 for the sub-group operations to use; both 0 for local memory alone"
#endif

// PoCL 3.1 crashes on a static function that uses a kernel's local memory and is not inlined.
#define GROUP_FUNCTION static inline __attribute__((always_inline))

// A RunSum is a work-item's result of the first step, which also leaves the runs' totals at the start of the scratch.
typedef struct {
  uint sum_before;  // This sum covers the earlier work-items of the run.
  uint run;
  uint runs;
} RunSum;

// A device may list sub-groups that its compiler declares only for later versions of OpenCL C, as AMD's does. The
// compiler's own macro decides.
#if SUB_GROUPS_KHRONOS && defined(cl_khr_subgroups)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

// A sub-group may be as small as one work-item.
#define GROUP_SCAN_SCRATCH GROUP_SIZE

GROUP_FUNCTION RunSum sum_within_runs(uint value, local uint* scratch) {
  const RunSum sum = {sub_group_scan_exclusive_add(value), get_sub_group_id(), get_num_sub_groups()};
  if (get_sub_group_local_id() == get_sub_group_size() - 1) scratch[sum.run] = sum.sum_before + value;
  return sum;
}

#elif SUB_GROUPS_PTX

#define GROUP_SCAN_SCRATCH ((GROUP_SIZE + 31) / 32)

GROUP_FUNCTION RunSum sum_within_runs(uint value, local uint* scratch) {
  const uint item = get_local_id(0), items = get_local_size(0);
  const uint lane = item % 32;
  // A shuffle waits for every lane that it names, and a group's last warp may be short.
  const uint last_lane = min(31u, items - 1 - (item - lane));
  const uint members = 0xffffffffu >> (31 - last_lane);
  uint inclusive = value;
#pragma unroll
  for (uint distance = 1; distance < 32; distance *= 2) {
    uint below;
    __asm__ volatile("shfl.sync.up.b32 %0, %1, %2, 0, %3;" : "=r"(below) : "r"(inclusive), "r"(distance), "r"(members));
    if (lane >= distance) inclusive += below;
  }
  if (lane == last_lane) scratch[item / 32] = inclusive;
  const RunSum sum = {inclusive - value, item / 32, (items + 31) / 32};
  return sum;
}

#else

// An odd length keeps the work-items that sum the runs in different memory banks.
#define GROUP_SCAN_RUN 31
#define GROUP_SCAN_RUNS ((GROUP_SIZE + GROUP_SCAN_RUN - 1) / GROUP_SCAN_RUN)
#define GROUP_SCAN_SCRATCH (GROUP_SCAN_RUNS + GROUP_SIZE)

GROUP_FUNCTION RunSum sum_within_runs(uint value, local uint* scratch) {
  const uint item = get_local_id(0), items = get_local_size(0);
  const uint runs = (items + GROUP_SCAN_RUN - 1) / GROUP_SCAN_RUN;
  local uint* values = scratch + GROUP_SCAN_RUNS;
  values[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < runs) {
    const uint end = min((item + 1) * GROUP_SCAN_RUN, items);
    uint total = 0;
    for (uint i = item * GROUP_SCAN_RUN; i < end; ++i) {
      const uint next = values[i];
      values[i] = total;
      total += next;
    }
    scratch[item] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const RunSum sum = {values[item], item / GROUP_SCAN_RUN, runs};
  return sum;
}

#endif

// The result sums `value` over the earlier work-items, and `total` gets the sum over all. Every work-item of a
// one-dimensional group must call this, with GROUP_SCAN_SCRATCH uints of scratch that are free again when it returns.
GROUP_FUNCTION uint group_exclusive_sum(uint value, local uint* scratch, uint* total) {
  // A CPU's group of one then runs as a plain loop, with no barrier to break it up.
  if (GROUP_SIZE == 1) {
    *total = value;
    return 0;
  }
  const RunSum within = sum_within_runs(value, scratch);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint before = within.sum_before, all = 0;
  for (uint run = 0; run < within.runs; ++run) {
    const uint run_total = scratch[run];
    before += run < within.run ? run_total : 0;
    all += run_total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  *total = all;
  return before;
}
