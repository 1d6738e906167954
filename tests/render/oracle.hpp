// Compares the renderer's counts with those of plain MPFR iteration.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "support/drawing.hpp"
#include "support/oracle.hpp"

namespace escapade::oracle {

// Compares seeded random pixels. One may differ only where moving by a thousandth of a pixel changes the true count,
// and there must be few of those.
inline void expect_true_counts(const Place& place, const Drawing& drawing, const Step& step = mandelbrot,
                               int pixels = 150) {
  std::mt19937 random(7);
  int agreed = 0;
  for (int i = 0; i < pixels; ++i) {
    const unsigned column = random() % place.size.width;
    const unsigned row = random() % place.size.height;
    const std::int64_t truth = count_at(place, step, column, row);
    const std::int64_t drawn = drawing.counts.at(row * place.size.width + column);
    agreed += drawn == truth;
    if (drawn == truth || count_at(place, step, column + 1e-3, row) != truth ||
        count_at(place, step, column, row - 1e-3) != truth)
      continue;
    ADD_FAILURE() << "column " << column << ", row " << row << ": drew " << drawn << ", truth " << truth;
  }
  EXPECT_GE(agreed, pixels * 8 / 10);
}

}  // namespace escapade::oracle
