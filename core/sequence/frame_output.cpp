#include "sequence/frame_output.hpp"

#include <map>
#include <mutex>

namespace escapade {
namespace {

class FrameStream final : public FrameOutput {
 public:
  [[nodiscard]] Channels channels() const override { return only_colors; }
  [[nodiscard]] bool in_order() const override { return true; }

  void prepare(const Frame& frame) override {
    std::string bytes;
    frame.encode(*make_png_sink(OutputFile(&bytes)));
    const std::lock_guard lock(mutex_);
    encoded_[frame.number] = std::move(bytes);
  }

  void write(const Frame& frame) override {
    std::unique_lock lock(mutex_);
    const std::string bytes = std::move(encoded_.at(frame.number));
    encoded_.erase(frame.number);
    lock.unlock();
    output_.write(bytes);
  }

  void finish() override { output_.commit(); }

 private:
  OutputFile output_{"-"};
  std::mutex mutex_;
  std::map<std::uint32_t, std::string> encoded_;
};

}  // namespace

std::unique_ptr<FrameOutput> open_frame_stream(Size size) {
  // Opening a sink writes nothing, and refuses a bad size or a terminal before any frame is rendered.
  open_sink("-", size);
  return std::make_unique<FrameStream>();
}

}  // namespace escapade
