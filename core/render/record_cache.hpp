// Keeps the records of the latest picture on the device, so that other colors or more samples iterate only what is new.
#pragma once

#include "render/stages/workspace.hpp"

namespace escapade {

class RecordCache {
 public:
  // Gives the band's records at this sample. It calls `iterate` unless it has them, and keeps what fits its memory.
  Records records(Workspace& work, const Band& band, std::uint32_t sample, const std::function<Records()>& iterate);
  // Counts the first samples of the job's picture that are here in whole.
  [[nodiscard]] std::uint32_t whole_samples(const Job& job, const Plan& plan, std::uint64_t limit) const;

 private:
  struct Sample {
    PerChannel<cl::Buffer> buffers;
    std::uint32_t rows = 0;  // So many rows from the top are kept.
  };

  std::string cache_key_;
  std::vector<Sample> samples_;
};

}  // namespace escapade
