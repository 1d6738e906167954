// Standard output is for data. Logs, timings and the progress bar go to standard error.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "base/progress.hpp"
#include "cli/command.hpp"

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

// Writes a number as "12.3 G".
std::string with_prefix(double value);

// While any device is compiling, a progress bar says so.
void note_compiling(bool has_started);

// A bar shows only once the work has proved to be long. It redraws itself from a thread, so its clock runs on while the
// work has nothing to tell.
class ProgressBar {
 public:
  // This says what goes to a standard error that is no terminal, such as a cluster's log.
  enum class InLogs { Nothing, Lines };

  explicit ProgressBar(InLogs in_logs = InLogs::Nothing);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // The work that is given this draws the bar. It has no observer where no one would see the bar.
  [[nodiscard]] Progress progress();

 private:
  void show(const Status& status);
  void draw() const;

  std::string label_ = "starting";
  double share_ = 0;
  double first_share_ = 0;  // The label began with this share.
  std::string figures_;
  std::optional<Seconds> left_;
  Stopwatch since_start_;
  Stopwatch since_label_;
  std::jthread drawer_;
};

}  // namespace escapade
