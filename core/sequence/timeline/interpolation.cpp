#include "sequence/timeline/interpolation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "formula/parser.hpp"
#include "numbers/big_float.hpp"
#include "render/shader.hpp"
#include "scene/look_settings.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"
#include "sequence/timeline/spline.hpp"

namespace escapade {
namespace {

constexpr auto moving_settings = std::to_array<std::string_view>(
    {"center",        "zoom",           "rotate",      "stretch",   "stretch-angle", "extent",     "side",
     "julia",         "param",          "max-iter",    "bailout",   "converge",      "palette",    "palette-blend",
     "palette-scale", "palette-offset", "interior",    "relief",    "light",         "highlights", "line-width",
     "line-color",    "trap-center",    "trap-radius", "trap-angle"});
constexpr auto moving_layer_settings =
    std::to_array<std::string_view>({"name", "value", "palette", "palette-blend", "opacity", "relief"});
constexpr std::array layer_expressions{std::pair("value", &Layer::value), std::pair("opacity", &Layer::opacity),
                                       std::pair("relief", &Layer::relief)};

// Palettes whose keys do not pair up are mixed at so many places.
constexpr std::size_t mixed_palette_keys = 256;
constexpr std::size_t mixed_fine_palette_keys = 1024;

bool keys_pair_up(const Palette& one, const Palette& other) {
  return one.keys.size() == other.keys.size() && one.blend == other.blend && one.places == other.places;
}

bool has_palette_as_ramp(const Look& look) {
  return std::ranges::any_of(
      look.layers, [](const Layer& layer) { return layer.source == ColorSource::LookPalette && !layer.repeats; });
}

// A layer with no opacity is opaque.
NumbersInText numbers_of(const Layer& layer, std::string Layer::*expression) {
  return numbers_in(expression == &Layer::opacity && layer.opacity.empty() ? "1" : layer.*expression);
}

// A named formula has a value for a parameter that is left out.
ExactComplex parameter_of(const Scene& scene, const std::string& name) {
  if (const auto given = scene.formula.parameters.find(name); given != scene.formula.parameters.end())
    return given->second;
  for (const std::string_view step : split(scene.formula.text, ';')) {
    if (const NamedFormula* const row = find_named(step); row != nullptr && row->parameter[0] == name)
      return {Decimal(row->parameter[1]), {}};
  }
  return {};
}

template <class Target>
std::optional<std::string_view> first_disagreement(std::span<const Setting<Target>> settings,
                                                   std::span<const std::string_view> moving, const Target& one,
                                                   const Target& other) {
  for (const Setting<Target>& row : settings) {
    if (std::ranges::count(moving, row.name) == 0 && row.print(one) != row.print(other)) return row.name;
  }
  return std::nullopt;
}

std::optional<std::string> difference_of_layers(const Layer& one, const Layer& other) {
  if (const auto name = first_disagreement(layer_settings(), moving_layer_settings, one, other))
    return std::string(*name);
  if (one.source != other.source) return "kind of palette";
  for (const auto& [name, expression] : layer_expressions) {
    if (numbers_of(one, expression).words != numbers_of(other, expression).words)
      return fmt::format("{}, beyond its numbers", name);
  }
  return std::nullopt;
}

// Gives each setting's value at one time. A function reads the setting from a scene.
class Interpolator {
 public:
  Interpolator(const KeysAround& keys, double time) : keys_(keys), time_(time) {}

  template <class Read>
  [[nodiscard]] double number(const Read& read) const {
    const auto change = [&](const Scene& from, const Scene& to) { return read(to) - read(from); };
    return read(start()) + change(start(), end()) * share_of(change);
  }

  template <class Read>
  [[nodiscard]] double factor(const Read& read) const {
    if (read(start()) == read(end())) return read(start());
    return exactly(mpfr_exp2, number([&](const Scene& scene) { return exactly(mpfr_log2, read(scene)); }));
  }

  // An angle goes the shorter way round, unless the keys are a whole turn or more apart.
  template <class Read>
  [[nodiscard]] double angle(const Read& read) const {
    const auto change = [&](const Scene& from, const Scene& to) {
      const double degrees = read(to) - read(from);
      return std::abs(degrees) < 360 ? std::remainder(degrees, 360) : degrees;
    };
    return read(start()) + change(start(), end()) * share_of(change);
  }

  // The palette's offset closes a loop by the shorter way, so that colors can cycle.
  [[nodiscard]] double palette_offset() const {
    const auto change = [&](const Scene& from, const Scene& to) {
      const double turns = to.look.palette_offset - from.look.palette_offset;
      return &from == keys_.last_of_loop ? std::remainder(turns, 1) : turns;
    };
    return start().look.palette_offset + change(start(), end()) * share_of(change);
  }

  template <class Read>
  [[nodiscard]] ExactComplex point(const Read& read) const {
    return {decimal([&](const Scene& scene) { return read(scene).re; }),
            decimal([&](const Scene& scene) { return read(scene).im; })};
  }

