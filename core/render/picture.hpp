// Renders one picture.
#pragma once

#include "render/renderer.hpp"

namespace escapade {

// The header carries the scene from which the frame would be drawn again, with its survey.
ImageHeader header_of(const Job& job, Scene scene, const FrameParams& frame, const Channels& channels);
// Adds the later samples to the outputs' channels, where they are to be kept.
Channels with_kept_samples(Channels channels, const Execution& execution);

// Writes the picture to the sinks and finishes them. Committing them is the caller's part, and so are the report's
// `open` stage and total. With `stored` records, which are the job's own, nothing is iterated.
Report render_picture(DeviceRenderer& renderer, const Job& job, const Execution& execution,
                      std::span<Sink* const> sinks, const Progress& progress = {}, const RecordFile* stored = nullptr);

// Makes the job's picture a batch. Under --max-iter auto it is surveyed for its limit, unless the scene has a survey.
Batch batch_with_limit(DeviceRenderer& renderer, const Job& job, const Progress& progress,
                       std::vector<std::string>& warnings);

}  // namespace escapade
