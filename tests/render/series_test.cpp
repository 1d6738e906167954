// BLAs with a series against plain MPFR iteration. An error shows as a shift of the point, which is measured in pixels.
#include <numbers>

#include "render/oracle.hpp"

namespace escapade {
namespace {

// Period doubling accumulates here, so minibrots of every period 2^k lie within each other.
constexpr const char* feigenbaum = "-1.40115518909205060052382678789386129";

// The error grows with the distance from the center, so the picture is as wide as a usual one.
oracle::Place wide(const char* re, const char* im, const char* zoom, std::int64_t limit) {
  return {re, im, zoom, limit, {2000, 2}, 35, 2, 192};
}

// The renderer's smooth count differs from the oracle's by a constant.
double smooth_offset() {
  const oracle::Place place{"0.5", "0.5", "100", 100, {1, 1}};
  return records_of(place.words() + "coloring=distance method=perturb").smooth(0) -
         oracle::quadratic_exterior_at(place, 0, 0).smooth;
}

void expect_small_shifts(const oracle::Place& place, int pixels, const std::string& words = "",
                         const std::optional<oracle::Complex>& julia = {}) {
  SCOPED_TRACE(place.words() + words);
  const HostRecords records = records_of(place.words() + "coloring=distance method=perturb " + words);
  const double offset = smooth_offset();
  std::mt19937 random(3);
  int compared = 0;
  for (int tried = 0; tried < 4000 && compared < pixels; ++tried) {
    const unsigned column = random() % place.size.width;
    const RecordDetail& detail = records.details.at(column);
    // Nearer the set the smooth count is not linear within the shift, and farther a float cannot show the shift.
    if (detail.distance < 0.01 || detail.distance > 10) continue;
    const oracle::Exterior truth = oracle::quadratic_exterior_at(place, column, 0, julia);
    const double shift = (records.smooth(column) - offset - truth.smooth) * truth.distance * std::numbers::ln2;
    EXPECT_LT(std::abs(shift), 1e-4) << "column " << column;
    EXPECT_NEAR(detail.distance, truth.distance, 2e-4 + 1e-4 * truth.distance) << "column " << column;
    ++compared;
  }
  EXPECT_EQ(compared, pixels);
}

// In the shallower views, dc is long enough for its terms to matter.
TEST(DeepZoomSeries, ShiftsNoPointOfASpiral) {
  for (const char* zoom : {"1e13", "1e14", "1e15", "1e16", "1e17", "1e19", "1e21"})
    expect_small_shifts(wide(oracle::seahorse_re, oracle::seahorse_im, zoom, 30000), 12);
  expect_small_shifts(wide(oracle::seahorse_re, oracle::seahorse_im, "1e28", 30000), 4);
}

// Beside the cusp the errors of thousands of steps all point one way.
TEST(DeepZoomSeries, ShiftsNoPointBesideAParabolicPoint) {
  expect_small_shifts(wide("0.2500010000000000001", "0.0000000015", "5e14", 100000), 8);
}

TEST(DeepZoomSeries, ShiftsNoPointAmongNestedMinibrots) {
  for (const char* zoom : {"1e8", "1e10"}) expect_small_shifts(wide(feigenbaum, "0", zoom, 100000), 8);
}

TEST(DeepZoomSeries, ShiftsNoPointOfAJuliaSet) {
  // This is the constant's repelling fixed point (1 - sqrt(1 - 4c)) / 2, round which orbits turn slowly.
  expect_small_shifts(wide("-0.501943665716121663267406900713", "0.062378756549480475139521332667", "1e22", 100000), 8,
                      "julia=-0.75,0.125", oracle::Complex{-0.75, 0.125});
}

TEST(DeepZoomSeries, LeavesFewMovesAmongNestedMinibrots) {
  const Report report =
      draw(fmt::format("center={},0 zoom=1e12 size=12x8 max-iter=2e6 method=perturb", feigenbaum)).report;
  EXPECT_TRUE(report.steps.taken < report.steps.iterations / 20);
}

// These minibrots, of periods 25, 477 and 998, are too large for a linear transform. Each picture passes along the
// side of one, where orbits stay for many periods.
TEST(DeepZoomSeries, ShiftsNoPointBesideALargeMinibrot) {
  expect_small_shifts(wide("-1.543692061437", "0.0000000000055", "2e14", 20000), 12);
  expect_small_shifts(wide("-1.250659646176394", "0.02011996311289", "6e16", 100000), 12);
  expect_small_shifts(wide("-0.7436438870371585", "0.1318259042053120", "2e18", 200000), 8);
}

TEST(DeepZoomSeries, TakesAPeriodOfALargeMinibrotAsOneMove) {
  const Report report =
      draw("center=-1.250659646176394,0.020119963112871 zoom=1e15 size=8x8 max-iter=477000 cycles=off").report;
  EXPECT_TRUE(report.steps.taken <= 64 * 1001 && report.steps.iterations == 64 * 477000);
}

// The multiplier is a product of the derivatives of series for the first minibrot, which is too large for the
// transform, and of quadratic periods for the second.
TEST(DeepZoomSeries, ConfirmsThePeriodOfAShallowMinibrot) {
  for (const auto& [view, period] : {std::pair("center=-0.7436423016,0.1318265198 zoom=1.5e6", 39),
                                     {"center=-0.7436438870371587,0.131825904205312 zoom=1e16", 998}}) {
    const std::string words = fmt::format("{} size=32x18 max-iter={} method=perturb", view, 3000 * period);
    const HostRecords records = records_of(words);
    EXPECT_EQ(records.counts, records_of(words + " cycles=off").counts);
    const auto interior = std::ranges::count(records.counts, 3000 * period);
    EXPECT_GT(interior, 50);
    EXPECT_GT(std::ranges::count(records.details, period, &RecordDetail::period), interior * 2 / 3);
  }
}

}  // namespace
}  // namespace escapade
