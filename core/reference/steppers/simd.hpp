// Provides the vectors of doubles in which digits are squared, and picks the instruction set for them.
#pragma once

#include <cstddef>

// Functions on vectors are inlined, so that they are compiled for the instruction set of their caller.
#define SIMD_INLINE __attribute__((always_inline))

namespace escapade {

template <std::size_t count>
struct Simd {
  static constexpr std::size_t lanes = count;
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attributes from an alias here.
  typedef double Doubles __attribute__((vector_size(8 * lanes)));
  // NOLINTNEXTLINE(modernize-use-using)
  typedef double Unaligned __attribute__((vector_size(8 * lanes), aligned(8), may_alias));

  SIMD_INLINE static const Unaligned& at(const double* first) { return *reinterpret_cast<const Unaligned*>(first); }
  SIMD_INLINE static Unaligned& at(double* first) { return *reinterpret_cast<Unaligned*>(first); }
};

// Tests lower this, to run the code of other processors. No stepper may exist while it changes.
inline std::size_t most_simd_lanes = 8;

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2,fma")]] void with_avx2(const Work& work) {
  work(Simd<4>());
}

template <class Work>
[[gnu::target("avx512f")]] void with_avx512(const Work& work) {
  work(Simd<8>());
}
#endif

// Calls a lambda that is marked SIMD_INLINE with the processor's widest Simd.
template <class Work>
void with_best_simd(const Work& work) {
#ifdef __x86_64__
  if (most_simd_lanes >= 8 && __builtin_cpu_supports("avx512f")) return with_avx512(work);
  if (most_simd_lanes >= 4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(work);
#endif
  work(Simd<2>());
}

}  // namespace escapade
