#include "scene/look_settings.hpp"

#include "base/input_file.hpp"
#include "base/text_file.hpp"
#include "scene/expression.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"

namespace escapade {
namespace {

constexpr std::uint64_t most_look_bytes = std::uint64_t{8} << 20;

constexpr std::array<Named<unsigned>, 2> depths{{{"8", 8}, {"16", 16}}};
constexpr auto colorings = std::to_array<Named<Coloring>>({{"smooth", Coloring::Smooth},
                                                           {"bands", Coloring::Bands},
                                                           {"histogram", Coloring::Histogram},
                                                           {"distance", Coloring::Distance},
                                                           {"period", Coloring::Period},
                                                           {"count", Coloring::Count},
                                                           {"roots", Coloring::Roots},
                                                           {"stripe", Coloring::Stripe},
                                                           {"triangle", Coloring::Triangle},
                                                           {"trap", Coloring::Trap},
                                                           {"none", Coloring::None}});
constexpr auto count_curves = std::to_array<Named<CountCurve>>({{"linear", CountCurve::Linear},
                                                                {"sqrt", CountCurve::SquareRoot},
                                                                {"cbrt", CountCurve::CubeRoot},
                                                                {"root4", CountCurve::FourthRoot},
                                                                {"log", CountCurve::Log},
                                                                {"loglog", CountCurve::LogLog},
                                                                {"atan", CountCurve::Arctangent},
                                                                {"range", CountCurve::Range}});
constexpr auto blends =
    std::to_array<Named<Blend>>({{"oklab", Blend::Oklab}, {"cosine", Blend::Cosine}, {"none", Blend::None}});
constexpr auto traps = std::to_array<Named<Statistic>>({{"point", Statistic::PointTrap},
                                                        {"line", Statistic::LineTrap},
                                                        {"cross", Statistic::CrossTrap},
                                                        {"circle", Statistic::CircleTrap}});
constexpr auto regions =
    std::to_array<Named<Region>>({{"outside", Region::Outside}, {"inside", Region::Inside}, {"both", Region::Both}});

Printed print_palette(const Palette& palette) {
  return palette.name.empty() ? Printed(key_texts(palette)) : Printed(palette.name);
}

double parse_relief(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "on") return 0.6;
  try {
    return word == "off" ? 0 : parse_real(text, 0, 1);
  } catch (const InputError& error) {
    throw InputError("{}; the choices are on, off and a strength such as 0.4", error.what());
  }
}

Light parse_light(std::string_view text) {
  const std::vector<std::string_view> angles = split(text, ',');
  if (angles.size() > 2) throw InputError("give the direction and the elevation in degrees, as 135,50");
  return {parse_real(angles[0], -1e9, 1e9), angles.size() == 1 ? Light().elevation : with_context("the elevation", [&] {
            return parse_real(angles[1], 0, 90);
          })};
}

Printed print_light(const Light& light) { return fmt::format("{},{}", light.azimuth, light.elevation); }

std::complex<double> parse_trap_center(std::string_view text) {
  constexpr double farthest_trap = 1e15;
  const ExactComplex point = parse_complex(text);
  const std::complex<double> center(point.re.to_double(), point.im.to_double());
  if (!(std::abs(center) <= farthest_trap)) throw InputError("keep it within {:g} of 0", farthest_trap);
  return center;
}

Printed print_trap_center(const std::complex<double>& center) {
  return fmt::format("{},{}", center.real(), center.imag());
}

bool names_look_file(std::string_view text) { return text.find_first_of("./") != std::string_view::npos; }

// A look's file may start from another look.
Look look_in(std::string_view text) {
  constexpr int deepest_look = 8;
  thread_local int depth = 0;
  if (depth == deepest_look) throw InputError("these looks start from one another in a circle; drop one `look` key");
  const std::unique_ptr<int, void (*)(int*)> nesting(&++depth, [](int* level) { --*level; });
  Scene scene;
  if (names_look_file(text)) {
    const std::string path(text);
    if (!lower_case(path).ends_with(".toml"))
      throw InputError("a look's file ends in .toml; `escapade info {} > look.toml` makes one of any scene",
                       shown(path));
    apply_toml(decode_text(InputFile(path).read_rest(most_look_bytes)), path, std::filesystem::path(path).parent_path(),
               scene);
    return scene.look;
  }
  const auto file = std::ranges::find(look_files(), lower_case(trim(text)), &EmbeddedFile::name);
  if (file == look_files().end())
    throw InputError("choose {}; or give a file, as mine.toml", list_choices(names_in(look_files())));
  apply_toml(file->text, std::string(file->name), {}, scene);
  return scene.look;
}

// The sampling and the depth of a picture are no part of a named look.
void set_look(Look& look, std::string_view text) {
  Look chosen = look_in(text);
  chosen.samples = look.samples;
  chosen.depth = look.depth;
  chosen.dither = look.dither;
  look = std::move(chosen);
}

void set_coloring(Look& look, std::string_view text) {
  look.coloring = parse_name(colorings, text);
  std::erase_if(look.layers, [](const Layer& layer) { return layer.name != relief_layer; });
}

void set_relief(Look& look, std::string_view text) {
  look.relief = parse_relief(text);
  std::erase_if(look.layers, [](const Layer& layer) { return layer.name == relief_layer; });
}

// The look changes no stable count. It may still ask for channels or samples that earlier records lack.
template <class Part, class Member, class Value>
Setting<Part> look_part(std::string_view name, Member Part::*member, const ValueType<Value>& type, std::string help) {
  return setting(name, "Look", member, type, std::move(help), Affects::Colors);
}

std::vector<Setting<Look>> color_settings() {
  return {
      {"look", "Look", "NAME|FILE",
       fmt::format("A stack of layers: {}, or a .toml file", fmt::join(names_in(look_files()), ", ")), set_look,
       [](const Look&) { return Printed(); }, Affects::Colors, names_look_file},
      {"palette", "Look", "NAME|HEX,...|FILE",
       fmt::format("{}; hex colors, perhaps with places as in f80@0.25; a .kfp, .map, .ggr, .gpl, .ugr or .par "
                   "file, with #NAME for one entry; or a picture ({})",
                   list_choices(names_in(built_in_palettes())), default_palette().name),
       [](Look& look, std::string_view text) { look.palette = parse_palette(text); },
       [](const Look& look) { return print_palette(look.palette); }, Affects::Colors, names_palette_file},
      within(&Look::palette, look_part("palette-blend", &Palette::blend, choice_type(blends),
                                       "How colors go from key to key (as the palette has it)")),
      {"coloring", "Look", choice_type(colorings).form,
       "What picks a pixel's color (smooth, or roots if orbits only converge)", set_coloring,
       [](const Look& look) { return choice_type(colorings).print(look.coloring.value_or(Coloring::Smooth)); },
       Affects::Colors},
      look_part("count-curve", &Look::count_curve, choice_type(count_curves),
                "How --coloring count goes through the palette (linear)"),
      look_part("flat", &Look::flat, choice_type(switches), "Give --coloring count whole counts (off)"),
      look_part("palette-scale", &Look::palette_scale, real_type("S", 1e-12, 1e12),
                "Above 1 the colors change faster (1)"),
      look_part("palette-offset", &Look::palette_offset, real_type("TURNS", -1e3, 1e3),
                "Where in the palette the colors start (0)"),
      look_part("interior", &Look::interior,
                or_word<unsigned>("transparent", {"HEX|transparent", parse_color, color_text}),
                "The color of the inside, and under all layers (000000)"),
      {"relief", "Look", "on|off|0..1", "Shade the picture as a lit surface; on is 0.6 (off)", set_relief,
       [](const Look& look) { return look.relief; }, Affects::Colors},
      look_part("light", &Look::light, ValueType<Light>{"AZIMUTH,ELEVATION", parse_light, print_light},
                "Where the light comes from, in degrees from the right and from the plane (135,54.5)"),
      look_part("highlights", &Look::highlights, real_type("S", 0, 100), "How strongly lit surfaces shine (0.35)"),
      look_part("line-width", &Look::line_width, real_type("PIXELS", 0, 1e6),
                "Outline the set and its filaments so wide (0)"),
      look_part("line-color", &Look::line_color, ValueType<unsigned>{"HEX", parse_color, color_text},
                "The color of those lines (000000)"),
      look_part("trap", &Look::trap, choice_type(traps), "The shape of the orbit trap (cross)"),
  };
}

Setting<Layer> expression_setting(std::string_view name, std::string Layer::*member, std::string help) {
  const auto parse = [](std::string_view text) {
    parse_expression(text);
    return std::string(trim(text));
  };
  const auto print = [](const std::string& text) { return text.empty() ? Printed() : Printed(text); };
  return setting(name, "Layer", member, ValueType<std::string>{"EXPRESSION", parse, print}, std::move(help));
}

void set_layer_palette(Layer& layer, std::string_view text) {
  const std::string word = lower_case(trim(text));
  layer.source = word == "look"   ? ColorSource::LookPalette
                 : word == "gray" ? ColorSource::Gray
                                  : ColorSource::OwnPalette;
  if (layer.source == ColorSource::OwnPalette) layer.palette = parse_palette(text);
}

Printed print_layer_palette(const Layer& layer) {
  if (layer.source == ColorSource::OwnPalette) return print_palette(layer.palette);
  return std::string(layer.source == ColorSource::Gray ? "gray" : "look");
}

// The light of a relief is worked out from the value, which comes before it in the table.
Setting<Layer> relief_setting() {
  Setting<Layer> row = expression_setting("relief", &Layer::relief,
                                          "Light the layer as a surface that is its value times so many pixels high");
  row.parse = [parse = row.parse](Layer& layer, std::string_view text) {
    parse(layer, text);
    parse_expression(layer.value, true);
  };
  return row;
}

}  // namespace

