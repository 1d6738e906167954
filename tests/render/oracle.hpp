// Compares the renderer's counts with those of plain MPFR iteration.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "support/drawing.hpp"
#include "support/oracle.hpp"

namespace escapade::oracle {

// A minibrot of period 8,007 lies here in Seahorse Valley, and the way there passes one of period 998.
constexpr const char* seahorse_re = "-0.74364388703715870475219150611477977821525620794818129";
constexpr const char* seahorse_im = "0.13182590420531197049313205638514067897295227932891897";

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
