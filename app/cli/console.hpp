// Prints data to standard output, and logs, timings and the progress bar to standard error.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "base/progress.hpp"
#include "cli/command.hpp"
#include "render/report.hpp"

namespace escapade {

// Throws RunError when the text cannot be written.
void print_data(std::string_view text);

void start_logging();
// Applies --quiet and --verbose.
void set_verbosity(const Arguments& arguments);
void log_detail(std::string_view text);
void log_info(std::string_view text);
void log_warning(std::string_view text);
void log_error(std::string_view text);

// Writes a number as "12.3 G".
std::string with_prefix(double value);
std::string timing_table(const Report& report);

// Counts the devices that are compiling, so that a progress bar can say when any is.
void note_compiling(bool has_started);

// A bar shows only once the work has proved to be long. It redraws itself from a thread, so its clock runs on while the
// work reports nothing.
class ProgressBar {
 public:
  // This chooses what a bar prints when standard error is not a terminal, as in a cluster's log.
  enum class InLogs { Nothing, Lines };

  explicit ProgressBar(InLogs in_logs = InLogs::Nothing);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Returns the Progress that updates the bar. It has no observer when the bar is not displayed.
  [[nodiscard]] Progress progress();

 private:
  void show(const Status& status);
  void draw() const;

  std::string label_ = "starting";
  double share_ = 0;
  double first_share_ = 0;  // The current stage began with this share.
  std::uint64_t first_done_ = 0;
  std::string figures_;
  std::optional<Seconds> left_;
  Stopwatch since_start_;
  Stopwatch since_label_;
  std::jthread drawer_;
};

}  // namespace escapade
