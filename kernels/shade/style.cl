// Shading reads a style and the records of all lanes at once.

#include "common/floats.cl"
#include "common/logarithm.cl"
#include "common/statistic_set.cl"
#include "shared/look.h"
#include "shared/records.h"

#if !defined(TRANSPARENT)
#error "TRANSPARENT: 1 when pixels have an alpha"
#elif !defined(READS_NEIGHBORS)
#error "READS_NEIGHBORS: 1 when some layer needs the slope of a value"
#endif

typedef struct {
  global const ShadeParams* look;
  global const float4* rings;   // Each palette is a ring in linear RGB, with its first color repeated at the end.
  global const float* numbers;  // These are the numbers of the layers.
  global const float* quantiles;
} Style;

#define STYLE_PARAMETERS                                                                                               \
  global const ShadeParams *restrict looks, global const float4 *restrict rings, global const float *restrict numbers, \
      global const float *restrict quantiles
#define STYLE_OF_FRAME(frame)                                                             \
  {                                                                                       \
    &looks[frame], rings + looks[frame].first_color, numbers + looks[frame].first_number, \
        quantiles + looks[frame].first_quantile                                           \
  }

// A value that rises by 1 from a record to this neighbor adds (x, y) to its slope, in pixels to the right and upwards.
typedef struct {
  uints index;
  reals x, y;
} Neighbor;

// RecordLanes locates the lanes' records, and says how the picture is scaled and turned against their grid.
typedef struct {
  global const long* counts;
  global const RecordDetail* details;
  global const float* statistics;
  float magnification;
  float turn;  // The angle is in turns.
#if READS_NEIGHBORS
  Neighbor neighbors[2];
#endif
} RecordLanes;

#define RECORD_PARAMETERS global const long *counts, global const RecordDetail *details, global const float *statistics

// These parameters say where a value is wanted.
#define AT_RECORDS const Style *style, const RecordLanes *records, uints index
#define HERE style, records, index
