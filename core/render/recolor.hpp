// Draws a picture from the escape records that a file has kept, without iterating.
#pragma once

#include "image/record_file.hpp"
#include "render/render.hpp"

namespace escapade {

// Whether the records of the scene `recorded` are those of `scene` too. They are of one sample a pixel.
bool has_same_records(const Scene& recorded, const Scene& scene);

// As `render`, for a problem that has the file's records, their survey and one sample.
Report recolor(
    Device& device, const Job& job, const Execution& execution, RecordFile& file, std::span<Sink* const> sinks,
    const StageProgress& progress = [](Stage, double) {});

}  // namespace escapade
