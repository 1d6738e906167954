// Finds the scene text that a picture carries, without decoding the picture.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/input_file.hpp"

namespace escapade {

// The keyword names the PNG text chunk and the EXR attribute that hold the scene.
constexpr const char* scene_keyword = "escapade";
// The label is the keyword with its final zero byte. It starts the PNG text chunk and each JPEG comment.
constexpr std::string_view scene_label(scene_keyword, std::string_view(scene_keyword).size() + 1);
constexpr std::string_view exr_magic = "v/1\1";
// This many bytes at the start of a file tell a picture from text.
constexpr std::size_t magic_bytes = 2;

bool is_picture(std::string_view magic);

// Returns our scene or, failing that, the parameters of Kalles Fraktaler or Fraktaler 3.
// `magic` is what has been read of the file. Throws InputError, which does not repeat the path, when the text is
// missing, damaged or longer than `most_bytes`.
std::string carried_scene(InputFile& file, std::string_view magic, std::uint64_t most_bytes);

}  // namespace escapade
