// Renders fractals into memory. This is the library's whole interface.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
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

// An observer is told, on the calling thread, which stage is running and what share of it is done, from 0 to 1.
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

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace escapade
