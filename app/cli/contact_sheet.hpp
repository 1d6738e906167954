// Draws several jobs as the labelled tiles of one picture.
#pragma once

#include "api/engine.hpp"
#include "cli/command.hpp"

namespace escapade {

constexpr std::uint32_t usual_tile_side = 480;

struct Tile {
  Job job;
  std::string label;
};

// Gives the size of the same shape whose longer side is the usual one.
Size usual_tile_size(Size size);
// A sheet is opaque, and has 8 bits.
Scene with_sheet_colors(Scene scene);

// Throws InputError unless a sheet can be written to the path that this flag gives.
void check_sheet_path(const Arguments& arguments, const Scene& scene, const std::string& flag, const std::string& path);
// The tiles all have one size.
void draw_contact_sheet(const std::vector<Tile>& tiles, const Execution& execution, const std::string& flag,
                        const std::string& path);

}  // namespace escapade
