// Standard output is for data. Logs, timings and the progress bar go to standard error.
#pragma once

#include <cstdint>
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

// Shows only once the work has proved to be long.
class ProgressBar {
 public:
  // What goes to a standard error that is no terminal, such as a cluster's log.
  enum class InLogs { Nothing, Lines };

  explicit ProgressBar(InLogs in_logs = InLogs::Nothing) : in_logs_(in_logs) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // A new label starts a new estimate of the time left.
  void show(std::string_view label, double share);
  // The same, with the count and its rate.
  void count(std::string_view label, std::uint64_t done, std::uint64_t total);

 private:
  // Returns the share that is done in a second.
  double pace(std::string_view label, double share);
  void draw(double share, double pace, std::string_view figures);

  InLogs in_logs_;
  std::string label_;
  double first_share_ = 0;  // Of this label.
  Stopwatch since_start_;
  Stopwatch since_label_;
  Stopwatch since_drawn_;
};

}  // namespace escapade
