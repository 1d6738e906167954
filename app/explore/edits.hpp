// Turns what a person does in the page into the next scene.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "minibrot/reframe.hpp"

namespace escapade {

// The page may ask for so many pixels, which is a 5K screen.
constexpr std::uint64_t most_page_pixels = 5120 * 2880;
constexpr std::uint32_t longest_page_side = 8192;

// All these functions throw InputError. None of them opens a file, whatever its input names.

// Reads the scene that a request carries, and applies its `move` and its `settings`, if it has any.
Scene edited_scene(const nlohmann::json& request, const Warn& warn = {});

// The page counts `x` and `y` in picture heights from the middle, to the right and downwards.
PixelPlace pixel_place_of(const nlohmann::json& object, const Scene& scene);

// Reads a file that was dropped onto the page. One that holds only colors is applied to the request's scene.
Scene dropped_scene(const nlohmann::json& request, std::string_view bytes, const Warn& warn);

}  // namespace escapade
