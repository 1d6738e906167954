#include "cli/layer_help.hpp"

#include "scene/expression.hpp"
#include "scene/look_settings.hpp"
#include "scene/settings.hpp"

namespace escapade {

std::string layer_help() {
  std::string text =
      "A [[layer]] table of a scene file lies over the coloring and the layers before it. Its keys are:\n";
  for (const Setting<Layer>& key : layer_settings())
    text += fmt::format("  {} = {}\n  {:<22}{}\n", key_spelling(key.name), key.form, "", key.help);
  text +=
      "\nAn expression has numbers, + - * / ^, and these words. It may define names first, as in \"w = 2*rise; "
      "w*w\".\n";
  for (const LayerWord& word : layer_words())
    text += fmt::format("  {:<22}{}\n", Word{word.name, word.arguments}.usage(), word.help);
  return text;
}

}  // namespace escapade
