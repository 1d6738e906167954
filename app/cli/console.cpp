#include "cli/console.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>

#include "base/output_file.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

// This mutex guards standard error and every bar's figures.
std::recursive_mutex console_mutex;
bool bar_is_shown = false;
std::atomic<int> devices_compiling = 0;

bool on_terminal() { return isatty(STDERR_FILENO) != 0; }

void erase_bar() {
  if (std::exchange(bar_is_shown, false)) std::fputs("\r\033[K", stderr);
}

void log_line(spdlog::level::level_enum level, std::string_view prefix, std::string_view text) {
  if (!spdlog::should_log(level)) return;
  const std::lock_guard lock(console_mutex);
  erase_bar();
  spdlog::log(level, "{}{}", prefix, text);
}

std::string clock_text(Seconds time) {
  const auto seconds = static_cast<long>(time.count());
  if (seconds < 3600) return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace

void print_data(std::string_view text) {
  OutputFile out("-");
  out.write(text);
  out.commit();
}

void start_logging() {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("escapade"));
  spdlog::set_pattern("%v");
}

void set_verbosity(const Arguments& arguments) {
  if (arguments.has("verbose")) spdlog::set_level(spdlog::level::debug);
  if (arguments.has("quiet")) spdlog::set_level(spdlog::level::warn);
}

void log_detail(std::string_view text) { log_line(spdlog::level::debug, "", text); }
void log_info(std::string_view text) { log_line(spdlog::level::info, "", text); }
void log_warning(std::string_view text) { log_line(spdlog::level::warn, "warning: ", text); }
void log_error(std::string_view text) { log_line(spdlog::level::err, "error: ", text); }

std::string with_prefix(double value) {
  constexpr std::array prefixes{"", " k", " M", " G", " T", " P", " E"};
  std::size_t prefix = 0;
  for (; value >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) value /= 1000;
  return fmt::format("{:.3g}{}", value, prefixes.at(prefix));
}

void note_compiling(bool has_started) { devices_compiling += has_started ? 1 : -1; }

ProgressBar::ProgressBar(InLogs in_logs) {
  if (!spdlog::should_log(spdlog::level::info) || (!on_terminal() && in_logs == InLogs::Nothing)) return;
  drawer_ = std::jthread([this](const std::stop_token& stop) {
    const Seconds pause(on_terminal() ? 0.1 : 30);
    std::condition_variable_any stopped;
    std::unique_lock lock(console_mutex);
    while (!stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
      if (since_start_.elapsed() > Seconds(0.5)) draw();
    }
  });
}

ProgressBar::~ProgressBar() {
  drawer_ = {};
  const std::lock_guard lock(console_mutex);
  erase_bar();
}

Progress ProgressBar::progress() {
  return drawer_.joinable() ? Progress(std::bind_front(&ProgressBar::show, this)) : Progress();
}

void ProgressBar::show(const Status& status) {
  const std::lock_guard lock(console_mutex);
  share_ = std::clamp(status.share, 0.0, 1.0);
  const bool is_reference = status.work == Work::ReferenceSteps;
  // A new stage starts a new estimate of the time left, and so does a reference that goes on from the cache.
  if (status.stage != label_ || share_ < first_share_ || status.done < first_done_ ||
      (is_reference && first_done_ == 0)) {
    label_ = status.stage;
    first_share_ = share_;
    first_done_ = status.done;
    since_label_ = {};
  }
  const double pace = share_ > first_share_ ? (share_ - first_share_) / Seconds(since_label_.elapsed()).count() : 0;
  if (is_reference) {
    const auto done = static_cast<double>(status.done);
    const double rate = (done - static_cast<double>(first_done_)) / Seconds(since_label_.elapsed()).count();
    figures_ = fmt::format("{} steps  {}/s", with_prefix(done), with_prefix(rate > 0 ? rate : 0));
    const bool has_end = status.total > 0 && rate > 0;
    left_ = has_end ? std::optional(Seconds((static_cast<double>(status.total) - done) / rate)) : std::nullopt;
  } else if (status.total > 0) {
    figures_ =
        fmt::format("{}/{}  {}/s", status.done, status.total, with_prefix(pace * static_cast<double>(status.total)));
    left_ = status.time_left;
  } else {
    figures_ = fmt::format("{:3.0f}%", 100 * share_);
    left_ = pace > 0 ? std::optional(Seconds((1 - share_) / pace)) : std::nullopt;
  }
}

void ProgressBar::draw() const {
  std::string tail = fmt::format("{}  {}", figures_, clock_text(since_start_.elapsed()));
  if (devices_compiling > 0) {
    tail += ", compiling kernels";
  } else if (left_ && *left_ < std::chrono::days(100)) {
    tail += fmt::format(", {} left", clock_text(Seconds(std::ceil(left_->count()))));
  }
  if (!on_terminal()) return log_info(fmt::format("{} {}", label_, trim(tail)));
  // With usual figures, the line fits in 80 columns. A longer one is cut, since a wrapped line cannot be redrawn.
  constexpr std::size_t width = 20;
  const std::string bar(static_cast<std::size_t>(share_ * width), '#');
  std::fputs(fmt::format("\r{:.79}\033[K", fmt::format("{} [{:<{}}] {}", label_, bar, width, tail)).c_str(), stderr);
  bar_is_shown = true;
}

std::string timing_table(const Report& report) {
  std::string table = fmt::format("{}x{}, at most {} steps, on {}\n", report.size.width, report.size.height,
                                  report.max_iter, report.device);
  for (const auto& [name, stage] : stage_names) {
    if (report.stages[stage].count() > 0)
      table += fmt::format("  {:<10}{:>11.2f} ms\n", name, report.stages[stage].count());
  }
  table += fmt::format("  {:<10}{:>11.2f} ms", "total", report.total.count());
  if (report.steps.taken == 0) return table;
  return table + fmt::format("\n{} steps taken, {} steps/s of compute time",
                             with_prefix(static_cast<double>(report.steps.taken)),
                             with_prefix(report.steps_per_second()));
}

}  // namespace escapade
