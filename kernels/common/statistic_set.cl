// A program knows which orbit statistics its records have.

#include "shared/statistics.h"

#if !defined(STATISTIC_SET)
#error "STATISTIC_SET: a mask with bit k set when records have statistic k"
#endif

#define HAS_STATISTIC(kind) (STATISTIC_SET >> (kind)&1)
#define STATISTIC_COUNT popcount(STATISTIC_SET)
#define PLACE_OF_STATISTIC(kind) popcount(STATISTIC_SET&((1 << (kind)) - 1))