  template <class Read>
  [[nodiscard]] unsigned color(const Read& read) const {
    if (read(start()) == read(end())) return read(start());
    return mixed(linear_from_hex(read(start())), linear_from_hex(read(end())), fade());
  }

  template <class Read>
  [[nodiscard]] Palette palette(const Read& read, bool is_ramp) const {
    Palette from = read(start());
    const Palette to = read(end());
    if (from == to) return from;
    const double share = fade();
    Palette mix{.blend = from.blend, .places = from.places};
    if (keys_pair_up(from, to)) {
      for (std::size_t i = 0; i < from.keys.size(); ++i)
        mix.keys.push_back(mixed(linear_from_hex(from.keys[i]), linear_from_hex(to.keys[i]), share));
      return mix;
    }
    const auto is_fine = [](const Palette& one) {
      return one.blend == Blend::None || one.keys.size() > mixed_palette_keys / 8;
    };
    const std::size_t size = is_fine(from) || is_fine(to) ? mixed_fine_palette_keys : mixed_palette_keys;
    const std::vector<LinearRgb> first = sample_ring(is_ramp ? as_ramp(from) : from, size);
    const std::vector<LinearRgb> last = sample_ring(is_ramp ? as_ramp(to) : to, size);
    mix = {};
    for (std::size_t i = 0; i < size; ++i) mix.keys.push_back(mixed(first[i], last[i], share));
    return mix;
  }

  [[nodiscard]] std::string expression(std::size_t layer, std::string Layer::*member) const {
    const auto read = [=](const Scene& scene) { return numbers_of(scene.look.layers[layer], member); };
    NumbersInText text = read(start());
    if (text.numbers == read(end()).numbers) return start().look.layers[layer].*member;
    for (std::size_t i = 0; i < text.numbers.size(); ++i)
      text.numbers[i] = number([&](const Scene& scene) { return read(scene).numbers[i]; });
    return text.spelled();
  }

 private:
  [[nodiscard]] const Scene& start() const { return *keys_.scenes[1]; }
  [[nodiscard]] const Scene& end() const { return *keys_.scenes[2]; }

  static unsigned mixed(LinearRgb from, LinearRgb to, double share) {
    const Oklab a = to_oklab(from);
    const Oklab b = to_oklab(to);
    return to_srgb(to_linear(
        {std::lerp(a.lightness, b.lightness, share), std::lerp(a.a, b.a, share), std::lerp(a.b, b.b, share)}));
  }

  // Gives the share of the leg's change that has been made.
  template <class Change>
  [[nodiscard]] double share_of(const Change& change) const {
    const auto& [scenes, times, last_of_loop] = keys_;
    const auto mean = [&](std::size_t leg) {
      return change(*keys_.scenes.at(leg), *keys_.scenes.at(leg + 1)) / (keys_.times.at(leg + 1) - keys_.times.at(leg));
    };
    const double own = mean(1);
    if (own == 0) return 0;
    const double first = scenes[0] == nullptr ? own : knot_speed(mean(0), own, {times[0], times[1], times[2]});
    const double last = scenes[3] == nullptr ? own : knot_speed(own, mean(2), {times[1], times[2], times[3]});
    return steady_time(time_ - times[1], times[2] - times[1], first / own, last / own) / (times[2] - times[1]);
  }

  // Colors have no one direction, so they slow down to pass a key.
  [[nodiscard]] double fade() const {
    return share_of([&](const Scene& from, const Scene& to) { return &from == &start() && &to == &end() ? 1.0 : 0.0; });
  }

  // The result has the digits that tell the keys apart, and a dozen more.
  template <class Read>
  [[nodiscard]] Decimal decimal(const Read& read) const {
    Decimal first = read(start());
    const Decimal last = read(end());
    if (first == last) return first;
    const std::int64_t places = 12 - std::min<std::int64_t>({first.exponent(), last.exponent(), 0});
    const auto big = [&](const Scene& scene) { return BigFloat(read(scene), 4 * (places + 20)); };
    const BigFloat way = big(end()) - big(start());
    const double share = share_of([&](const Scene& from, const Scene& to) {
      return std::clamp(((big(to) - big(from)) / way).to_double(), -1e100, 1e100);
    });
    return to_places(way * share + big(start()), places);
  }

