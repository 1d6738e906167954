// Owns the devices, their programs and the references. The command line and the library are its callers.
#pragma once

#include "render/picture.hpp"
#include "sequence/resume.hpp"

namespace escapade {

// An engine opens its devices when they are first needed, after bad input is refused. One thread uses it at a time.
class Engine {
 public:
  // `device` is a value of --device. `on_compile` is told true when a compiler starts, and false when it has ended.
  Engine(
      std::string device, Warn warn, std::function<void(bool)> on_compile = [](bool) {})
      : choice_(std::move(device)), warn_(std::move(warn)), on_compile_(std::move(on_compile)) {}

  // Gives the job's warnings, starts its reference, and opens the device that suits it. Returns the job as that device
  // can run it, which without FP64 is in single precision. Only a sequence may take several devices.
  Job prepare(const Job& wanted, const Execution& execution = {}, bool is_sequence = false);
  // Gives the renderer of the first device, which is the fastest one if no job has been prepared.
  DeviceRenderer& renderer();

  // Gives the processors for steps of z² + c at this precision, and opens a device only if they may use it.
  Processors processors(ReferencePlace place, mpfr_prec_t bits);

  // These two take a prepared job, unless its records are `stored`. Committing the sinks is the caller's part.
  Report render(const Job& job, const Execution& execution, std::span<Sink* const> sinks, const Progress& progress = {},
                const RecordFile* stored = nullptr);
  std::string kernel_source(const Job& job, const Execution& execution, const Channels& channels);
  // Gives the step limit that a picture would have, which under --max-iter auto may take a survey.
  std::uint64_t limit_of(const Job& wanted, const Progress& progress = {});
  // Renders the selected frames that the outputs lack, and makes the videos. `wanted` is files_of(request).
  SequenceReport sequence(const SequenceRequest& request, SequenceFiles wanted, FrameSelection selection,
                          const Progress& progress = {});

 private:
  class SequenceDriver;

  void open(const Job* job, bool is_sequence);

  std::string choice_;
  Warn warn_;
  std::function<void(bool)> on_compile_;
  std::vector<std::unique_ptr<Device>> devices_;
  ReferenceCache references_;
  std::vector<std::unique_ptr<DeviceRenderer>> renderers_;
  Milliseconds open_time_{};  // The next report takes it.
};

// Warns of a look that the rest of the scene defeats, and of a palette or a drift through it that no layer shows.
void warn_about_look(const Scene& scene, const Warn& warn, double drift = 0);

}  // namespace escapade
