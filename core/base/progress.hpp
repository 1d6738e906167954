// Lets long work tell of its progress, and learn that it is to stop.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string_view>

#include "base/error.hpp"
#include "base/time.hpp"

namespace escapade {

// A stage works on pixels or frames, takes the steps of a reference, or prepares what the pixels need.
enum class Work { Pixels, ReferenceSteps, Preparation };

struct Status {
  std::string_view stage;
  double share = 0;  // The share of the stage that is done, from 0 to 1.
  // A stage that counts frames or steps gives these too. The total is 0 where it is not known.
  std::uint64_t done = 0;
  std::uint64_t total = 0;
  std::optional<Seconds> time_left;  // It is set where the work knows better than its share would tell.
  Work work = Work::Pixels;
};

class Stopped : public RunError {
 public:
  Stopped() : RunError("the work was cancelled") {}
};

// A default Progress tells no one and never stops the work. An observer is called by one thread at a time.
class Progress {
 public:
  Progress() = default;
  explicit Progress(std::function<void(const Status&)> observer, std::stop_token stop = {})
      : observer_(std::move(observer)), stop_(std::move(stop)) {}

  // Each of these throws Stopped once a stop has been requested.
  void throw_if_stopped() const {
    if (stop_.stop_requested()) throw Stopped();
  }
  void report(const Status& status) const {
    throw_if_stopped();
    if (observer_) observer_(status);
  }
  void report(std::string_view stage, double share) const { report({stage, share}); }

  // Gives the progress of a part of the work, which runs from one of its shares to another. This one must outlive it.
  [[nodiscard]] Progress part(double from, double to) const {
    return observed_by([=, this](const Status& status) { report(status.stage, from + status.share * (to - from)); });
  }
  // Gives a progress that stops with this one, and tells another observer.
  [[nodiscard]] Progress observed_by(std::function<void(const Status&)> observer) const {
    return Progress(std::move(observer), stop_);
  }
  [[nodiscard]] bool is_observed() const { return observer_ != nullptr; }

 private:
  std::function<void(const Status&)> observer_;
  std::stop_token stop_;
};

}  // namespace escapade