  const KeysAround& keys_;
  double time_;
};

// A stretch is a vector, whose length is its logarithm and whose angle is twice its own.
void move_stretch(Framing& framing, const Interpolator& at) {
  const auto part = [&](auto function) {
    return at.number([=](const Scene& scene) {
      const double angle = std::fmod(scene.framing.stretch_angle, 180) * (std::numbers::pi / 90);
      return exactly(mpfr_log2, scene.framing.stretch) * exactly(function, angle);
    });
  };
  const BigFloat x = big_of(part(mpfr_cos));
  const BigFloat y = big_of(part(mpfr_sin));
  framing.stretch = exactly(mpfr_exp2, applied(mpfr_hypot, x, y.get()).to_double());
  framing.stretch_angle = applied(mpfr_atan2, y, x.get()).to_double() * (90 / std::numbers::pi);
}

void move_orbits(Scene& scene, const Scene& end, const Interpolator& at) {
  FormulaChoice& formula = scene.formula;
  if (formula.julia) formula.julia = at.point([](const Scene& key) { return key.formula.julia.value(); });
  formula.parameters.insert(end.formula.parameters.begin(), end.formula.parameters.end());
  for (auto& parameter : formula.parameters)
    parameter.second = at.point([&](const Scene& key) { return parameter_of(key, parameter.first); });
  IterationSettings& iteration = scene.iteration;
  iteration.bailout = at.factor([](const Scene& key) { return key.iteration.bailout; });
  if (iteration.converge)
    iteration.converge = at.factor([](const Scene& key) { return key.iteration.converge.value(); });
}

void move_look(Look& look, const Interpolator& at) {
  const auto of_look = [](auto Look::*member) { return [=](const Scene& key) { return key.look.*member; }; };
  look.palette = at.palette(of_look(&Look::palette), has_palette_as_ramp(look));
  look.palette_offset = at.palette_offset();
  look.palette_scale = at.factor(of_look(&Look::palette_scale));
  for (const auto member : {&Look::relief, &Look::highlights, &Look::line_width})
    look.*member = at.number(of_look(member));
  if (look.interior) look.interior = at.color([](const Scene& key) { return key.look.interior.value(); });
  look.line_color = at.color(of_look(&Look::line_color));
  look.light = {at.angle([](const Scene& key) { return key.look.light.azimuth; }),
                at.number([](const Scene& key) { return key.look.light.elevation; })};
  StatisticSettings& statistics = look.statistics;
  statistics.trap_center = {at.number([](const Scene& key) { return key.look.statistics.trap_center.real(); }),
                            at.number([](const Scene& key) { return key.look.statistics.trap_center.imag(); })};
  statistics.trap_radius = at.number([](const Scene& key) { return key.look.statistics.trap_radius; });
  statistics.trap_angle = at.angle([](const Scene& key) { return key.look.statistics.trap_angle; });
  for (std::size_t i = 0; i < look.layers.size(); ++i) {
    Layer& layer = look.layers[i];
    layer.palette = at.palette([=](const Scene& key) { return key.look.layers[i].palette; }, !layer.repeats);
    for (const auto& [name, member] : layer_expressions) layer.*member = at.expression(i, member);
  }
}

}  // namespace

void check_agreement(const Key& one, const Key& other) {
  const Scene& a = one.scene;
  const Scene& b = other.scene;
  const auto refuse = [&](std::string_view what, std::string_view flag) {
    throw InputError("{} and {} differ in {}, which cannot move; make them agree, or give --{} for all scenes",
                     one.name, other.name, what, flag);
  };
  // The layers come first, since --look also sets the settings that go with them.
  if (a.look.layers.size() != b.look.layers.size()) refuse("the number of layers", "look");
  for (std::size_t i = 0; i < a.look.layers.size(); ++i) {
    if (const auto difference = difference_of_layers(a.look.layers[i], b.look.layers[i]))
      refuse(fmt::format("layer {}'s {}", i + 1, *difference), "look");
  }
  if (const auto name = first_disagreement(scene_settings(), moving_settings, a, b)) refuse(*name, *name);
  if (a.formula.julia.has_value() != b.formula.julia.has_value()) refuse("whether julia is off", "julia");
  if (a.iteration.converge.has_value() != b.iteration.converge.has_value())
    refuse("whether converge is off", "converge");
  if (a.look.is_transparent() != b.look.is_transparent()) refuse("whether interior is transparent", "interior");
  if (keys_pair_up(a.look.palette, b.look.palette) || !has_palette_as_ramp(a.look)) return;
  // No one list of keys mixes such palettes both as rings and as ramps. Black stands for the look's palette here.
  Look marked = a.look;
  marked.palette = {.keys = {0, 0, 0}};
  if (std::ranges::count(shader_of(marked, true).palettes, marked.palette) > 0)
    refuse("how many keys the palette has, or where, while it serves as both a ring and a ramp", "palette");
}

bool orbits_differ(const Scene& one, const Scene& other) {
  return one.formula != other.formula || one.iteration.bailout != other.iteration.bailout ||
         one.iteration.converge != other.iteration.converge;
}

bool looks_differ(const Scene& one, const Scene& other) { return look_key(one) != look_key(other); }

Scene interpolated(const KeysAround& keys, double time) {
  const Interpolator at(keys, time);
  Scene scene = *keys.scenes[1];
  const Scene& end = *keys.scenes[2];
  scene.survey.reset();
  scene.framing.rotate = at.angle([](const Scene& key) { return key.framing.rotate; });
  if (scene.framing.stretch != end.framing.stretch || scene.framing.stretch_angle != end.framing.stretch_angle)
    move_stretch(scene.framing, at);
  move_orbits(scene, end, at);
  move_look(scene.look, at);
  return scene;
}

}  // namespace escapade
