#include "explore/edits.hpp"

#include <nlohmann/json.hpp>

#include "base/input_file.hpp"
#include "color/palette_file.hpp"
#include "interop/load_scene.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"

namespace escapade {
namespace {

using Json = nlohmann::json;

double number_within(const Json& object, const char* name, double least, double most) {
  const auto value = object.at(name).get<double>();
  if (value < least || value > most) throw InputError("{} is {}; keep it from {} to {}", name, value, least, most);
  return value;
}

Size size_of(const Scene& scene) { return view_of(scene.framing).size; }

// The place comes to the middle, and the picture is magnified and turned clockwise about it.
Scene after_move(const Scene& from, const Json& move) {
  constexpr int zoom_digits = 8;
  const Decimal factor(fmt::format("{}", number_within(move, "magnify", 1e-300, 1e300)));
  Scene scene = moved_to_pixel(from, pixel_place_of(move, from), factor);
  Framing& framing = scene.framing;
  framing.zoom = to_decimal(BigFloat(framing.zoom.value(), 64), zoom_digits);
  if (const double turn = std::round(number_within(move, "turn", -360, 360) * 100) / 100; turn != 0)
    framing.rotate =
        std::round(std::remainder(framing.rotate + (framing.mirror ? -turn : turn), 360) * 1e4) / 1e4 + 0.0;
  return scene;
}

void apply_page_settings(const Json& request, Scene& scene) {
  const auto given = request.value("settings", std::map<std::string, std::string>());
  for (const auto& [name, value] : given) {
    if (std::ranges::count(scene_settings(), name, &Setting<Scene>::name) == 0)
      throw InputError("{} is not a setting; use a flag of `escapade info --help`", shown(name));
  }
  check_together(apply_settings(scene_settings(), given, scene, scene.warner()), "");
  if (const Size size = size_of(scene);
      size.area() > most_page_pixels || std::max(size.width, size.height) > longest_page_side) {
    throw InputError("{}x{} is too large for the page; download the scene, and give `escapade render` that size",
                     size.width, size.height);
  }
}

SceneSource source_in(const Json& request) {
  return {.name = "the scene", .toml = request.at("scene").get<std::string>(), .is_decoded = true};
}

// A file that gives only a look, such as a .kfp, goes over the present scene.
bool gives_place(const Scene& scene) {
  const Framing& framing = scene.framing;
  return framing.center || framing.zoom || framing.extent || scene.formula.julia ||
         scene.formula.text != FormulaChoice().text;
}

}  // namespace

PixelPlace pixel_place_of(const Json& object, const Scene& scene) {
  constexpr double farthest_place = 1e12;
  const Size size = size_of(scene);
  const auto pixels = [&](const char* name) {
    return number_within(object, name, -farthest_place, farthest_place) * size.height;
  };
  return {(size.width - 1) / 2.0 + pixels("x"), (size.height - 1) / 2.0 + pixels("y")};
}

Scene edited_scene(const Json& request, const Warn& warn) {
  const FilesRefused refused;
  const auto edit = [&](Scene& scene) {
    if (request.contains("move")) scene = after_move(scene, request["move"]);
    apply_page_settings(request, scene);
  };
  return scene_of(std::array{source_in(request)}, edit, warn);
}

Scene dropped_scene(const Json& request, std::string_view bytes, const Warn& warn) {
  const FilesRefused refused;
  const auto name = request.at("name").get<std::string>();
  if (is_palette_file_name(name)) {
    Scene scene = edited_scene(request);
    scene.look.palette = with_context(name, [&] { return palette_of_bytes(bytes, name); });
    if (!scene.look.palette.warning.empty()) warn(scene.look.palette.warning);
    return scene;
  }
  std::vector<SceneSource> sources{scene_source_in(InputFile::of_bytes(bytes), name)};
  if (!gives_place(scene_of(sources, {}, {}))) sources.insert(sources.begin(), source_in(request));
  return scene_of(
      sources, [&](Scene& scene) { apply_page_settings(request, scene); }, warn);
}

}  // namespace escapade
