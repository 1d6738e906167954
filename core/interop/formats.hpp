// Declares the readers and writers of other programs' files, and the state that readers keep from file to file.
#pragma once

#include "interop/fold_form.hpp"
#include "interop/kf/look.hpp"
#include "interop/labelled_lines.hpp"
#include "interop/load_scene.hpp"

namespace escapade {

// Fraktaler 3 has settings that a scene holds only combined with others, and a later file may change one of them.
struct F3Memory {
  bool has_radius = false;
  bool flipped = false;
  std::uint64_t subsampling = 1;
  std::uint64_t supersampling = 1;
};

// An import is a scene that is being built from files.
struct Import {
  Scene scene;
  std::vector<Scene> surveyed;  // Each file that holds a valid survey adds the scene that it gives alone.
  bool is_first_file = true;
  bool has_kf_radius = false;
  KfLookMemory kf_look;
  F3Memory f3;
};

// The functions below take decoded text and throw InputError. A reader returns its warnings.
// The name's extension decides only where the text is ambiguous, but a .kfp file gives the look alone.
bool is_kf_text(std::string_view text, const SceneSource& source);
std::vector<std::string> import_kf(std::string_view text, const SceneSource& source, Import& state);
// Tells whether labelled lines are Kalles Fraktaler's: they have a key that only it has, or give the whole location in
// its spelling.
bool needs_kf_reader(std::string_view text, std::span<const LabelledValue> items, const SceneSource& source);
// TOML is Fraktaler 3's when it has a key of that program's, and no section of escapade's.
bool is_f3_toml(std::string_view text, const SceneSource& source);
std::vector<std::string> import_f3(std::string_view text, const SceneSource& source, Import& state);
// One reader takes the locations of rust-fractal, DeepDrill and Fractadyne, and labelled lines as people paste them.
bool is_location_text(std::string_view text, const SceneSource& source);
std::vector<std::string> import_location(std::string_view text, const SceneSource& source, Import& state);
bool is_fractint_text(std::string_view text, const SceneSource& source);
std::vector<std::string> import_fractint(std::string_view text, const SceneSource& source, Import& state);
// Throws InputError if the text or the name shows a known format that has no reader, or a palette.
void refuse_other_format(std::string_view text, const SceneSource& source);

// A written scene has a center, a zoom or an extent, and a step limit; `steps` are its formula's. Both writers throw
// InputError when the other program cannot draw that formula.
std::string to_kfr(const Scene& scene, std::span<const StepForm> steps);
std::string to_f3_toml(const Scene& scene, std::span<const StepForm> steps);

}  // namespace escapade
