// Nothing but double fused multiply-adds, to measure how many a device can do.
// The host sets WIDTH (doubles in a vector), CHAINS and UNROLL.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#if WIDTH == 1
typedef double Lanes;
#elif WIDTH == 2
typedef double2 Lanes;
#elif WIDTH == 4
typedef double4 Lanes;
#elif WIDTH == 8
typedef double8 Lanes;
#else
#error "WIDTH must be 1, 2, 4 or 8"
#endif

// Each chain starts from a value in memory and ends there, so that no compiler can merge or drop one.
kernel void peak(global Lanes* values, double factor, double addend, uint rounds) {
  global Lanes* own = values + get_global_id(0);
  Lanes chains[CHAINS];
#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) chains[chain] = own[chain * get_global_size(0)];

  for (uint round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < UNROLL * CHAINS; ++step) {
      chains[step % CHAINS] = fma(chains[step % CHAINS], (Lanes)factor, (Lanes)addend);
    }
  }

#pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) own[chain * get_global_size(0)] = chains[chain];
}
