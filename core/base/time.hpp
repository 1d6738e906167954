// Declares the units of time, and a stopwatch.
#pragma once

#include <chrono>

namespace escapade {

using Milliseconds = std::chrono::duration<double, std::milli>;
using Seconds = std::chrono::duration<double>;

class Stopwatch {
 public:
  [[nodiscard]] Milliseconds elapsed() const { return std::chrono::steady_clock::now() - started_; }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace escapade
