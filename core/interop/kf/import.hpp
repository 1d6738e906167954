// Reads Kalles Fraktaler's locations into a scene.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "scene/scene.hpp"

namespace escapade {

// Of decoded text. The name's extension decides only where the text leaves doubt.
bool is_kf_text(std::string_view text, std::string_view name);

// Takes files in turn, and remembers what a scene cannot of the earlier ones.
class KfImport {
 public:
  // A name that ends in .kfp gives the look alone. Returns the file's warning. Throws InputError.
  std::optional<std::string> apply(std::string_view text, const std::string& name, Scene& scene);

 private:
  bool has_radius_ = false;
};

}  // namespace escapade
