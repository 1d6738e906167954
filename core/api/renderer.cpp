// The public interface, in terms of scenes, sinks and the one renderer.
#include <algorithm>
#include <mutex>

#include "base/names.hpp"
#include "device/discovery.hpp"
#include "device/opencl_error.hpp"
#include "escapade/escapade.hpp"
#include "interop/load_scene.hpp"
#include "render/render.hpp"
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
    throw InputError("{} is not a setting; did you mean {}?", shown(name), nearest_word(name, names));
  }
}

// Returns the names of the settings that were given.
template <class Target>
std::vector<std::string_view> apply_request(const RenderRequest& request, std::span<const Setting<Target>> settings,
                                            Target& target) {
  std::vector<std::string_view> given;
  for (const Setting<Target>& setting : settings) {
    const auto found = request.settings.find(std::string(setting.name));
    if (found == request.settings.end()) continue;
    try {
      setting.parse(target, found->second);
    } catch (const InputError& error) {
      throw InputError("{} = {}: {}", setting.name, shown(found->second), error.what());
    }
    given.push_back(setting.name);
  }
  return given;
}

Scene requested_scene(const RenderRequest& request, std::vector<std::string>& warnings) {
  std::vector<SceneSource> sources(request.files.size());
  std::ranges::transform(request.files, sources.begin(), read_scene_source);
  if (!request.scene.empty()) sources.push_back({"scene", request.scene, {}});
  return scene_of(
      sources, [&](Scene& scene) { check_together(apply_request(request, scene_settings(), scene), ""); },
      [&](std::string_view warning) { warnings.emplace_back(warning); });
}

// Fills in a picture's colors or its counts.
class PictureSink : public Sink {
 public:
  PictureSink(Picture& picture, Content content) : picture_(picture), content_(content) {}

  [[nodiscard]] Content content() const override { return content_; }
  void begin(const ImageHeader& header) override {
    picture_.width = header.size.width;
    picture_.height = header.size.height;
    picture_.depth = header.depth;
    picture_.scene = header.scene;
    picture_.colors.reserve(header.size.area() * 3 * header.depth / 8);
    picture_.counts.reserve(header.size.area());
  }
  void write(const Rows& rows) override {
    if (content_ == Content::Colors) {
      picture_.colors.insert(picture_.colors.end(), rows.colors.begin(), rows.colors.end());
    } else {
      picture_.counts.insert(picture_.counts.end(), rows.counts.begin(), rows.counts.end());
    }
  }
  void finish() override {}
  void commit() override {}

 private:
  Picture& picture_;
  Content content_;
};

Picture requested_picture(Device& device, const RenderRequest& request) {
  const Stopwatch whole;
  check_setting_names(request);
  Picture picture;
  std::vector<std::string>& warnings = picture.warnings;
  const Job job = job_of(requested_scene(request, warnings));
  Execution execution;
  apply_request(request, execution_settings(), execution);
  check_execution(job, execution);
  warnings.insert(warnings.end(), job.warnings.begin(), job.warnings.end());
  if (!device.info().has_double && !job.scene.iteration.precision) {
    warnings.push_back(fmt::format("{} has no FP64, so this picture takes single precision", device.info().name));
  }

  PictureSink colors(picture, Content::Colors);
  PictureSink counts(picture, Content::Counts);
  Report report = render(device, job, execution, std::array<Sink*, 2>{&colors, &counts});
  report.total = whole.elapsed();
  picture.report = to_json(report);
  warnings.insert(warnings.end(), report.warnings.begin(), report.warnings.end());
  return picture;
}

}  // namespace

struct Renderer::State {
  explicit State(const FoundDevice& found) : device(found) {}
  Device device;
};

Renderer::Renderer(const std::string& device)
    : state_(with_public_errors([&] {
        static std::once_flag registered;
        std::call_once(registered, register_hidden_drivers);
        return std::make_unique<State>(choose_device(find_devices(), device));
      })) {}

Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

std::string Renderer::device_name() const { return state_->device.info().name; }

Picture Renderer::render(const RenderRequest& request) {
  return with_public_errors([&] { return requested_picture(state_->device, request); });
}

}  // namespace escapade
