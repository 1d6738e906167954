#include "api/engine.hpp"

#include "base/parallel.hpp"
#include "device/discovery.hpp"
#include "formula/emit.hpp"

namespace escapade {
namespace {

// Throws InputError when the job needs the FP64 that the device lacks.
Job fitted_to(const DeviceInfo& device, const Job& job) {
  if (device.has_double || job.precision() == Precision::Single) return job;
  const std::string other =
      device.other_with_double.empty() ? "a device that has FP64" : "--device " + device.other_with_double;
  if (job.scene.iteration.precision) {
    throw InputError("--precision double: {} has no FP64; use --precision single, or {}", device.name, other);
  }
  Scene scene = job.scene;
  scene.iteration.precision = Precision::Single;
  try {
    Job fitted = job_of(scene);
    // A constant of the formula may be too large for a float.
    emit_step(fitted.formula, Precision::Single);
    return fitted;
  } catch (const InputError& error) {
    throw InputError("{} has no FP64, and {}; or use {}", device.name, error.what(), other);
  }
}

// A device without FP64 is passed over for a job that single precision cannot draw.
const FoundDevice& device_for(const DeviceList& list, std::string_view choice, const Job& job) {
  if (const std::optional<Precision> asked = job.scene.iteration.precision) {
    return choose_device(list, choice, asked == Precision::Double ? Need::Double : Need::Single);
  }
  const FoundDevice& usual = choose_device(list, choice);
  try {
    std::ignore = fitted_to(usual.info, job);
    return usual;
  } catch (const InputError&) {
    return choose_device(list, choice, Need::Double);
  }
}

// All the devices of a run have one precision.
std::vector<FoundDevice> all_devices_for(std::vector<FoundDevice> devices, const Job& job, const Warn& warn) {
  const auto lacks_double = [](const FoundDevice& found) { return !found.info.has_double; };
  if (job.precision() == Precision::Single || std::ranges::all_of(devices, lacks_double)) return devices;
  for (const FoundDevice& found : devices) {
    if (lacks_double(found))
      warn(fmt::format("{} has no FP64, so it is left out; --precision single takes it in", found.info.name));
  }
  std::erase_if(devices, lacks_double);
  return devices;
}

}  // namespace

void Engine::open(const Job* job, bool is_sequence) {
  if (!renderers_.empty()) return;
  const Stopwatch opening;
  const DeviceList list = find_devices();
  const bool wants_all = lower_case(choice_) == "all";
  const std::string choice = wants_all ? "auto" : choice_;
  std::vector chosen{job != nullptr ? device_for(list, choice, *job) : choose_device(list, choice)};
  if (!list.advice.empty() && choice == "auto") warn_(list.advice);
  if (wants_all && is_sequence) {
    chosen = all_devices_for(list.devices, *job, warn_);
  } else if (wants_all && list.devices.size() > 1) {
    warn_(fmt::format("--device all: only zoom and animate use several devices, so this run takes {}",
                      chosen.front().info.name));
  }
  devices_.resize(chosen.size());
  parallel_for(chosen.size(), [&](std::size_t i) { devices_[i] = std::make_unique<Device>(chosen[i]); });
  for (const auto& device : devices_) {
    device->observe_compiler(on_compile_);
    renderers_.push_back(std::make_unique<DeviceRenderer>(*device, references_));
  }
  open_time_ = opening.elapsed();
}

DeviceRenderer& Engine::renderer() {
  open(nullptr, false);
  return *renderers_.front();
}

Processors Engine::processors(ReferencePlace place, mpfr_prec_t bits) {
  try {
    return processors_for(place, may_use_device(place, bits) ? &renderer().device() : nullptr);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception&) {
    // The CPU needs no driver, so a device that is missing or busy is no reason to fail.
    if (place == ReferencePlace::Device) throw;
    return processors_for(place, nullptr);
  }
}

Job Engine::prepare(const Job& wanted, const Execution& execution, bool is_sequence) {
  for (const std::string& warning : wanted.warnings) warn_(warning);
  // The reference is computed while the device opens and compiles. It has the device's precision, if that is known.
  const ReferencePlace place = execution.reference_place;
  const bool needs_device = wanted.reference && is_plain_square(*wanted.reference) &&
                            may_use_device(place, reference_bits(*wanted.reference));
  if (wanted.reference && renderers_.empty() && !needs_device) {
    references_.use(means_for(place, nullptr, execution.uses_reference_cache));
    references_.get(*wanted.reference);
  }
  open(&wanted, is_sequence);
  const DeviceInfo& device = renderer().device().info();
  // The warning comes first, since it explains why a view may then be refused as too deep.
  if (!device.has_double && !wanted.scene.iteration.precision) {
    warn_(fmt::format("{} has no FP64, so this run takes single precision; --precision single silences this",
                      device.name));
  }
  Job job = fitted_to(device, wanted);
  if (job.reference || is_sequence)
    references_.use(means_for(place, &renderer().device(), execution.uses_reference_cache));
  if (job.reference) references_.get(*job.reference);
  return job;
}

Report Engine::render(const Job& job, const Execution& execution, std::span<Sink* const> sinks,
                      const Progress& progress, const RecordFile* stored) {
  try {
    Report report = render_picture(renderer(), job, execution, sinks, progress, stored);
    report.stages[Stage::Open] = std::exchange(open_time_, {});
    for (const std::string& warning : report.warnings) warn_(warning);
    return report;
  } catch (...) {
    references_.clear();  // An unfinished reference would go on using the cores.
    throw;
  }
}

std::string Engine::kernel_source(const Job& job, const Execution& execution, const Channels& channels) {
  const DeviceInfo& device = renderer().device().info();
  return iteration_program(job, make_plan(job, execution, device, {channels}), device).source.text();
}

std::uint64_t Engine::limit_of(const Job& wanted, const Progress& progress) {
  if (wanted.scene.survey) return wanted.scene.iteration.max_iter.value_or(wanted.scene.survey->max_iter);
  const Job job = prepare(wanted);
  std::vector<std::string> warnings;
  const Batch batch = batch_with_limit(renderer(), job, progress, warnings);
  for (const std::string& warning : warnings) warn_(warning);
  return batch.frames.front().limit;
}

void warn_about_look(const Scene& scene, const Warn& warn, double drift) {
  const Look& look = scene.look;
  const bool is_usual = look.palette == default_palette() || look.palette == palette_for_roots();
  if ((!is_usual || look.palette_scale != 1 || look.palette_offset != 0 || drift != 0) &&
      !shader_of(look, true).uses_scene_palette) {
    warn(
        fmt::format("{} nothing, since no layer of this look takes the scene's palette; choose a look that does, such "
                    "as silk, or change the layers in the scene that `escapade info` prints",
                    drift != 0 ? "--drift changes" : "--palette, its scale and its offset change"));
  }
  if (look.coloring == Coloring::Period && !scene.iteration.cycles) {
    warn("--coloring period finds no period with --cycles off, so the inside stays plain; use --cycles on");
  }
  if (look.coloring == Coloring::Roots && !scene.iteration.converge)
    warn("--coloring roots colors orbits that converge, and none can end that way; add --converge 1e-6");
}

}  // namespace escapade
