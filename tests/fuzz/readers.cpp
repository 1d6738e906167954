// libFuzzer targets for the readers of users' files and text. ESCAPADE_FUZZ_TARGET names the one to run.
// A reader may refuse its input with an InputError. Any other exception is a finding, as is a failed `require`.
#include <zlib.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/digest.hpp"
#include "base/names.hpp"
#include "base/text_file.hpp"
#include "color/palette_file.hpp"
#include "formula/emit.hpp"
#include "image/record_file.hpp"
#include "interop/load_scene.hpp"
#include "order/order.hpp"
#include "render/shader.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"
#include "scene/toml.hpp"
#include "sequence/pattern.hpp"
#include "sequence/strips/cache.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

void require(bool holds, std::string_view claim) {
  if (!holds) throw std::logic_error(fmt::format("it is not true that {}", claim));
}

const ScratchFolder& scratch() {
  static const ScratchFolder folder;
  return folder;
}

std::string saved_as(std::string_view name, std::string_view bytes) {
  write_file(scratch() / name, bytes);
  return scratch() / name;
}

// A scene can name any file as its palette or its look, and the fuzzer must keep to its own folder.
bool reaches_outside(const SceneSource& source) {
  const std::string text = decode_text(source.toml);
  if (text.find_first_of("/\\") == std::string::npos) return false;
  try {
    return std::ranges::any_of(toml_entries(text, source.name), [](const TomlEntry& entry) {
      return (lower_case(entry.key) == "palette" || lower_case(entry.key) == "look") &&
             entry.value.find('/') != std::string::npos;
    });
  } catch (const InputError&) {
    return false;
  }
}

Scene scene_in(std::string_view name, std::string_view bytes) {
  const std::array sources{read_scene_source(saved_as(name, bytes))};
  if (reaches_outside(sources[0])) throw InputError("the palette is in another folder");
  return scene_of(sources);
}

void require_round_trip(const Scene& scene) {
  const std::string text = to_toml(scene);
  try {
    require(to_toml(scene_in("printed.toml", text)) == text, "a printed scene reads back the same:\n" + text);
  } catch (const InputError& error) {
    require(false, fmt::format("a printed scene can be read: {}\n{}", error.what(), text));
  }
}

void fuzz_scene(std::string_view name, std::string_view bytes) {
  const Scene scene = scene_in(name, bytes);
  require_round_trip(scene);
  try {
    shader_of(scene.look, true);
  } catch (const InputError& error) {
    require(false, fmt::format("a look that was read has a shader: {}", error.what()));
  }
}

// Mutations would otherwise all end at the checksum of their chunk.
void fuzz_png(std::string_view name, std::string_view bytes) {
  std::vector<Bytef> png(bytes.begin(), bytes.end());
  for (std::size_t at = 8, length = 0; at + 12 <= png.size(); at += length + 12) {
    length = 0;
    for (std::size_t i = 0; i < 4; ++i) length = length << 8 | png[at + i];
    if (length > png.size() - at - 12) break;
    const uLong crc = crc32_z(0, &png[at + 4], length + 4);
    for (std::size_t i = 0; i < 4; ++i) png[at + length + 8 + i] = static_cast<Bytef>(crc >> (24 - 8 * i));
  }
  fuzz_scene(name, std::string(png.begin(), png.end()));
}

void fuzz_exr(std::string_view name, std::string_view bytes) {
  if (const auto file = RecordFile::open(saved_as(name, bytes))) {
    const std::uint32_t rows = std::min(file->size().height, 2U);
    std::vector<std::int64_t> counts(std::size_t{file->size().width} * rows);
    std::vector<RecordDetail> details(counts.size());
    std::vector<std::uint32_t> angles(counts.size());
    std::vector<float> statistics(counts.size() * file->header().statistics.size());
    file->read(0, rows, std::vector(file->header().kept_samples, RecordSpans{counts, details, angles, statistics}));
  }
  fuzz_scene(name, bytes);
}

// Pictures are left out, because stb reads them.
void fuzz_palette(std::string_view name, std::string_view bytes) {
  const std::optional<Palette> palette = palette_in_text(decode_text(bytes), name);
  if (!palette) return;
  require(!palette->keys.empty() && palette->keys.size() <= 1024, "a palette has 1 to 1024 keys");
  require(std::ranges::max(palette->keys) <= 0xffffff, "a key has 24 bits");
  const Palette listed = parse_palette(fmt::format("{}", fmt::join(key_texts(*palette), ",")));
  require(listed.keys == palette->keys && listed.places == palette->places, "a scene can hold the palette");
}

void fuzz_text(std::string_view name, std::string_view bytes) {
  const std::string text = decode_text(bytes);
  require(decode_text(text) == text, "decoded text decodes to itself");
  fuzz_palette(name, bytes);
}

