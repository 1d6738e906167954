// Reads the formats that are a list of keys for one location: rust-fractal's, DeepDrill's, Fractadyne's and pasted
// text.
#include <algorithm>
#include <array>

#include "base/text_file.hpp"
#include "color/kf_text.hpp"
#include "color/level_lists.hpp"
#include "interop/formats.hpp"
#include "interop/key_file.hpp"
#include "interop/labelled_lines.hpp"
#include "scene/toml.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

// A format's names for the keys that all of them read alike. A key that it lacks is empty.
struct LocationKeys {
  std::string_view re, im, zoom, iterations, formula, power, width, height;
};

// In every one of these formats, the view is 4/zoom high.
struct LocationFormat {
  bool (*recognizes)(std::string_view text, const SceneSource& source) = nullptr;
  void (*add_keys)(std::string_view text, const SceneSource& source, KeyFile& file) = nullptr;
  LocationKeys keys;
  std::optional<bool> has_im_down;
  // This reads the keys that only this format has, before the others.
  void (*read_own_keys)(KeyFile& file, Scene& scene) = nullptr;
  // These keys cannot move the view. A * stands for any ending. Any other key that is not read gets a warning.
  std::string_view harmless_keys;
};

// Calls `use` with each line of an .ini file: its key after its section and a dot, its value, and the line itself.
// A line that has no = has no key.
template <class Use>
void for_each_ini_line(std::string_view text, const Use& use) {
  std::string section;
  for (const TextLine& line : uncommented_lines(text)) {
    const std::string ascii = with_ascii_signs(without_remark(line.text));
    const std::string_view words = ascii;
    const std::size_t equals = words.find('=');
    if (words.starts_with('[') && words.ends_with(']')) {
      section = lower_case(trim(words.substr(1, words.size() - 2).substr(0, 100))) + ".";
    } else if (equals == std::string_view::npos) {
      use("", words, line);
    } else {
      std::string_view value = trim(words.substr(equals + 1));
      if (value.size() > 1 && value.starts_with('"') && value.ends_with('"')) value = value.substr(1, value.size() - 2);
      use(section + lower_case(trim(words.substr(0, equals))), value, line);
    }
  }
}

bool has_ini_key(std::string_view text, std::string_view patterns) {
  bool found = false;
  for_each_ini_line(text, [&](std::string_view key, auto, auto) { found = found || is_listed(key, patterns); });
  return found;
}

void add_ini_keys(std::string_view text, const SceneSource& source, KeyFile& file) {
  for_each_ini_line(text, [&](const std::string& key, std::string_view value, const TextLine& line) {
    if (!key.empty()) return file.add(key, std::string(value), line.number);
    with_context(fmt::format("{}:{}", source.name, line.number), [&] { refuse_stray_number(value); });
    if (has_digit(value)) file.ignore(line.number, shown(line.text));
  });
}

void add_toml_keys(std::string_view text, const SceneSource& source, KeyFile& file) {
  for (const TomlEntry& entry : toml_entries(text, source.name)) {
    if (!entry.is_table)
      file.add(entry.section.empty() ? entry.key : entry.section + "." + entry.key, entry.value, entry.line);
  }
}

