// Declares the tables of a look's settings and of a layer's, and the built-in looks.
#pragma once

#include "base/embedded_file.hpp"
#include "base/setting.hpp"
#include "scene/look.hpp"

namespace escapade {

std::vector<Setting<Look>> look_settings();
// These are among those of the look.
std::vector<Setting<StatisticSettings>> statistic_settings();
// These are the keys of a [[layer]] table.
std::span<const Setting<Layer>> layer_settings();

// Lists the scene files of looks/, which the build embeds in the binary. Each is named without its extension.
std::span<const EmbeddedFile> look_files();

}  // namespace escapade
