// Tests formulas with parameters, a start, zprev and convergence.
#include <gmock/gmock.h>

#include <set>

#include "render/oracle.hpp"

namespace escapade {
namespace {

using oracle::Complex;
using oracle::Real;

Complex exactly(const char* re, const char* im = "0") { return {Real(std::string(re)), Real(std::string(im))}; }

Complex newton_for_cube(const Complex& z) { return z - (z * z * z - Complex{1}) / (Complex{3} * z * z); }

struct Rule {
  std::string words;
  std::array<const char*, 2> deep_center;  // Counts vary from pixel to pixel here at zoom 1e50.
  double bailout = 2;
  oracle::Step step;
  std::function<Complex(const Complex&)> start, memory;
  const char* converge = "0";

  [[nodiscard]] oracle::Place place(const char* zoom, std::int64_t limit) const {
    return {deep_center[0], deep_center[1], zoom, limit, {48, 27}, 0, bailout, 448, start, memory, converge};
  }
};

std::map<std::string, Rule> rules() {
  const auto fixed = [](const char* value) { return [=](const Complex&) { return exactly(value); }; };
  const auto phoenix = [](const Complex& previous) { return Complex{-0.5} * previous; };
  return {{"parameter",
           {"formula=z^2+a*c param=a=0.9,0.13",
            {"-0.82603196614244678142689562771753598781264453290025826863877257",
             "0.26112467289017056297164586952359153853146467776380368110557553"},
            2,
            [](const Complex& z, const Complex& c, std::int64_t) { return z * z + exactly("0.9", "0.13") * c; }}},
          {"start",
           {"start=0.1+0.05i+c/3",
            {"-0.24874927473533147127953963971925068624191767486753997478121621",
             "0.64174402623896027347034010730758162819741016306630375479539342"},
            2,
            oracle::mandelbrot,
            [](const Complex& c) { return exactly("0.1", "0.05") + c / Complex{3}; }}},
          // The two critical points have opposite orbits.
          {"root",
           {"formula=z^3+c*z start=critical",
            {"1.58358167150271664524677888269145475682365665932775475717681423",
             "0.52569189184602710813949301182739577231163356717895431223055754"},
            10,
            [](const Complex& z, const Complex& c, std::int64_t) { return z * z * z + c * z; },
            [](const Complex& c) {
              const Complex square = c / Complex{-3};
              const Real im = sqrt((sqrt(norm(square)) - square.re) / 2);
              return Complex{square.im / (im * 2), im};
            }}},
          {"lambda",
           {"formula=lambda",
            {"2.67436382066828787230065610514342171594819957700854641512101475",
             "0.76037096394445680295617300184857628329162665011465244418431568"},
            100,
            [](const Complex& z, const Complex& c, std::int64_t) { return c * z * (Complex{1} - z); },
            fixed("0.5")}},
          {"phoenix",
           {"formula=z^2+c+p*zprev param=p=-0.5",
            {"-0.02655476307614017458853186820584297634919856180535155357221214",
             "0.40914659946334162358074975223080931221532492052093502098226475"},
            4,
            oracle::mandelbrot,
            {},
            phoenix}},
          {"phoenix julia",
           {"formula=z^2+c+p*zprev param=p=-0.5 julia=0.5667,0",
            {"0.13046417730729418173529192880610314634008247926916637808108218",
             "0.69214298394039368461347483321818755782552339151758703586599673"},
            4,
            oracle::julia("0.5667", "0"),
            {},
            phoenix}},
          {"newton",
           {"formula=newton",
            {"-0.79407245592055893450661705743098868251174192188166746539079060",
             "0.01024270509500970937202102609436684447854498199052868395437041"},
            1e10,
            [](const Complex& z, const Complex&, std::int64_t) { return newton_for_cube(z); },
            {},
            {},
            "1e-6"}},
          {"nova",
           {"formula=nova",
            {"-0.49823245399556312478135524701833329219053907361524889972273886",
             "0.06996603085100301994611870609118265192911590066617603107431659"},
            1e10,
            [](const Complex& z, const Complex& c, std::int64_t) { return newton_for_cube(z) + c; },
            fixed("1"),
            {},
            "1e-6"}},
          {"magnet",
           {"formula=magnet",
            {"1.53346315011569725822407480365226181793306306295463140183620305",
             "1.28694916226759808288634857110305767439548061287062120138538700"},
            100,
            [](const Complex& z, const Complex& c, std::int64_t) {
              return oracle::raised((z * z + c - Complex{1}) / (z + z + c - Complex{2}), 2);
            },
            fixed("0"),
            {},
            "1e-6"}}};
}

void expect_true(const Rule& rule, const oracle::Place& place, const std::string& more, int pixels) {
  const std::string words = fmt::format("{} {}{}", rule.words, place.words(), more);
  SCOPED_TRACE(words);
  const Drawing drawing = draw(words);
  EXPECT_GT(std::set(drawing.counts.begin(), drawing.counts.end()).size(), 5);
  oracle::expect_true_counts(place, drawing, rule.step, pixels);
}

TEST(Rules, GiveTheCountsOfMpfrDirectly) {
  for (const auto& [name, rule] : rules()) expect_true(rule, rule.place("1.1", 400), "method=direct", 80);
}

TEST(Rules, GiveThePlainKernelsPictureUnderAnyOrderAndPass) {
  // With this parameter, escape is final for only some of the pixels.
  for (const char* scene : {"formula=z^2+a*c param=a=1.4,0.9", "formula=phoenix coloring=period", "formula=magnet"}) {
    const std::string words = fmt::format("{} size=97x55 max-iter=1500 ", scene);
    const Drawing plain = draw(words + "kernel=plain schedule=static");
    Wish wish(words + "order=shuffled schedule=compact");
    wish.execution.pass_steps = 64;
    const Drawing tuned = draw(wish);
    EXPECT_EQ(tuned.counts, plain.counts) << scene;
    EXPECT_TRUE(tuned.colors == plain.colors) << scene;
  }
}

TEST(Rules, CompileNothingForANewValue) {
  draw("formula=z^2+a*c param=a=0.11,0.05 size=32x18 max-iter=100");
  for (const char* value : {"0", "1", "-3", "0,1", "0.5,0.25", "1e-9"})
    EXPECT_EQ(draw(fmt::format("formula=z^2+a*c param=a={} size=32x18 max-iter=100", value)).report.programs_compiled,
              0)
        << value;
}

TEST(Rules, FindCyclesWithoutChangingACount) {
  // Magnet's cycles stay interior, and a tolerance below that of cycles must still end a fixed point's orbits.
  for (const char* scene : {"formula=phoenix", "formula=magnet", "formula=magnet converge=1e-13"}) {
    const std::string words = fmt::format("{} size=64x36 max-iter=20000 ", scene);
    const Drawing on = draw(words);
    const Drawing off = draw(words + "cycles=off");
    EXPECT_EQ(on.counts, off.counts) << scene;
    EXPECT_TRUE(2 * on.report.steps.taken < off.report.steps.taken) << scene;
  }
}

// The orbit settles on the cycle 0, -1 of z² - 1, since zprev·z is 0 there.
TEST(Rules, FindThePeriodOfAnOrbitWithZprev) {
  EXPECT_EQ(records_of("formula=z^2+c+0.1*z*zprev center=-1.01,0.01 size=1x1 max-iter=5000").details.at(0).period, 2U);
}

TEST(Convergence, HasASmoothCountAndADistanceThatAgree) {
  // The rows lie in one basin each, where orbits converge quadratically and linearly.
  for (const char* scene : {"formula=newton center=1.6,0.5 zoom=1000", "formula=nova center=0.15,0.05 zoom=12000"}) {
    const HostRecords row = records_of(fmt::format("{} size=400x1 max-iter=200 relief=on", scene));
    EXPECT_GT(std::set(row.counts.begin(), row.counts.end()).size(), 1) << scene;
    for (std::size_t pixel = 1; pixel < row.counts.size(); ++pixel) {
      const RecordDetail& detail = row.details[pixel];
      ASSERT_NE(detail.attractor, 0U);
      // The count falls along the normal, by about 1 over the distance.
      const double fall = row.smooth(pixel - 1) - row.smooth(pixel);
      EXPECT_NEAR(fall * detail.distance, std::cos(detail.normal), 0.6) << scene << " at " << pixel;
    }
  }
}

TEST(Convergence, GivesEachRootItsOwnHue) {
  const Job job = job_of(Wish("formula=newton(z*(z-1)*(z-1.1)*(z+3))").scene);
  EXPECT_EQ(job.scene.look.coloring, Coloring::Roots);
  std::vector<double> roots;
  roots.reserve(job.attractors.points.size());
  for (const std::complex<double> point : job.attractors.points) roots.push_back(std::round(point.real() * 1e4) / 1e4);
  EXPECT_THAT(roots, testing::ElementsAre(0, 1, 1.1, -3));

  // The three basins of z³ - 1 take the three keys, in the order of their roots' angles.
  for (std::ptrdiff_t key = 0; const char* center : {"1.5,0", "-0.75,1.3", "-0.75,-1.3"}) {
    const Drawing basin = draw(fmt::format("formula=newton center={} zoom=4 size=9x9 palette=f00,0f0,00f", center));
    const auto middle = basin.colors.begin() + 3 * (9 * 4 + 4);
    EXPECT_EQ(std::max_element(middle, middle + 3) - middle, key++) << center;
  }
  EXPECT_EQ(job_of(Wish("formula=magnet").scene).scene.look.coloring, std::nullopt);
}

// The norm of the divisor passes the range of a float long before z reaches the bailout.
TEST(Convergence, IsNotFeignedByAnOverflow) {
  const std::string words =
      "formula=z-(z^4-1)/(4*z^3) converge=1e-4 bailout=1e9 center=0.002,0.001 zoom=4000 size=8x8 max-iter=200";
  EXPECT_GT(std::ranges::min(draw(words + " precision=single").counts), 50);
}

TEST(Convergence, IsSuggestedWhereAPictureLacksIt) {
  const auto warnings = [](const std::string& words) { return job_of(Wish(words).scene).warnings; };
  EXPECT_THAT(warnings("formula=z-(z^3-1)/(3*z^2)"),
              testing::ElementsAre(testing::EndsWith("add --converge 1e-6 --bailout 1e10")));
  EXPECT_THAT(warnings("center=-0.1,0 zoom=20"), testing::ElementsAre(testing::EndsWith("add --converge 1e-6")));
  for (const char* words : {"zoom=1", "formula=newton", "center=-1,0 zoom=40", "formula=c*sin(z) bailout=50"})
    EXPECT_THAT(warnings(words), testing::IsEmpty()) << words;
}

TEST(DeepRules, GiveTheCountsOfMpfrAt1e50) {
  for (const auto& [name, rule] : rules()) expect_true(rule, rule.place("1e50", 3000), "", 30);
}

// Here the reference starts on a pole, and deltas are as large as z.
TEST(DeepRules, GiveTheCountsOfMpfrAroundAPole) {
  const Rule rule = rules().at("newton");
  for (const char* center : {"0", "1e-9"}) {
    oracle::Place place = rule.place("1", 200);
    std::tie(place.re, place.im) = std::pair(center, "0");
    expect_true(rule, place, "method=perturb", 200);
  }
  oracle::Place close = rule.place("1e7", 500);
  std::tie(close.re, close.im, close.bailout) = std::tuple("0", "0", 1e15);
  expect_true(rule, close, "method=perturb", 200);
}

// The center's orbit falls into the critical fixed point 1, and so would shrink a spread to below any precision.
TEST(DeepRules, NeedNoMoreBitsBesideACriticalFixedPoint) {
  for (const char* rule : {"", " converge=off"}) {
    const Job job = job_of(Wish(fmt::format("formula=magnet center=1.43,-0.30 zoom=1e15 max-iter=100{}", rule)).scene);
    EXPECT_LT(compute_reference(job.reference.value()).bits, 300) << rule;
  }
}

// The center escapes, after a few periods beside a minibrot that lies elsewhere in the view.
TEST(DeepRules, KeepAMinibrotThatIsOffCenterUnderZprev) {
  const oracle::Place place{"0.000000000000000000000035586738847874665785568239868727256325135146009792",
                            "1.000000000000000000000011894278810576461176961356891218442333586725252389",
                            "1.3e44",
                            4000,
                            {48, 27},
                            0,
                            4,
                            448};
  const Drawing drawing = draw(place.words() + "formula=z^2+c+p*zprev param=p=0");
  EXPECT_GT(std::ranges::count(drawing.counts, place.limit), 2);
  oracle::expect_true_counts(place, drawing, oracle::mandelbrot, 100);
}

// A digit of the parameter that no double holds moves the picture by some pixels.
TEST(DeepRules, TakeAParameterExactly) {
  const Rule rule = rules().at("parameter");
  const std::string re = "0.9" + std::string(49, '0') + "3";
  Rule moved = rule;
  moved.words = fmt::format("formula=z^2+a*c param=a={},0.13", re);
  moved.step = [&](const Complex& z, const Complex& c, std::int64_t) {
    return z * z + exactly(re.c_str(), "0.13") * c;
  };
  const oracle::Place place = rule.place("1e50", 3000);
  expect_true(moved, place, "", 30);
  EXPECT_NE(draw(moved.words + " " + place.words()).counts, draw(rule.words + " " + place.words()).counts);
}

TEST(DeepRules, GiveTheRecordsOfDirectIteration) {
  for (const char* name : {"phoenix", "nova"}) {
    const Rule rule = rules().at(name);
    const std::string words = fmt::format("{} {}relief=on method=", rule.words, rule.place("1e8", 1000).words());
    const HostRecords direct = records_of(words + "direct");
    const HostRecords perturbed = records_of(words + "perturb");
    std::size_t stable = 0;
    for (std::size_t pixel = 0; pixel < direct.counts.size(); ++pixel) {
      const RecordDetail& one = direct.details[pixel];
      const RecordDetail& other = perturbed.details[pixel];
      if (one.distance < 1e-3) continue;
      ++stable;
      EXPECT_NEAR(perturbed.smooth(pixel), direct.smooth(pixel), 0.01) << name << " at " << pixel;
      EXPECT_NEAR(other.distance, one.distance, 0.02 * one.distance) << name << " at " << pixel;
    }
    EXPECT_GT(stable, direct.counts.size() / 4) << name;
  }
}

TEST(DeepRules, GiveOnePictureWithATailAndWhereverAPassEnds) {
  for (const char* name : {"parameter", "phoenix"}) {
    const Rule rule = rules().at(name);
    const oracle::Place place = rule.place("1e50", 3000);
    Wish wish(rule.words + " " + place.words());
    Job job = job_of(wish.scene);
    job.reference.value().head_values = 0;
    job.reference->cache_key += " with a short head";
    const Drawing whole = draw(job, wish.execution);
    EXPECT_TRUE(whole.report.plan.has_tail) << name;
    oracle::expect_true_counts(place, whole, rule.step, 30);
    wish.execution.pass_steps = 64;
    EXPECT_EQ(draw(job, wish.execution).counts, whole.counts) << name;
  }
}

}  // namespace
}  // namespace escapade
