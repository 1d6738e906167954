// Provides the oracle and the requests that the tests of references share.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "reference/reference.hpp"

namespace escapade {

// The oracle: plain MPFR, with far more bits than the reference has.
struct Exact {
  BigFloat value;

  Exact(const BigFloat& from, mpfr_prec_t bits) : value(bits) { mpfr_set(value.get(), from.get(), MPFR_RNDN); }
  template <class Operation>
  Exact with(Operation operation, const Exact& other) const {
    Exact result = *this;
    operation(result.value.get(), value.get(), other.value.get(), MPFR_RNDN);
    return result;
  }
  Exact operator+(const Exact& other) const { return with(mpfr_add, other); }
  Exact operator-(const Exact& other) const { return with(mpfr_sub, other); }
  Exact operator*(const Exact& other) const { return with(mpfr_mul, other); }
  [[nodiscard]] double log2_size() const { return log2_length(floatexp_of(value), {}); }
};

struct Point {
  Exact x, y;

  Point(Exact re, Exact im) : x(std::move(re)), y(std::move(im)) {}
  Point(const BigComplex& z, mpfr_prec_t bits) : x(z.re, bits), y(z.im, bits) {}
  Point operator+(const Point& other) const { return {x + other.x, y + other.y}; }
  Point operator-(const Point& other) const { return {x - other.x, y - other.y}; }
  Point operator*(const Point& other) const { return {x * other.x - y * other.y, x * other.y + y * other.x}; }
};

using Step = std::function<Point(const Point& z, const Point& c, std::size_t phase)>;

inline Point square_plus_c(const Point& z, const Point& c, std::size_t /*phase*/) { return z * z + c; }

inline ExactComplex at(const std::string& re, const std::string& im) { return {Decimal(re), Decimal(im)}; }

inline ReferenceRequest request_of(const ExactComplex& center, const std::string& zoom, std::uint64_t limit,
                                   const FormulaChoice& choice = {}) {
  const Formula formula = make_formula(choice);
  return {formula, perturbation_of(formula), view_of({.center = center, .zoom = Decimal(zoom)}), 2, limit};
}

inline BigFloat random_number(std::mt19937_64& random, mpfr_prec_t bits) {
  gmp_randstate_t state;
  gmp_randinit_default(state);
  gmp_randseed_ui(state, random());
  BigFloat value(bits);
  mpfr_urandomb(value.get(), state);
  gmp_randclear(state);
  return value * 4.0 - big_of(2);
}

inline void expect_same_reference(const Reference& a, const Reference& b) {
  EXPECT_EQ(std::tie(a.steps, a.limit, a.bits, a.origins, a.phases, a.dips, a.near_bailout, a.margins),
            std::tie(b.steps, b.limit, b.bits, b.origins, b.phases, b.dips, b.near_bailout, b.margins));
  EXPECT_TRUE(std::ranges::equal(a.values, b.values));
  EXPECT_TRUE(std::ranges::equal(a.tail.waypoints, b.tail.waypoints));
  EXPECT_TRUE(std::tie(a.tail.entries, a.tail.places, a.tail.first_waypoints, a.tail.phases) ==
              std::tie(b.tail.entries, b.tail.places, b.tail.first_waypoints, b.tail.phases));
  const auto members = [](const OrbitEnd& end) { return std::tuple(end.entry, end.next, end.gap_x, end.gap_y); };
  EXPECT_TRUE(std::ranges::equal(a.ends, b.ends, {}, members, members));
}

}  // namespace escapade
