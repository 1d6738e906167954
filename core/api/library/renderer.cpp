// Puts the public interface in terms of scenes, sinks and the engine.
#include <mutex>

#include "api/library/picture_sink.hpp"
#include "api/library/points.hpp"
#include "api/library/request.hpp"
#include "compare/findings.hpp"
#include "compare/variants.hpp"
#include "device/discovery.hpp"
#include "device/opencl_error.hpp"
#include "minibrot/places.hpp"
#include "scene/settings.hpp"

namespace escapade {
namespace {

// A caller can name none of the types that are thrown inside.
template <class Work>
auto with_public_errors(const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw BadInput(error.what());
  } catch (const Stopped& error) {
    throw Cancelled(error.what());
  } catch (const std::exception& error) {
    throw FailedRun(describe(error));
  }
}

class ReceiverOutput final : public FrameOutput {
 public:
  ReceiverOutput(const FrameReceiver& receiver, const Progress& progress) : receiver_(receiver), progress_(progress) {}

  [[nodiscard]] Channels channels() const override { return only_colors; }
  [[nodiscard]] bool in_order() const override { return true; }
  void write(const Frame& frame) override {
    progress_.throw_if_stopped();
    DetailedPicture picture;
    PictureSink sink(picture, channels());
    frame.encode(sink);
    receiver_(frame.number, std::move(picture));
  }
  void finish() override {}

 private:
  const FrameReceiver& receiver_;
  const Progress& progress_;
};

}  // namespace

struct Renderer::State {
  explicit State(const std::string& device) : engine(device, warn) {
    engine.renderer().readback().pin_staging_buffers();
  }

  // Every call goes through here. `work` gets its progress, and gives a result with room for the warnings.
  template <class Work>
  auto call(const ProgressObserver& observer, std::stop_token stop, const Work& work) {
    const auto observe = [&](const Status& status) {
      if (observer) observer(status.stage, status.share);
    };
    warnings.clear();
    whole = {};
    auto result = with_public_errors([&] { return work(Progress(observe, std::move(stop))); });
    result.warnings = warnings;
    return result;
  }

  [[nodiscard]] Report finished(Report report) const {
    report.stages[Stage::Open] = {};  // The constructor has opened the device.
    report.total = whole.elapsed();
    return report;
  }

  template <class Target>
  Target requested(std::span<const Setting<Target>> table, const RenderRequest& request, Target target = {}) const {
    apply_settings(table, request.settings, target, warn);
    return target;
  }

  DetailedPicture render(const RenderRequest& request, Channels channels, bool wants_distance,
                         const Progress& progress) {
    check_setting_names(request, "render");
    const Job wanted = job_of(requested_scene(request, warn, progress));
    warn_about_look(wanted.scene, warn);
    const Execution execution = requested(execution_settings(), request);
    check_execution(wanted, execution);
    Job job = engine.prepare(wanted, execution);
    job.shader.needs_derivatives = job.shader.needs_derivatives || wants_distance;

    DetailedPicture picture;
    PictureSink sink(picture, channels);
    picture.report = to_json(finished(engine.render(job, execution, std::array<Sink*, 1>{&sink}, progress)));
    if (!job.shader.needs_derivatives) picture.distance = std::vector<float>();
    return picture;
  }

  Outcome iterate(const RenderRequest& request, std::span<const std::complex<double>> points, std::size_t row_length,
                  std::span<std::int64_t> counts, const Progress& progress) {
    check_setting_names(request, "render");
    for (const Setting<Scene>& row : scene_settings()) {
      if (request.settings.contains(std::string(row.name)) &&
          (row.group == "View" || row.group == "Look" || row.name == "method"))
        throw InputError("{} does not apply to given points, which are iterated directly; leave it out", row.name);
    }
    const Scene scene = requested_scene(request, warn, progress);
    if (request.settings.contains("max-iter") && !scene.iteration.max_iter)
      throw InputError("max-iter = auto: given points have no view to survey; give a number");
    const Execution execution = requested(execution_settings(), request);
    return {to_json(finished(iterate_points(engine, scene, execution, points, row_length, counts, progress)))};
  }

  Outcome compare(RenderRequest request, const Progress& progress) {
    check_setting_names(request, "compare", names_in(repeat_settings()));
    request.settings.try_emplace("cycles", "off");
    Lists lists;
    for (const std::string_view name : listed_settings) {
      if (auto list = request.settings.extract(std::string(name))) lists.emplace(name, list.mapped());
    }
    const Job wanted = job_of(requested_scene(request, warn, progress));
    const std::vector<Execution> variants = variants_of(requested(execution_settings(), request), lists);
    for (const Execution& variant : variants) check_execution(wanted, variant);
    const Repeats repeats = requested(repeat_settings(), request);
    const Job job = engine.prepare(wanted, variants.front());
    return {as_json(findings_of(escapade::compare(engine.renderer(), job, variants, repeats, false, progress)))};
  }

