// Tests parameters, starts and convergence as the command line and the files have them.
#include <gmock/gmock.h>

#include "app/process.hpp"
#include "support/pictures.hpp"

namespace escapade {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(RuleFlags, RefuseBadInputWithItsCause) {
  const Shell shell;
  const std::vector<std::pair<const char*, const char*>> cases{
      {"--formula 'z^2 + a*c'", "a is not known here; give it a value"},
      {"--param a=1", "--param: the formula does not use a"},
      {"--param a", "give a name and a value"},
      {"--param a=1,2,3", "is no value"},
      {"--param 'a);x=1'", "is not a name"},
      {"--param sin=1", "has a meaning already"},
      {"--start z", "cannot use z"},
      {"--converge 0", "above 0"},
      {"--converge -1e-6", "above 0"},
      {"--formula nova --kernel polar", "only z^2 + c"},
      {"--formula 'newton(sin(z))' --zoom 1e30", "cannot be perturbed, because it uses"},
      {"--convrege 1", "did you mean --converge?"},
      {"--soundtrack x", "is not a flag of render; `escapade render --help` lists them"}};
  for (const auto& [words, cause] : cases) {
    const Outcome outcome = shell.without_opencl(std::string("render ") + words);
    EXPECT_EQ(outcome.code, 2) << words;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST(RuleFlags, FollowTheFormulaThroughAScene) {
  const Shell shell;
  const auto scene = [&](const std::string& words) { return shell.without_opencl("info " + words).out; };
  const std::string stored =
      scene("--formula 'z^2 + a*c + b' --param A=0.1+2i --param b=-3 --start a --converge 1e-9 | tee a.toml");
  EXPECT_THAT(stored, AllOf(HasSubstr(R"(param = ["a=0.1,2", "b=-3,0"])"), HasSubstr("start = \"a\""),
                            HasSubstr("converge = 1e-09")));
  EXPECT_EQ(scene("a.toml"), stored);
  EXPECT_THAT(scene("a.toml --param b=7"), HasSubstr(R"(["a=0.1,2", "b=7,0"])"));
  EXPECT_THAT(scene("a.toml --formula 'z^3 + b*c'"),
              AllOf(HasSubstr(R"(param = ["b=-3,0"])"), HasSubstr("start = \"auto\"")));

  EXPECT_THAT(
      scene("--formula newton | tee n.toml"),
      AllOf(HasSubstr("bailout = 10000000000"), HasSubstr("converge = 1e-06"), HasSubstr("coloring = \"roots\"")));
  EXPECT_THAT(scene("--bailout 50 --coloring bands --palette tide --formula newton"),
              AllOf(HasSubstr("bailout = 50"), HasSubstr("\"bands\""), HasSubstr("\"tide\"")));
  EXPECT_THAT(scene("n.toml --formula mandelbrot"), AllOf(HasSubstr("bailout = 2\n"), HasSubstr("converge = \"off\""),
                                                          HasSubstr("\"smooth\""), HasSubstr("\"tide\"")));
}

TEST(RuleFlags, AreListedByHelp) {
  const Outcome outcome = Shell().without_opencl("help formulas");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("magnet2"), HasSubstr("--param p="), HasSubstr("zprev"), Not(HasSubstr("{0}"))));
}

TEST(RuleFiles, TakeKallesFraktalersSeedAsTheStart) {
  const Shell shell;
  const Outcome outcome =
      shell.run(R"(printf 'Zoom: 1\r\nSeedR: 0.25\r\nSeedI: -1E-40\r\n' >s.kfr && "$ESCAPADE" info s.kfr)");
  EXPECT_THAT(outcome.out, HasSubstr("start = \"0.25-1e-40i\""));
  EXPECT_THAT(shell.without_opencl("info s.kfr --max-iter 9 --format kfr").err, HasSubstr("--start"));
}

TEST(RuleFiles, KeepWhereOrbitsConvergedInAnExr) {
  const Shell shell;
  ASSERT_EQ(shell.escapade("render --formula magnet --size 97x61 -o x.exr").code, 0);
  ASSERT_EQ(shell.escapade("render --formula magnet --size 97x61 --coloring roots --palette jewel -o fresh.png").code,
            0);
  EXPECT_THAT(shell.escapade("render x.exr --coloring roots --palette jewel -o again.png").err,
              Not(HasSubstr("steps taken")));
  EXPECT_EQ(share_differing(shell.folder() / "again.png", shell.folder() / "fresh.png"), 0);
}

}  // namespace
}  // namespace escapade
