#include "render/shader.hpp"

#include <fmt/ranges.h>

#include <map>

#include "scene/expression.hpp"

namespace escapade {
namespace {

bool is_opaque(const Layer& layer) { return layer.opacity.empty() && layer.blend == BlendMode::Normal; }

// What a hidden layer would need is not computed.
bool is_hidden(const Layer& layer, std::span<const Layer> above) {
  const auto is_covered = [&](Region region) {
    return (layer.region != Region::Both && layer.region != region) ||
           std::ranges::any_of(above, [=](const Layer& other) {
             return is_opaque(other) && (other.region == region || other.region == Region::Both);
           });
  };
  return is_covered(Region::Outside) && is_covered(Region::Inside);
}

class ShaderWriter {
 public:
  explicit ShaderWriter(const Look& look) : look_(look) {}

  void add(const Layer& layer) {
    const std::string_view region = layer.region == Region::Both     ? "(ints)MASK(true)"
                                    : layer.region == Region::Inside ? "inside"
                                                                     : "outside";
    const std::string color = blended_color(layer);
    const std::string opacity = layer.opacity.empty() ? "1" : function_of(layer.opacity) + "(HERE)";
    const bool adds_alpha = layer.blend == BlendMode::Normal;
    body_ += is_opaque(layer) ? fmt::format("  if (ANY({0})) cover(&canvas, {1}, {0});\n", region, color)
                              : fmt::format("  if (ANY({0})) paint(&canvas, {1}, {0}, {2}, {3});\n", region, color,
                                            opacity, adds_alpha);
  }

  Shader finish() {
    shader_.code += fmt::format(
        "CPU_CALL Rgba shade(const Style* style, const RecordLanes* records, const uints* lanes) {{\n"
        "  const uints index = *lanes;\n"
        "  const ints inside = is_inside(HERE), outside = !inside;\n"
        "  Rgba canvas = blank_canvas(style);\n"
        "{}"
        "  return TRANSPARENT ? scaled_by(canvas, canvas.alpha) : canvas;\n"
        "}}\n",
        body_);
    return std::move(shader_);
  }

 private:
  // A name repeats the numbers of its definition, and one argument serves all the copies. They are known by their place
  // in the text.
  using Numbers = std::map<std::pair<std::size_t, bool>, std::size_t>;

  std::string blended_color(const Layer& layer) {
    const bool is_solid = layer.source == ColorSource::OwnPalette && layer.palette.keys.size() == 1;
    const bool needs_value = !is_solid || layer.blend == BlendMode::Light || !layer.relief.empty();
    const std::string value = needs_value ? value_function_of(layer) : "";
    if (layer.blend == BlendMode::Light) return fmt::format("blend_light(style, canvas, {}(HERE))", value);
    std::string color =
        is_solid ? fmt::format("solid_color({})", arguments(floats_of(linear_from_hex(layer.palette.keys[0]))))
                 : palette_color(layer, value + "(HERE)");
    if (!layer.relief.empty())
      color = fmt::format("blend_light(style, {}, {})", color, light_on(value, function_of(layer.relief) + "(HERE)"));
    std::string mode(name_of(blend_mode_names, layer.blend));
    std::ranges::replace(mode, '-', '_');
    return fmt::format("blend_{}(canvas, {})", mode, color);
  }

  std::string value_function_of(const Layer& layer) {
    is_on_ring_ = layer.repeats && layer.source != ColorSource::Gray && layer.blend != BlendMode::Light;
    std::string function = function_of(layer.value);
    is_on_ring_ = false;
    return function;
  }

  std::string palette_color(const Layer& layer, const std::string& value) {
    if (layer.source == ColorSource::Gray) return fmt::format("gray_color({})", value);
    const bool is_own = layer.source == ColorSource::OwnPalette;
    if (!is_own) shader_.uses_scene_palette = true;
    const Palette& palette = is_own ? layer.palette : look_.palette;
    return fmt::format("palette_color(style, {}, {}, {})", add_ring(layer.repeats ? palette : as_ramp(palette)),
                       is_own ? value : fmt::format("on_scene_palette(style, {})", value), layer.repeats);
  }

  std::string add_ring(const Palette& palette) {
    shader_.palettes.push_back(palette);
    const std::uint32_t first = std::exchange(ring_colors_, ring_colors_ + ring_size(palette) + 1);
    return arguments(std::array{static_cast<float>(first), static_cast<float>(ring_size(palette))});
  }

  // Gives a pointer to these numbers.
  std::string arguments(std::span<const float> values) {
    shader_.numbers.insert(shader_.numbers.end(), values.begin(), values.end());
    return fmt::format("style->numbers + {}", shader_.numbers.size() - values.size());
  }

  std::string light_on(const std::string& function, const std::string& height) {
    shader_.needs_neighbors = true;
    return fmt::format("light_on(HERE, {0}(HERE), {0}(AT_NEIGHBOR(0)), {0}(AT_NEIGHBOR(1)), {1})", function, height);
  }

