// Finds the scene text that a picture carries, without decoding the picture.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/input_file.hpp"

namespace escapade {

// Opens the PNG text chunk, and each JPEG comment, that holds the scene.
constexpr std::string_view scene_label("escapade\0", 9);
// So many bytes at the start of a file tell a picture from text.
constexpr std::size_t magic_bytes = 2;

bool is_picture(std::string_view magic);

// `magic` is what has been read of the file. Throws InputError, which does not repeat the path, when the scene is
// missing, damaged or longer than `most_bytes`.
std::string carried_scene(InputFile& file, std::string_view magic, std::uint64_t most_bytes);

}  // namespace escapade