std::vector<Setting<StatisticSettings>> statistic_settings() {
  using Part = StatisticSettings;
  return {
      look_part("trap-center", &Part::trap_center,
                ValueType<std::complex<double>>{"RE,IM", parse_trap_center, print_trap_center},
                "Where the trap lies (0,0)"),
      look_part("trap-radius", &Part::trap_radius, real_type("R", 0, 1e15), "The radius of the circle trap (0.5)"),
      look_part("trap-angle", &Part::trap_angle, real_type("DEG", -1e9, 1e9),
                "Turns the line and the cross trap anticlockwise (0)"),
      look_part("stripes", &Part::stripes, count_type(1, 64), "Stripes in a turn of z, for the stripe average (5)"),
      look_part("last-steps", &Part::last_steps, count_or_word("N|all", 1, 4096, "all"),
                "Averages and traps weigh about so many of an orbit's last steps (16)"),
  };
}

std::vector<Setting<Look>> look_settings() {
  std::vector<Setting<Look>> all = color_settings();
  for (const auto& row : statistic_settings()) all.push_back(within(&Look::statistics, row));
  all.insert(all.end(),
             {look_part("samples", &Look::samples, count_or_word("N|auto", 1, most_samples),
                        "Samples averaged in each pixel, or as many as each needs (1)"),
              look_part("depth", &Look::depth, choice_type(depths), "Bits a channel (8)"),
              look_part("dither", &Look::dither, choice_type(switches), "Hide the steps in slow gradients (on)")});
  return all;
}

