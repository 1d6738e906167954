// Finds the scene text that a picture carries, without decoding the picture.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/input_file.hpp"

namespace escapade {

// Opens the PNG text chunk, each JPEG comment, and the EXR attribute that holds the scene.
constexpr std::string_view scene_label("escapade\0", 9);
constexpr std::string_view exr_magic = "v/1\1";
// So many bytes at the start of a file tell a picture from text.
constexpr std::size_t magic_bytes = 2;

bool is_picture(std::string_view magic);

// Our scene or, failing that, the parameters of Kalles Fraktaler or Fraktaler 3.
// `magic` is what has been read of the file. Throws InputError, which does not repeat the path, when the text is
// missing, damaged or longer than `most_bytes`.
std::string carried_scene(InputFile& file, std::string_view magic, std::uint64_t most_bytes);

}  // namespace escapade
