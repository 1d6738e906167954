// This file defines the number type `real`, and the macros that programs share.

// Counts are the same on every device only when each rounding is the one that is written.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

// AT is base[index] by a 32-bit byte offset, the form that `compare --addressing` finds fastest. A band has at most
// 2^28 pixels, so this is safe for elements of up to 16 bytes, whatever the size of the picture.
#define AT(type, base, index) (*(global type*)((global char*)(base) + (index) * (uint)sizeof(type)))

#if DOUBLE_PRECISION
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define REAL_SIZED_INT long
#else
#define REAL float
#define REAL_SIZED_INT int
#endif

typedef REAL real;
typedef JOIN(REAL, 2) real2;
typedef JOIN(REAL, 4) real4;
