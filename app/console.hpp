// Standard output is for data. Logs, timings and the progress bar go to standard error.
#pragma once

#include <string>
#include <string_view>

#include "base/time.hpp"
#include "command.hpp"

namespace escapade {

// Throws RunError when the text cannot be written.
void print_data(std::string_view text);

void start_logging();
// Obeys --quiet and --verbose.
void set_verbosity(const Arguments& arguments);
void log_detail(std::string_view text);
void log_info(std::string_view text);
void log_warning(std::string_view text);
void log_error(std::string_view text);

// As "12.3 G".
std::string with_prefix(double value);

// Shows on a terminal only, and only once the work has proved to be long.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // A new label starts a new estimate of the time left.
  void show(std::string_view label, double share);

 private:
  std::string label_;
  Stopwatch since_start_;
  Stopwatch since_label_;
  Stopwatch since_drawn_;
};

}  // namespace escapade
