// Declares a scene: all the settings that can change a count or a pixel, as the user states them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/size.hpp"
#include "formula/formula.hpp"
#include "numbers/decimal.hpp"
#include "scene/look.hpp"

namespace escapade {

constexpr std::uint32_t longest_side = 1'000'000;
constexpr double least_zoom = 1e-9;
// Within this bound the square of any point is finite, even in single precision.
constexpr double farthest_coordinate = 1e15;
constexpr double most_stretch = 1e7;
constexpr std::uint64_t most_steps = 1'000'000'000'000'000;

// An extent gives the picture's outer edges: left, right, bottom, top.
using Extent = std::array<Decimal, 4>;

struct Framing {
  // A center or a zoom that is left empty frames the formula's whole set.
  std::optional<ExactComplex> center;
  std::optional<Decimal> zoom;
  double rotate = 0;    // The grid is rotated anticlockwise by so many degrees.
  bool mirror = false;  // The grid is flipped upside down before it is rotated.
  // Then the grid is lengthened by this factor along this direction of the plane, and shortened as much across it.
  double stretch = 1;
  double stretch_angle = 0;
  bool stretch_is_automatic = false;  // with_stretch_resolved has yet to work out the two members above.
  std::optional<Extent> extent;       // An extent replaces all the members above.
  std::optional<Size> size;
  std::optional<std::uint32_t> side;  // A side asks for about side² pixels, shaped as the extent or else the size.

  // A size replaces a side that was given before it.
  void resize(Size to) {
    size = to;
    side.reset();
  }
};

enum class Method { Direct, Perturb };

struct IterationSettings {
  std::optional<std::uint64_t> max_iter;  // Without a limit, the survey finds one.
  double bailout = StoppingRule().bailout;
  bool cycles = true;
  double cycle_tolerance = 1e-10;
  std::optional<Precision> precision;  // The default is double on a device that has FP64.
  std::optional<Method> method;        // Without a method, the depth of the view decides.
  std::optional<double> converge;      // An orbit also ends once a step has moved z by less than this.

  friend bool operator==(const IterationSettings&, const IterationSettings&) = default;
};

// A survey is what a small render found out about the whole picture. It holds for any size and look of the same view.
struct Survey {
  std::uint64_t max_iter = 0;
  // The quantiles are smooth counts of the probes that escaped, if any did, at evenly spaced, ascending ranks.
  std::vector<double> quantiles;
  // Where this is above 0, the quantiles are those of flowing colors: even steps through so many turns of the palette.
  double turns = 0;
};

struct Scene {
  Framing framing;
  FormulaChoice formula;
  IterationSettings iteration;
  Look look;
  std::optional<Survey> survey;
  // An imported file may give the period of its center. That only tells the time left, and is not stored.
  std::uint64_t period = 0;
  // Release 1.0.0 drew some of Kalles Fraktaler's files in another look, with which its frame folders are resumed.
  std::optional<Look> look_in_1_0;
  // The reader of a file leaves warnings here, for whoever loads the scene to pass on.
  std::vector<std::string> warnings;

  Warn warner() {
    return [this](std::string_view warning) { warnings.emplace_back(warning); };
  }
};

// Sets the formula. The stopping rule and the default look follow, unless the old formula and the new one usually have
// the same rule.
void choose_formula(Scene& scene, FormulaChoice formula);

// Throws InputError for an invalid formula.
Formula formula_of(const Scene& scene);

// Fills in the coloring and the palette that suit the formula, where none was chosen.
Scene with_usual_look(Scene scene);

}  // namespace escapade