// Sections, dotted keys, inline tables and strings of several lines are found in TOML, and in no pasted text.
bool has_toml_structure(std::string_view text) {
  return std::ranges::any_of(uncommented_lines(text), [](const TextLine& line) {
    if (line.text.starts_with('[')) return !is_listed(lower_case(line.text), "[code* [/* [quote*");
    const std::vector<std::string_view> sides = split(line.text, '=');
    if (sides.size() < 2) return false;
    const bool is_dotted =
        sides[0].find('.') != std::string_view::npos && sides[0].find_first_of(": ") == std::string_view::npos;
    return is_dotted || is_listed(sides[1], R"({* """* '''*)");
  });
}

// Without quotes or a key of its own, a location of rust-fractal's cannot be told from pasted text.
bool is_rust_fractal(std::string_view text, const SceneSource& /*source*/) {
  const auto is_quoted_coordinate = [](const TextLine& line) {
    const std::vector<std::string_view> sides = split(line.text, '=');
    return sides.size() == 2 && is_listed(lower_case(sides[0]), "real imag") && is_listed(sides[1], "\"* '*");
  };
  return std::ranges::any_of(filled_lines(text), is_quoted_coordinate) || has_rust_fractal_palette(text) ||
         has_ini_key(text, "image_width image_height fractal_type fractal_power palette_iteration_span");
}

void read_rust_fractal_keys(KeyFile& file, Scene& scene) {
  file.set(scene, "rotate", "rotate");
  file.read("frame_offset", [](const std::string& frames) {
    if (Decimal(frames).sign() != 0) throw InputError("a later frame of a zoom is not supported; set it to 0");
  });
  const std::optional<double> span = file.real("palette_iteration_span", 1e-6, 1e12);
  const std::optional<double> offset = file.real("palette_offset", -1e3, 1e3);
  file.read("palette", [&](const std::string& levels) {
    set_as_flag(scene, "coloring", "count");
    scene.look.palette = rust_fractal_palette(levels);
    scene.look.count_curve = CountCurve::Linear;
    scene.look.palette_scale = kf_table_entries / span.value_or(100);
    scene.look.palette_offset = offset.value_or(0);
  });
  if (!is_listed(lower_case(file.text("coloring_type").value_or("smooth")), "smooth*"))
    file.note("coloring_type is ignored");
}

// Fraktaler 3 has the same [location], but none of these keys. Nor has DeepDrill a section of escapade's.
bool is_deep_drill(std::string_view text, const SceneSource& /*source*/) {
  return has_ini_key(text,
                     "location.depth location.escape palette.image palette.colors lighting.enable texture.image "
                     "gpu.* video.keyframes video.bitrate areacheck.* periodcheck.* attractorcheck.*") &&
         !has_ini_key(text, "view.* iteration.* look.* formula.* bailout.* transform.*");
}

bool is_fractadyne(std::string_view text, const SceneSource& /*source*/) {
  return has_ini_key(text, "app format_version upp upp_log2") && has_ini_key(text, "center_re center_x");
}

// Fractadyne keeps the size of a pixel. Its zoom gives the height too, but older releases write inf beyond 1e308.
void read_fractadyne_depth(KeyFile& file, Scene& scene) {
  if (file.text("zoom").value_or("inf") != "inf") return;
  file.erase("zoom");
  file.read("upp_log2", [&](const std::string& text) {
    const BigFloat per_pixel = applied(mpfr_exp2, big_of(parse_real(text, -3e6, 1e3)));
    const std::uint32_t rows = view_of(scene.framing).size.height;
    set_as_flag(scene, "zoom", to_decimal(big_of(4.0 / rows) / per_pixel, 12).text());
    scene.warnings.push_back(
        fmt::format("it gives no zoom but the size of a pixel, so the view is taken to be {} pixels high", rows));
  });
  if (!file.has("upp_log2") && file.has("upp"))
    file.refuse("upp", "the file has no zoom; add a line such as zoom=1e10");
}

void read_fractadyne_keys(KeyFile& file, Scene& scene) {
  file.place(scene, "center_x", "center_y", "");
  read_fractadyne_depth(file, scene);
  if (file.flag("auto_iter").value_or(false)) {
    file.erase("max_iter");
    scene.iteration.max_iter.reset();
  }
  const std::optional<bool> is_julia = file.flag("julia");
  if (is_julia) scene.formula.julia.reset();
  if (!is_julia.value_or(false)) return;
  ExactComplex constant;
  if (!file.has("julia_c_re") || !file.has("julia_c_im")) file.refuse("julia", "give julia_c_re and julia_c_im too");
  file.read("julia_c_re", [&](const std::string& text) { constant.re = Decimal(text); });
  file.read("julia_c_im", [&](const std::string& text) { constant.im = Decimal(text); });
  file.read("julia", [&](const std::string&) { set_as_flag(scene, "julia", constant.text()); });
}

constexpr auto pasted_keys = std::to_array<Named<LabelRole>>({{"re", LabelRole::Re},
                                                              {"im", LabelRole::Im},
                                                              {"center", LabelRole::Center},
                                                              {"zoom", LabelRole::Zoom},
                                                              {"iterations", LabelRole::Iterations},
                                                              {"formula", LabelRole::Formula},
                                                              {"power", LabelRole::Power},
                                                              {"julia", LabelRole::Julia}});

// A key of escapade's own that lacks its section is left to the reader of scenes, which says where it belongs.
bool is_pasted_text(std::string_view text, const SceneSource& source) {
  const std::vector<LabelledValue> items = labelled_values(text);
  const auto is_pasted = [](const LabelledValue& item) {
    const bool is_own = item.mark == '=' && is_listed(item.label, "center zoom max_iter formula power julia");
    return item.role != LabelRole::Unknown && !is_own && has_digit(item.value);
  };
  return std::ranges::any_of(items, is_pasted) && !needs_kf_reader(text, items, source);
}

// Kalles Fraktaler's own labels keep its orientation, whatever lines come with them.
bool has_kf_orientation(std::span<const LabelledValue> items) {
  auto first = std::ranges::find_if(items, gives_center);
  if (first == items.end()) first = std::ranges::find(items, LabelRole::Zoom, &LabelledValue::role);
  return first != items.end() && first->mark == ':' && is_listed(first->label, "Re Im Zoom");
}

void add_pasted_keys(std::string_view text, const SceneSource& source, KeyFile& file) {
  const std::vector<LabelledValue> items = labelled_values(text);
  for (const LabelledValue& item : items) {
    // A center without digits is a heading, or names the place in words.
    if (item.role == LabelRole::Center && !has_digit(item.value)) continue;
    if (item.role != LabelRole::Unknown) {
      file.add(item.label, item.value, item.line, name_of(pasted_keys, item.role));
    } else if (has_digit(item.value) || may_move_view(item)) {
      if (item.label.empty())
        with_context(fmt::format("{}:{}", source.name, item.line), [&] { refuse_stray_number(item.value); });
      file.ignore(item.line, item.text);
    }
  }
  if (has_kf_orientation(items)) file.add("mirror", "on", 0);
}

void read_pasted_keys(KeyFile& file, Scene& scene) {
  if (!file.has_any({"re", "im"})) file.set(scene, "center", "center");
  for (const std::string_view key : {"julia", "mirror"}) file.set(scene, key, key);
}

// The first format that recognizes a file reads it.
constexpr auto location_formats = std::to_array<LocationFormat>({
    {is_deep_drill,
     add_ini_keys,
     {"location.real", "location.imag", "location.zoom", "location.depth", "", "", "image.width", "image.height"},
     false,
     nullptr,
     "location.escape map.* mapfile.* video.* palette.* distance.* texture.* lighting.* gpu.* perturbation.* "
     "approximation.* areacheck.* attractorcheck.* periodcheck.*"},
    {is_fractadyne,
     add_ini_keys,
     {"center_re", "center_im", "zoom", "max_iter", "fractal"},
     false,
     read_fractadyne_keys,
     "app version format_version saved* notes julia_c_* upp upp_log2 palette cycle offset aa"},
    {[](std::string_view text, const SceneSource& source) {
       return !has_toml_structure(text) && is_rust_fractal(text, source);
     },
     add_toml_keys,
     {"real", "imag", "zoom", "iterations", "fractal_type", "fractal_power", "image_width", "image_height"},
     true,
     read_rust_fractal_keys,
     "analytic_derivative approximation_order auto_adjust_iterations data_storage_interval display_glitches distance_* "
     "experimental export frames glitch_* jitter* lighting* palette_cyclic probe_sampling remove_centre "
     "series_approximation_* show_output stripe_scale valid_iteration_* zoom_scale"},
    {[](std::string_view text, const SceneSource& source) {
       return !has_toml_structure(text) && is_pasted_text(text, source);
     },
     add_pasted_keys,
     {"re", "im", "zoom", "iterations", "formula", "power"},
     std::nullopt,
     read_pasted_keys,
     ""},
});

const LocationFormat* location_format_of(std::string_view text, const SceneSource& source) {
  const auto* const format =
      std::ranges::find_if(location_formats, [&](const LocationFormat& row) { return row.recognizes(text, source); });
  return format == location_formats.end() ? nullptr : format;
}

// A name may have its power after it, as in "Multibrot 3".
void set_named_formula(Scene& scene, std::string_view text) {
  const std::size_t space = text.rfind(' ');
  const bool has_power = space != std::string_view::npos && number_in<unsigned>(text.substr(space + 1)) &&
                         find_named(text.substr(0, space)) != nullptr;
  const std::string_view formula = has_power ? text.substr(0, space) : text;
  const NamedFormula* const named = find_named(formula);
  choose_formula(scene, {std::string(named != nullptr ? named->name : formula), std::nullopt, scene.formula.julia});
  if (has_power) set_as_flag(scene, "power", text.substr(space + 1));
  make_formula(scene.formula);
}

}  // namespace

bool is_location_text(std::string_view text, const SceneSource& source) {
  return location_format_of(text, source) != nullptr;
}

std::vector<std::string> import_location(std::string_view text, const SceneSource& source, Import& state) {
  const LocationFormat& format = *location_format_of(text, source);
  const LocationKeys& keys = format.keys;
  Scene& scene = state.scene;
  KeyFile file(source.name);
  format.add_keys(text, source, file);
  if (file.has(keys.re) != file.has(keys.im) && !scene.framing.center && !scene.framing.extent) {
    scene.warnings.push_back(
        fmt::format("the center has no {} part, so that is taken as 0; add its line if it was lost",
                    file.has(keys.re) ? "imaginary" : "real"));
  }
  if (file.has_any({keys.re, keys.im, keys.zoom})) {
    scene.framing = restated(scene.framing);
    scene.framing.mirror = format.has_im_down.value_or(scene.framing.mirror);
  }
  if (format.read_own_keys != nullptr) format.read_own_keys(file, scene);
  file.place(scene, keys.re, keys.im, keys.zoom);
  file.set(scene, keys.iterations, "max-iter");
  file.read(keys.formula, [&](const std::string& formula) { set_named_formula(scene, formula); });
  file.set(scene, keys.power, "power");
  file.resize(scene, keys.width, keys.height);
  file.ignore_unread(format.harmless_keys);
  return file.warnings();
}

}  // namespace escapade