  // These two write a function that gives an expression's value at some records, and return its name.
  std::string function_of(std::string_view text) {
    Numbers numbers;
    return function_of(parse_expression(text), numbers);
  }
  std::string function_of(const Tree& tree, Numbers& numbers) {
    Statements statements;
    const std::string result = value_of(tree, statements, numbers);
    std::string name = fmt::format("expression_{}", functions_++);
    shader_.code += fmt::format("INLINE reals {}(AT_RECORDS) {{\n{}  return {};\n}}\n", name, statements.text, result);
    return name;
  }

  // Equal terms share a variable.
  struct Statements {
    std::string text;
    std::map<std::string, std::string> variables;
  };

  std::string value_of(const Tree& tree, Statements& statements, Numbers& numbers) {
    const std::string code = code_of(tree, statements, numbers);
    const auto [variable, is_new] = statements.variables.emplace(code, fmt::format("t{}", statements.variables.size()));
    if (is_new) statements.text += fmt::format("  const reals {} = {};\n", variable->second, code);
    return variable->second;
  }

  std::string code_of(const Tree& tree, Statements& statements, Numbers& numbers) {
    // A number's sign is a part of the argument.
    const bool is_negative = tree.term == Term::Neg && tree.operands[0].term == Term::Number;
    if (const Tree& number = is_negative ? tree.operands[0] : tree; number.term == Term::Number) {
      const auto [place, is_new] = numbers.emplace(std::pair(number.at, is_negative), shader_.numbers.size());
      if (is_new) shader_.numbers.push_back(static_cast<float>((is_negative ? -1 : 1) * number.number.to_double()));
      return fmt::format("style->numbers[{}]", place->second);
    }
    if (tree.term == Term::Word) {
      const std::string code = code_of_word(tree, statements, numbers);
      const std::string_view name = layer_words()[tree.index].name;
      return (name == "fitted" || name == "fit") && !is_on_ring_ ? fmt::format("bounded_fit(style, {})", code) : code;
    }
    const std::string a = value_of(tree.operands[0], statements, numbers);
    if (tree.term == Term::Neg) return "-" + a;
    const std::string b = value_of(tree.operands[1], statements, numbers);
    if (tree.term == Term::Pow) return fmt::format("power_of(style, {}, {})", a, b);
    return fmt::format("{} {} {}", a,
                       std::string_view("+-*/").at(static_cast<int>(tree.term) - static_cast<int>(Term::Add)), b);
  }

  std::string code_of_word(const Tree& tree, Statements& statements, Numbers& numbers) {
    using Kind = LayerWord::Kind;
    const LayerWord& word = layer_words()[tree.index];
    shader_.needs_derivatives |= word.needs == LayerWord::Needs::Derivatives;
    shader_.needs_neighbors |= word.needs == LayerWord::Needs::Neighbors;
    shader_.needs_attractors |= word.needs == LayerWord::Needs::Attractors;
    if (word.kind == Kind::Curve) return function_of(count_value(look_.count_curve)) + "(HERE)";
    if (word.kind == Kind::Channel) return fmt::format("channel_{}(HERE)", word.name);
    if (word.kind == Kind::Statistic || word.kind == Kind::Trap)
      return statistic(word.kind == Kind::Trap ? look_.trap : word.statistic);
    const Tree& first = tree.operands[0];
    if (word.kind == Kind::Light) {
      const std::string function = function_of(first, numbers);
      return light_on(function, value_of(tree.operands[1], statements, numbers));
    }
    if (first.term == Term::Word && layer_words()[first.index].kind == Kind::Pair) {
      const Statistic x = layer_words()[first.index].statistic;
      return fmt::format("complex_{}({}, {})", word.name, statistic(x),
                         statistic(static_cast<Statistic>(static_cast<unsigned>(x) + 1)));
    }
    std::vector<std::string> values;
    values.reserve(tree.operands.size());
    for (const Tree& operand : tree.operands) values.push_back(value_of(operand, statements, numbers));
    return fmt::format("function_{}(style, {})", word.name, fmt::join(values, ", "));
  }

  std::string statistic(Statistic kind) {
    shader_.statistics.add(kind);
    return fmt::format("statistic(HERE, {})", static_cast<unsigned>(kind));
  }

  const Look& look_;
  Shader shader_;
  std::string body_;
  std::uint32_t ring_colors_ = 0;
  unsigned functions_ = 0;
  bool is_on_ring_ = false;  // The expression in hand is a place in a palette that repeats.
};

}  // namespace

Shader shader_of(const Look& look, bool infinity_attracts) {
  const std::vector<Layer> layers = all_layers(look, infinity_attracts);
  ShaderWriter writer(look);
  for (std::size_t k = 0; k < layers.size(); ++k) {
    if (!is_hidden(layers[k], std::span(layers).subspan(k + 1))) writer.add(layers[k]);
  }
  return writer.finish();
}

// Hard edges and long lists of keys need the finer ring.
std::uint32_t ring_size(const Palette& palette) {
  return palette.blend == Blend::Oklab && palette.keys.size() <= 512 && palette.places.empty() ? 2048 : 8192;
}

std::array<float, 3> floats_of(LinearRgb color) {
  return {static_cast<float>(color.red), static_cast<float>(color.green), static_cast<float>(color.blue)};
}

}  // namespace escapade
