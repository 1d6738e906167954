// Names the known formats that are not read as scenes.
#include <algorithm>
#include <array>

#include "base/names.hpp"
#include "base/text_file.hpp"
#include "interop/formats.hpp"

namespace escapade {
namespace {

struct OtherFormat {
  std::string_view name;  // A format is named by its extension.
  std::string_view mark;  // A line of such a file starts with these words, in any letter case.
  std::string_view kind;
  bool is_palette = false;
};

// Ultra Fractal's parameters hold gradients, and so come before those.
constexpr auto other_formats = std::to_array<OtherFormat>({
    {".xpf", "(initstate)", "a position of XaoS"},
    {".xaf", "(animateview ", "an animation of XaoS"},
    {".fct", "gnofract4d parameter file", "a parameter file of Gnofract 4D"},
    {".upr", "mapping:", "a parameter file of Ultra Fractal"},
    {".ufr", "", "a fractal file of Ultra Fractal"},
    {".ufm", "", "a formula file of Ultra Fractal"},
    {".frm", "", "a formula file of Fractint"},
    {".kfb", "", "an iteration map of Kalles Fraktaler"},
    {".mmf", "", "a location of Mandel Machine"},
    {".frz", "", "a settings file of Fractal Zoomer"},
    {".fract", "# mandelbulber settings file", "a settings file of Mandelbulber"},
    {".flame", "<flame", "a fractal flame"},
    {".gpl", "gimp palette", "a palette of GIMP", true},
    {".ggr", "gimp gradient", "a gradient of GIMP", true},
    {".ugr", "gradient:", "a gradient of Ultra Fractal", true},
});

}  // namespace

void refuse_other_format(std::string_view text, const SceneSource& source) {
  if (const std::string name = lower_case(source.name); name.ends_with(".npy") || name.ends_with(".npz"))
    throw InputError("{}: NumPy's arrays carry no scene; give a PNG, JPEG or EXR of the same render", source.name);
  const std::vector<TextLine> lines = filled_lines(text);
  const auto* format = std::ranges::find_if(other_formats, [&](const OtherFormat& row) {
    const auto is_marked = [&](const TextLine& line) {
      return lower_case(line.text.substr(0, row.mark.size())) == row.mark;
    };
    return !row.mark.empty() && std::ranges::any_of(lines, is_marked);
  });
  if (format == other_formats.end()) format = row_for_extension(other_formats, source.name);
  if (format == nullptr) return;
  if (format->is_palette)
    throw InputError("{}: this is {}, and not a scene; give it as --palette", source.name, format->kind);
  throw InputError(
      "{}: this is {} ({}), a format that escapade does not read; give the place as --center and --zoom, at which the "
      "view is 4/zoom high",
      source.name, format->kind, format->name);
}

}  // namespace escapade