  Outcome find(const RenderRequest& request, const Progress& progress) {
    check_setting_names(request, "find", names_in(place_settings()));
    const PlaceQuery query =
        requested(place_settings(), request, {.keeps_limit = request.settings.contains("max-iter")});
    check_place_flags([&](std::string_view name) {
      return name == "misiurewicz" ? query.wants_misiurewicz : request.settings.contains(std::string(name));
    });
    const Scene scene = requested_scene(request, warn, progress);
    std::ranges::for_each(job_of(scene).warnings, warn);
    const ReferencePlace place = requested(execution_settings(), request).reference_place;
    return {
        chosen_place(scene, query, progress, [&](mpfr_prec_t bits) { return engine.processors(place, bits); }).text()};
  }

  Outcome zoom(const RenderRequest& request, const FrameReceiver& receiver, const Progress& progress) {
    std::vector<std::string_view> names = names_in(motion_settings());
    for (const auto& setting : zoom_settings()) names.push_back(setting.name);
    names.emplace_back("reuse");
    check_setting_names(request, "zoom", names);
    SequenceRequest wanted{{{requested_scene(request, warn, progress)}},
                           requested(zoom_settings(), request, requested(motion_settings(), request))};
    if (const auto reuse = request.settings.find("reuse"); reuse != request.settings.end())
      wanted.reuse =
          with_context(as_assignment("reuse", reuse->second), [&] { return parse_name(switches, reuse->second); });
    wanted.execution = requested(execution_settings(), request);
    ReceiverOutput output(receiver, progress);
    wanted.outputs.receiver = &output;
    SequenceFiles files = files_of(wanted);
    const FrameRange all{0, files.sequence.path().frames()};
    SequenceReport report = engine.sequence(wanted, std::move(files), {all}, progress);
    report.whole = finished(report.whole);
    return {to_json(report)};
  }

  std::vector<std::string> warnings;
  Warn warn = [this](std::string_view warning) { warnings.emplace_back(warning); };
  Stopwatch whole;
  Engine engine;
};

Renderer::Renderer(const std::string& device)
    : state_(with_public_errors([&] {
        static std::once_flag registered;
        std::call_once(registered, register_hidden_drivers);
        return std::make_unique<State>(device);
      })) {}

Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

std::string Renderer::device_name() const { return state_->engine.renderer().device().info().name; }

Picture Renderer::render(const RenderRequest& request) { return render(request, {}); }

Picture Renderer::render(const RenderRequest& request, const ProgressObserver& observer, std::stop_token stop) {
  return state_->call(observer, std::move(stop), [&](const Progress& progress) {
    return state_->render(request, {Channel::Color, Channel::Count}, false, progress);
  });
}

DetailedPicture Renderer::render_detailed(const RenderRequest& request, Distances distances,
                                          const ProgressObserver& observer, std::stop_token stop) {
  return state_->call(observer, std::move(stop), [&](const Progress& progress) {
    return state_->render(request, {Channel::Color, Channel::Count, Channel::Detail, Channel::Statistics},
                          distances == Distances::Always, progress);
  });
}

Outcome Renderer::iterate(const RenderRequest& request, std::span<const std::complex<double>> points,
                          std::size_t row_length, std::span<std::int64_t> counts, const ProgressObserver& observer,
                          std::stop_token stop) {
  return state_->call(observer, std::move(stop), [&](const Progress& progress) {
    return state_->iterate(request, points, row_length, counts, progress);
  });
}

Outcome Renderer::compare(const RenderRequest& request, const ProgressObserver& observer, std::stop_token stop) {
  return state_->call(observer, std::move(stop),
                      [&](const Progress& progress) { return state_->compare(request, progress); });
}

Outcome Renderer::find(const RenderRequest& request, const ProgressObserver& observer, std::stop_token stop) {
  return state_->call(observer, std::move(stop),
                      [&](const Progress& progress) { return state_->find(request, progress); });
}

Outcome Renderer::zoom(const RenderRequest& request, const FrameReceiver& receiver, const ProgressObserver& observer,
                       std::stop_token stop) {
  return state_->call(observer, std::move(stop),
                      [&](const Progress& progress) { return state_->zoom(request, receiver, progress); });
}

std::string png_of(const Picture& picture) {
  return with_public_errors([&] {
    ImageHeader header{{picture.width, picture.height}, picture.depth, picture.scene};
    header.has_alpha = picture.colors.size() > header.size.area() * header.color_bytes();
    check_format("picture.png", header.size);
    std::string bytes;
    Frame{0, header, {picture.height, picture.colors}}.encode(*make_png_sink(OutputFile(&bytes)));
    return bytes;
  });
}

void save_png(const Picture& picture, const std::filesystem::path& path) {
  const std::string bytes = png_of(picture);
  with_public_errors([&] { replace_file(path, bytes); });
}

}  // namespace escapade
