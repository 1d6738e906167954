// Imports texts as scenes, and tells where a scene's pixels lie.
#pragma once

#include <complex>
#include <numbers>

#include "interop/load_scene.hpp"
#include "scene/view.hpp"

namespace escapade {

using Point = std::complex<double>;

inline Scene imported(const std::vector<std::string>& texts, std::vector<std::string>* warnings = nullptr) {
  std::vector<SceneSource> sources;
  sources.reserve(texts.size());
  for (const std::string& text : texts) sources.push_back({"a", text, ""});
  return scene_of(sources, {}, [&](std::string_view warning) {
    if (warnings != nullptr) warnings->emplace_back(warning);
  });
}

inline std::vector<std::string> warnings_of(const std::string& text) {
  std::vector<std::string> warnings;
  imported({text}, &warnings);
  return warnings;
}

inline std::string refusal_of(const std::string& text, const std::string& name = "a") {
  try {
    scene_of(std::vector<SceneSource>{{name, text, ""}});
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline Point turned(Point point, double degrees) { return point * std::polar(1.0, degrees * std::numbers::pi / 180); }

// Gives the offset from the center of the pixel that lies `right` and `down` from the middle of the picture.
inline Point our_offset(const Scene& scene, double right, double down) {
  const View view = view_of(scene.framing).in_units_of(0);
  return {view.matrix.xx * right - view.matrix.xy * down, view.matrix.yx * right - view.matrix.yy * down};
}

}  // namespace escapade