void fuzz_order(std::string_view name, std::string_view bytes) {
  std::vector<std::uint32_t> pixels = read_permutation(saved_as(name, bytes));
  std::ranges::sort(pixels);
  for (std::size_t i = 0; i < pixels.size(); ++i) require(pixels[i] == i, "an order has each pixel once");
}

// The name, the basis and the length are those of tests/sequence/kept.
void fuzz_strip(std::string_view /*name*/, std::string_view bytes) {
  static const StripCache folder(scratch().path());
  static std::vector<std::int64_t> counts(32770);
  static std::vector<RecordDetail> details(counts.size());
  for (const char* extension : {".strip", ".numbers"}) saved_as("one-" + digest_of("a basis") + extension, bytes);
  PerChannel<std::span<std::byte>> records;
  records[Channel::Count] = std::as_writable_bytes(std::span(counts));
  records[Channel::Detail] = std::as_writable_bytes(std::span(details));
  const bool is_strip = folder.load("one", "a basis", records);
  require(!folder.load("one", "a basis") || !is_strip, "no file is both a strip and a list of numbers");
}

void fuzz_pattern(std::string_view /*name*/, std::string_view bytes) {
  const bool looks_right = looks_like_pattern(bytes);
  const FramePattern pattern(bytes);
  require(looks_right, "a pattern looks like one");
  for (const std::uint64_t number : {std::uint64_t{0}, std::uint64_t{120}, ~std::uint64_t{0}}) {
    const std::string path = pattern.path(number);
    require(pattern.number_of(path.substr(path.rfind('/') + 1)) == number, "a frame's name gives its number");
  }
  if (const auto number = pattern.number_of(bytes)) {
    require(pattern.path(*number).ends_with(bytes), "only a frame's name has a number");
  }
}

void fuzz_formula(std::string_view /*name*/, std::string_view bytes) {
  // The lines are the formula, its parameters and its start.
  const std::vector<std::string_view> lines = split(bytes, '\n');
  std::vector<std::pair<std::string_view, std::string_view>> given;
  for (const std::string_view name : {"formula", "param", "start"}) {
    if (given.size() < lines.size()) given.emplace_back(name, lines[given.size()]);
  }
  Scene scene;
  apply_settings(scene_settings(), given, scene);
  const Formula formula = formula_of(scene);
  const std::string code = emit_step(formula, Precision::Double).text;
  require(code == emit_step(with_typical_parameters(formula), Precision::Double).text, "no parameter is compiled in");
  require(!formula.steps.empty() && formula.steps.size() <= most_phases, "a formula has a cycle of steps");
  require(home_of(formula).zoom.sign() > 0, "a formula has a view");
}

struct Target {
  void (*read)(std::string_view file_name, std::string_view bytes) = nullptr;
  std::string_view file_name;
};

constexpr auto targets = std::to_array<Named<Target>>({
    {"scene", {fuzz_scene, "input.toml"}},
    {"kfr", {fuzz_scene, "input.kfr"}},
    {"f3", {fuzz_scene, "input.f3.toml"}},
    {"location", {fuzz_scene, "input.txt"}},
    {"par", {fuzz_scene, "input.par"}},
    {"png", {fuzz_png, "input.png"}},
    {"jpeg", {fuzz_scene, "input.jpg"}},
    {"exr", {fuzz_exr, "input.exr"}},
    {"kfp", {fuzz_palette, "input.kfp"}},
    {"map", {fuzz_palette, "input.map"}},
    {"ggr", {fuzz_palette, "input.ggr"}},
    {"gpl", {fuzz_palette, "input.gpl"}},
    {"ugr", {fuzz_palette, "input.ugr"}},
    {"levels", {fuzz_palette, "input.toml"}},
    {"text", {fuzz_text, "input"}},
    {"npy", {fuzz_order, "input.npy"}},
    {"strip", {fuzz_strip}},
    {"pattern", {fuzz_pattern}},
    {"formula", {fuzz_formula}},
});

// With no target named, it lists them.
Target chosen_target() {
  const char* const name = std::getenv("ESCAPADE_FUZZ_TARGET");
  if (name == nullptr) {
    for (const auto& row : targets) fmt::print("{}\n", row.name);
    std::exit(0);
  }
  try {
    return parse_name(targets, name);
  } catch (const InputError& error) {
    fmt::print(stderr, "error: ESCAPADE_FUZZ_TARGET={}: {}\n", name, error.what());
    std::exit(2);
  }
}

Target target;

}  // namespace
}  // namespace escapade

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  escapade::target = escapade::chosen_target();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    escapade::target.read(escapade::target.file_name, {reinterpret_cast<const char*>(data), size});
  } catch (const escapade::InputError& error) {
    escapade::require(*error.what() != '\0', "a refusal gives its cause");
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
