#include <gmock/gmock.h>

#include <numbers>
#include <numeric>
#include <random>

#include "base/error.hpp"
#include "minibrot/reframe.hpp"

namespace escapade {
namespace {

using Spot = std::complex<double>;

Spot spot_power(Spot z, unsigned power) {
  Spot result = 1;
  for (unsigned k = 0; k < power; ++k) result *= z;
  return result;
}

// z_n over its derivative by c. Once z is huge, each further step divides that by the power.
Spot gleason_ratio(Spot c, unsigned power, unsigned period) {
  Spot z = c;
  Spot slope = 1;
  for (unsigned n = 1; n < period; ++n) {
    if (std::norm(z) > 1e20) return z / slope / std::pow(power, period - n);
    slope = static_cast<double>(power) * spot_power(z, power - 1) * slope + 1.0;
    z = spot_power(z, power) + c;
  }
  return z / slope;
}

// All the roots of z_period(c) at once, by Aberth's method.
std::vector<Spot> gleason_roots(unsigned power, unsigned period) {
  std::vector<Spot> roots(std::lround(std::pow(power, period - 1)));
  for (std::size_t k = 0; k < roots.size(); ++k) {
    roots[k] = std::polar(std::pow(2.05, 1.0 / (power - 1)), 2 * std::numbers::pi * (k + 0.3) / roots.size());
  }
  for (double worst = 1; worst > 1e-26;) {
    worst = 0;
    for (Spot& root : roots) {
      Spot push = 0;
      for (const Spot& other : roots) push += &other == &root ? 0 : std::conj(root - other) / std::norm(root - other);
      const Spot ratio = gleason_ratio(root, power, period);
      const Spot move = ratio / (1.0 - ratio * push);
      root -= move;
      worst = std::max(worst, std::norm(move));
    }
  }
  return roots;
}

// The period, up to `most`, on which the orbit of 0 settles; else 0.
unsigned settled_period(Spot c, unsigned power, unsigned most, int steps) {
  Spot z = 0;
  for (int n = 0; n < steps && std::norm(z) < 4; ++n) z = spot_power(z, power) + c;
  Spot later = z;
  for (unsigned period = 1; period <= most && std::norm(later) < 4; ++period) {
    later = spot_power(later, power) + c;
    if (std::abs(later - z) < 1e-9) return period;
  }
  return 0;
}

// A circle that just clears a bulb passes through its parent.
bool touches_a_parent(Spot nucleus, unsigned power, unsigned period) {
  double gain = 1;
  Spot z = nucleus;
  Spot slope = 1;
  for (unsigned n = 1; n < period; ++n, z = spot_power(z, power) + nucleus) {
    const Spot by_z = static_cast<double>(power) * spot_power(z, power - 1);
    gain *= std::abs(by_z);
    slope = slope * by_z + 1.0;
  }
  const double radius = power / (2 * std::abs(slope) * std::pow(gain, 1.0 / (power - 1)));
  for (int ray = 0; ray < 32; ++ray) {
    const unsigned beyond =
        settled_period(nucleus + std::polar(radius, ray * std::numbers::pi / 16), power, period, 5000);
    if (beyond != 0 && beyond < period && period % beyond == 0) return true;
  }
  return false;
}

struct KnownNucleus {
  Spot c;
  unsigned period = 0;
  bool is_bulb = false;
};

// By rising period. The number of bulbs is checked against the count of the places where they sprout.
std::vector<KnownNucleus> known_nuclei(unsigned power, unsigned most) {
  std::vector<KnownNucleus> known;
  for (unsigned period = 1; period <= most; ++period) {
    int bulbs = 0;
    for (const KnownNucleus& parent : known) {
      const unsigned k = period % parent.period == 0 ? period / parent.period : 0;
      for (unsigned j = 1; j < k; ++j) bulbs += std::gcd(j, k) == 1 ? static_cast<int>(power) - 1 : 0;
    }
    for (const Spot c : gleason_roots(power, period)) {
      if (settled_period(c, power, period, 0) != period) continue;
      known.push_back({c, period, touches_a_parent(c, power, period)});
      bulbs -= known.back().is_bulb ? 1 : 0;
    }
    EXPECT_EQ(bulbs, 0) << "power " << power << ", period " << period;
  }
  return known;
}

Framing framing_at(const std::string& center, const std::string& zoom) {
  Framing framing;
  framing.center = parse_complex(center);
  framing.zoom = Decimal(zoom);
  return framing;
}

Minibrot minibrot_of(const Framing& framing, unsigned power = 2, std::uint64_t max_period = 100'000) {
  return find_minibrot(make_formula({"mandelbrot", power}), view_of(framing), max_period);
}

Framing framing_of(const Minibrot& minibrot, const Framing& from, double part) {
  return moved_to_minibrot({from}, minibrot, part).framing;
}

Spot spot_of(const BigComplex& z) { return {z.re.to_double(), z.im.to_double()}; }

bool view_shows(const View& view, Spot c) {
  const Spot d = (c - spot_of(view.center)) * std::ldexp(1, static_cast<int>(-view.exponent));
  const Mat2& m = view.matrix;
  const double determinant = m.xx * m.yy - m.xy * m.yx;
  return std::abs((m.yy * d.real() - m.xy * d.imag()) / determinant) <= view.size.width / 2.0 &&
         std::abs((m.xx * d.imag() - m.yx * d.real()) / determinant) <= view.size.height / 2.0;
}

Framing random_framing_near(Spot c, std::mt19937& random) {
  const auto between = [&](double least, double most) { return std::uniform_real_distribution(least, most)(random); };
  const double zoom = std::pow(10, between(0.3, 3));
  c += std::polar(between(0, 4 / zoom), between(0, 7));
  Framing framing = framing_at(fmt::format("{},{}", c.real(), c.imag()), fmt::format("{}", zoom));
  framing.rotate = between(0, 360);
  framing.mirror = between(0, 1) < 0.5;
  framing.stretch = std::max(1.0, between(-3, 5));
  framing.stretch_angle = between(0, 180);
  framing.size = Size{static_cast<std::uint32_t>(between(50, 400)), 100};
  return framing;
}

TEST(Minibrot, IsTheLowestInViewAmongAllRootsOfTheGleasonPolynomials) {
  std::mt19937 random(7);
  for (const auto& [power, most] : {std::pair(2U, 9U), {3U, 6U}, {6U, 4U}}) {
    const std::vector<KnownNucleus> known = known_nuclei(power, most);
    int found = 0;
    constexpr int trials = 400;
    for (int trial = 0; trial < trials; ++trial) {
      SCOPED_TRACE(fmt::format("power {}, trial {}", power, trial));
      const Framing framing = random_framing_near(known[random() % known.size()].c, random);
      const View view = view_of(framing);
      const auto rank = [&](const KnownNucleus& it) {
        return std::pair(it.period, std::abs(it.c - spot_of(view.center)));
      };
      const KnownNucleus* lowest = nullptr;
      for (const KnownNucleus& it : known) {
        if (!it.is_bulb && view_shows(view, it.c) && (lowest == nullptr || rank(it) < rank(*lowest))) lowest = &it;
      }
      if (lowest == nullptr) {
        EXPECT_THROW(minibrot_of(framing, power, most), InputError);
        continue;
      }
      const Minibrot minibrot = minibrot_of(framing, power, most);
      EXPECT_EQ(minibrot.period, lowest->period);
      EXPECT_LT(std::abs(spot_of(minibrot.nucleus) - lowest->c), 1e-12);
      ++found;
    }
    EXPECT_GT(found, trials / 4);
    EXPECT_LT(found, trials);
  }
}

TEST(Minibrot, OfPeriodThreeHasItsKnownNucleusAndSize) {
  const Minibrot minibrot = minibrot_of(framing_at("-1.75,0", "20"));
  EXPECT_EQ(minibrot.period, 3);
  // The real root of c³ + 2c² + c + 1.
  EXPECT_EQ(nucleus_of(minibrot).text(), "-1.7548776662466927600495,0");
  EXPECT_NEAR(in_units(minibrot.size, 0).real(), 0.0190355, 1e-7);
  EXPECT_EQ(degrees_of(minibrot), 0);
}

// With period n, the last minibrot of the antenna lies 6π²/4^(n+1) from the tip, and has the size 6π²/16^n.
TEST(Minibrot, AtTheTipFollowsTheKnownAsymptotes) {
  const Minibrot minibrot = minibrot_of(framing_at("-2,0", "1e400"));
  const double log2_factor = std::log2(6 * std::numbers::pi * std::numbers::pi);
  const auto period = static_cast<double>(minibrot.period);
  EXPECT_EQ(period, std::ceil((log2_factor + 400 * std::log2(10) - std::log2(32 / 9.0)) / 2) - 1);
  EXPECT_NEAR(log2_length(complex_of(minibrot.nucleus + big_of(complex_of(2)))), log2_factor - 2 * (period + 1), 1e-9);
  EXPECT_NEAR(log2_length(minibrot.size), log2_factor - 4 * period, 1e-9);
}

// z after this many steps, in plain MPFR at twice the precision.
ComplexExp long_orbit_end(const BigComplex& c, unsigned power, std::uint64_t steps) {
  BigComplex z = rounded_to(c, 2 * c.re.bits());
  for (std::uint64_t n = 1; n < steps && complex_of(z).exponent < 4; ++n) z = raised(z, power) + c;
  return complex_of(z);
}

TEST(Minibrot, WhenDeepIsACopyOfTheSetThatItsOwnFramingFindsAgain) {
  // At these centers the orbit of 0 ends on a repelling cycle, so minibrots lie near at any depth. The second is a
  // square root of exp(2πi/3) − 1.
  const std::string cubic = fmt::format("{},{}", std::sqrt(Spot(-1.5, std::sqrt(0.75))).real(),
                                        std::sqrt(Spot(-1.5, std::sqrt(0.75))).imag());
  for (const auto& [power, center, zoom] : {std::tuple(2U, std::string("0,1"), "1e500"), {3U, cubic, "1e14"}}) {
    SCOPED_TRACE(power);
    const Framing start = framing_at(center, zoom);
    const Minibrot minibrot = minibrot_of(start, power);
    // In the copy's own coordinates, period 2 has its nucleus where c^(p−1) = −1.
    const auto returns = [&, power = power](Spot at, std::uint64_t periods) {
      const BigComplex c = minibrot.nucleus + big_of(minibrot.size * complex_of(at.real(), at.imag()));
      return log2_length(long_orbit_end(c, power, periods * minibrot.period));
    };
    const Spot head = power == 2 ? Spot(-1) : Spot(0, 1);
    EXPECT_LT(returns(0, 1), returns(head, 1) - 70);
    EXPECT_LT(returns(head, 2), returns(head, 1) - 20);

    const Framing framed = framing_of(minibrot, start, 1);
    const Framing again = framing_of(minibrot_of(framed, power), framed, 1);
    EXPECT_EQ(again.center, framed.center);
    EXPECT_EQ(again.zoom, framed.zoom);
    EXPECT_EQ(again.rotate, framed.rotate);
    const auto depth = [](const Framing& framing) { return view_of(framing).log2_radius(); };
    EXPECT_NEAR(depth(framing_of(minibrot, start, 0.75)), std::lerp(depth(start), depth(framed), 0.75), 1e-4);
  }
}

TEST(Minibrot, IsRefusedOutsideTheSetInsideItAndPastTheBound) {
  const auto complaint = [](const char* part) { return testing::ThrowsMessage<InputError>(testing::HasSubstr(part)); };
  for (const char* center : {"1,1", "1e9,0", "0,0.3", "-1,0"}) {
    EXPECT_THAT([&] { minibrot_of(framing_at(center, "30")); }, complaint("holds no minibrot")) << center;
  }
  EXPECT_THAT([] { minibrot_of(framing_at("0,1", "1e100"), 2, 50); }, complaint("period up to 50"));
}

TEST(Minibrot, SearchTellsItsStagesAndCanBeCancelled) {
  std::stop_source stop;
  std::string last_stage;
  const auto observe = [&](const Status& status) {
    last_stage = status.stage;
    if (last_stage != "periods") stop.request_stop();
  };
  const View view = view_of(framing_at("0,1", "1e500"));
  EXPECT_THROW(find_minibrot(make_formula({}), view, 100'000, Progress(observe, stop.get_token())), Stopped);
  EXPECT_THAT(last_stage, testing::EndsWith(", pass 1"));
}

TEST(Multibrot, IsKnownHoweverItIsWritten) {
  const auto power = [](const char* text) { return multibrot_power(make_formula({text, {}, {}}).steps[0]); };
  EXPECT_EQ(power("mandelbrot"), 2);
  EXPECT_EQ(power("c + z*z*z"), 3);
  EXPECT_EQ(power("(z^2)^3 + c"), 6);
  EXPECT_EQ(power("(z + 1)*(z - 1) + 1 + c"), 2);
  for (const char* other : {"tricorn", "ship", "z^2 - c", "2*z^2 + c", "z^2.5 + c", "z^3 + 1e-90*z + c", "c*sin(z)"}) {
    EXPECT_EQ(power(other), std::nullopt) << other;
  }
}

TEST(Reframe, MovesToAPixelOfATurnedMirroredViewAndKeepsEveryDigit) {
  Framing framing = framing_at("1,1e-600", "1e500");
  framing.size = Size{8, 4};
  framing.rotate = 90;
  framing.mirror = true;
  // Pixels are 1e-500 apart. This one is 2 to the right, which is +Im, and 1 up, which is +Re.
  const Framing moved = moved_to_pixel({framing}, {5.5, 0.5}, Decimal("2.5e3")).framing;
  EXPECT_EQ(moved.zoom, Decimal("2.5e503"));
  const BigComplex shift = view_of(moved).center - view_of(framing).center;
  const Spot pixels = in_units(complex_of(shift) / complex_of(floatexp_of(BigFloat(Decimal("1e-500"), 64)), {}), 0);
  EXPECT_LT(std::abs(pixels - Spot(1, 2)), 1e-12);
  EXPECT_EQ(moved_to_pixel({framing}, {3.5, 1.5}, Decimal("1")).framing.center, framing.center);
}

}  // namespace
}  // namespace escapade
