// Declares the parts of the reader of Fractint's parameters: the formula, the view and the look of an entry.
#pragma once

#include <filesystem>

#include "interop/key_file.hpp"

namespace escapade {

// Reads a list such as 0.5/-1/2. Throws InputError.
std::vector<Decimal> fractint_numbers(std::string_view text, std::size_t least, std::size_t most);

// Sets the formula and the bailout, and returns the corners of the type's default view.
std::string_view import_fractint_formula(const KeyFile& file, Scene& scene);

// These two functions read the values of `corners` and `center-mag`. They throw InputError; the caller adds the line.
void import_fractint_corners(std::string_view text, Scene& scene);
void import_fractint_center(std::string_view text, Scene& scene);

// The scene must have its step limit. A .map file that the entry names is looked for in `folder`.
void import_fractint_look(KeyFile& file, const std::filesystem::path& folder, Scene& scene);

}  // namespace escapade