std::span<const Setting<Layer>> layer_settings() {
  const auto if_own = [](const Layer& layer) {
    return layer.source == ColorSource::OwnPalette ? choice_type(blends).print(layer.palette.blend) : Printed();
  };
  static const std::vector<Setting<Layer>> settings{
      {"name", "Layer", "TEXT", "A label", [](Layer& layer, std::string_view text) { layer.name = text; },
       [](const Layer& layer) { return layer.name.empty() ? Printed() : Printed(layer.name); }},
      expression_setting("value", &Layer::value, "The place in the palette, in turns (fitted)"),
      {"palette", "Layer", "look|gray|PALETTE",
       "The look's palette, with its scale and offset; the value as a gray; or any that --palette takes (look)",
       set_layer_palette, print_layer_palette, Affects::Colors, names_palette_file},
      {"palette-blend", "Layer", choice_type(blends).form, "How the colors of its own palette go from key to key",
       [](Layer& layer, std::string_view text) { layer.palette.blend = parse_name(blends, text); }, if_own},
      setting("repeat", "Layer", &Layer::repeats, choice_type(switches),
              "Whether the palette is a ring, or else a ramp from 0 to 1 (on)"),
      setting("region", "Layer", &Layer::region, choice_type(regions), "Where the layer shows (outside)"),
      expression_setting("opacity", &Layer::opacity, "From 0 to 1 (1)"),
      setting("blend", "Layer", &Layer::blend, choice_type(blend_mode_names),
              "How it joins the layers under it (normal)"),
      relief_setting(),
  };
  return settings;
}

}  // namespace escapade
