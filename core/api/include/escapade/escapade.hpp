// Renders fractals into memory. This is the library's whole interface.
#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace escapade {

// The request cannot be met. The message names the input, the cause and the way out.
class BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request was sound, but the machine let it down.
class FailedRun : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The caller has asked for a stop.
class Cancelled : public FailedRun {
 public:
  using FailedRun::FailedRun;
};

// An observer is told which stage is running and what share of it is done, from 0 to 1. All but `zoom` tell it on the
// calling thread.
using ProgressObserver = std::function<void(std::string_view stage, double share)>;

// A request says what to draw. Each part overrides those before it, and an empty request is the whole set at 1920x1080.
struct RenderRequest {
  // Scene files, or pictures that carry a scene.
  std::vector<std::filesystem::path> files = {};
  // The text of a scene file.
  std::string scene = {};
  // Flags of `escapade render` without their dashes, as {"zoom", "1e100"}.
  std::map<std::string, std::string> settings = {};
};

// Pixels go row by row from the top left, without padding.
struct Picture {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  unsigned depth = 8;                // Bits a channel: 8, or 16 with the high byte first.
  std::vector<std::uint8_t> colors;  // sRGB red, green and blue, and then alpha if the interior is transparent.
  std::vector<std::int64_t> counts;  // The steps taken at each pixel's center.
  std::string scene;                 // TOML that draws this picture again.
  std::string report;                // The JSON of --report.
  std::vector<std::string> warnings;
};

// These channels are those of the sample at each pixel's center.
struct DetailedPicture : Picture {
  std::vector<double> smooth;          // The count with a fraction that makes it continuous, or NaN inside.
  std::vector<float> distance;         // The distance to the set in pixels, if it was computed.
  std::vector<std::uint32_t> periods;  // The period of an interior orbit's cycle, or 0.
  std::map<std::string, std::vector<float>> statistics;  // The orbit statistics that the look uses.
};

// Distances about double the time, so they are computed only for a look that uses them, unless they are always wanted.
enum class Distances { IfComputed, Always };

struct Outcome {
  std::string text;  // Each function says what this holds.
  std::vector<std::string> warnings;
};

// A receiver gets the frames in order, from 0, on threads of the renderer's. A frame has its colors and its scene.
using FrameReceiver = std::function<void(std::uint32_t number, Picture frame)>;

// The PNG carries the picture's scene. A file appears whole or not at all.
[[nodiscard]] std::string png_of(const Picture& picture);
void save_png(const Picture& picture, const std::filesystem::path& path);

// A renderer is an opened OpenCL device, which keeps its kernels, buffers and reference orbit from one picture to the
// next. Use it from one thread at a time, and destroy it before main returns, since a driver may shut down before
// static objects do.
class Renderer {
 public:
  // `device` is "auto", "gpu", "cpu", an index or a part of a name. The first renderer sets environment variables
  // that drivers read, so make it before other threads start and before any other use of OpenCL.
  explicit Renderer(const std::string& device = "auto");
  Renderer(Renderer&& other) noexcept;
  Renderer& operator=(Renderer&& other) noexcept;
  ~Renderer();

  [[nodiscard]] std::string device_name() const;
  [[nodiscard]] Picture render(const RenderRequest& request);
  // Throws Cancelled soon after any thread has requested the stop. The renderer can then be used again.
  [[nodiscard]] Picture render(const RenderRequest& request, const ProgressObserver& observer,
                               std::stop_token stop = {});
  [[nodiscard]] DetailedPicture render_detailed(const RenderRequest& request, Distances distances = Distances::Always,
                                                const ProgressObserver& observer = {}, std::stop_token stop = {});

  // Writes each point's count under the request's formula, and gives the JSON of --report. The points are rows of
  // `row_length`, over which orders are laid, or a list if that is 0.
  Outcome iterate(const RenderRequest& request, std::span<const std::complex<double>> points, std::size_t row_length,
                  std::span<std::int64_t> counts, const ProgressObserver& observer = {}, std::stop_token stop = {});
  // These also take the flags of their commands. They give the JSON of --export-json, a scene, and the JSON of
  // --report.
  [[nodiscard]] Outcome compare(const RenderRequest& request, const ProgressObserver& observer = {},
                                std::stop_token stop = {});
  [[nodiscard]] Outcome find(const RenderRequest& request, const ProgressObserver& observer = {},
                             std::stop_token stop = {});
  Outcome zoom(const RenderRequest& request, const FrameReceiver& receiver, const ProgressObserver& observer = {},
               std::stop_token stop = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace escapade
