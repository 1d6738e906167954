// Puts the public interface in terms of scenes, sinks and the engine.
#include <algorithm>
#include <mutex>

#include "api/engine.hpp"
#include "base/parallel.hpp"
#include "device/discovery.hpp"
#include "device/opencl_error.hpp"
#include "escapade/escapade.hpp"
#include "interop/load_scene.hpp"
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
  } catch (const cl::Error& error) {
    throw FailedRun(describe(error));
  } catch (const std::bad_alloc&) {
    throw FailedRun("out of memory; try a smaller size");
  } catch (const std::exception& error) {
    throw FailedRun(error.what());
  }
}

void check_setting_names(const RenderRequest& request) {
  std::vector<std::string_view> names = names_in(scene_settings());
  for (const auto& setting : execution_settings()) names.push_back(setting.name);
  for (const auto& [name, value] : request.settings) {
    if (name == "device") throw InputError("device is not a setting of a request; give it to the Renderer");
    if (std::ranges::count(names, name) > 0) continue;
    throw InputError("{} is not a setting; {}", shown(name),
                     suggestion(name, names, "{}", "the settings are the flags of `escapade render --help`"));
  }
}

Scene requested_scene(const RenderRequest& request, const Warn& warn) {
  std::vector<SceneSource> sources(request.files.size());
  std::ranges::transform(request.files, sources.begin(), read_scene_source);
  if (!request.scene.empty()) sources.push_back({"scene", request.scene, {}});
  return scene_of(
      sources, [&](Scene& scene) { check_together(apply_settings(scene_settings(), request.settings, scene), ""); },
      warn);
}

// Fills in a picture's colors and counts.
class PictureSink final : public Sink {
 public:
  explicit PictureSink(Picture& picture) : picture_(picture) {}

  [[nodiscard]] Channels channels() const override { return {Channel::Color, Channel::Count}; }
  void begin(const ImageHeader& header) override {
    picture_.width = header.size.width;
    picture_.height = header.size.height;
    picture_.depth = header.depth;
    picture_.scene = header.scene;
    picture_.colors.reserve(header.size.area() * header.color_bytes());
    picture_.counts.reserve(header.size.area());
    prefault(picture_.colors.data(), picture_.colors.capacity());
    prefault(picture_.counts.data(), picture_.counts.capacity() * sizeof(std::int64_t));
  }
  void write(const Rows& rows) override {
    const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
    parallel_for(2, [&](std::size_t part) {
      part == 0 ? append(picture_.colors, rows.colors) : append(picture_.counts, rows.counts);
    });
  }
  void finish() override {}
  void commit() override {}

 private:
  Picture& picture_;
};

}  // namespace

struct Renderer::State {
  explicit State(const std::string& device) : engine(device, warn) {
    engine.renderer().readback().pin_staging_buffers();
  }

  Picture render(const RenderRequest& request, const Progress& progress) {
    const Stopwatch whole;
    check_setting_names(request);
    warnings.clear();
    const Job wanted = job_of(requested_scene(request, warn));
    warn_about_look(wanted.scene, warn);
    Execution execution;
    apply_settings(execution_settings(), request.settings, execution);
    check_execution(wanted, execution);

    Picture picture;
    PictureSink sink(picture);
    Report report = engine.render(engine.prepare(wanted, execution), execution, std::array<Sink*, 1>{&sink}, progress);
    report.stages[Stage::Open] = {};  // The constructor has opened the device.
    report.total = whole.elapsed();
    picture.report = to_json(report);
    picture.warnings = warnings;
    return picture;
  }

  std::vector<std::string> warnings;
  Warn warn = [this](std::string_view warning) { warnings.emplace_back(warning); };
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
  const auto observe = [&](const Status& status) {
    if (observer) observer(status.stage, status.share);
  };
  return with_public_errors([&] { return state_->render(request, Progress(observe, std::move(stop))); });
}

}  // namespace escapade
