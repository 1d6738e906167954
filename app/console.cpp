#include "console.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/output_file.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

std::atomic<bool> bar_is_shown = false;

void erase_bar() {
  if (bar_is_shown.exchange(false)) std::fputs("\r\033[K", stderr);
}

void log_line(spdlog::level::level_enum level, std::string_view prefix, std::string_view text) {
  if (!spdlog::should_log(level)) return;
  erase_bar();
  spdlog::log(level, "{}{}", prefix, text);
}

std::string time_left(Seconds left) {
  if (!(left < std::chrono::days(100))) return "";
  const auto seconds = static_cast<long>(std::ceil(left.count()));
  if (seconds < 3600) return fmt::format("{}:{:02} left", seconds / 60, seconds % 60);
  return fmt::format("{}:{:02}:{:02} left", seconds / 3600, seconds / 60 % 60, seconds % 60);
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

ProgressBar::~ProgressBar() { erase_bar(); }

void ProgressBar::show(std::string_view label, double share) {
  share = std::clamp(share, 0.0, 1.0);
  draw(share, pace(label, share), fmt::format("{:3.0f}%", 100 * share));
}

void ProgressBar::count(std::string_view label, std::uint64_t done, std::uint64_t total) {
  const auto all = static_cast<double>(total);
  const double share = done < total ? static_cast<double>(done) / all : 1;
  const double per_second = pace(label, share);
  draw(share, per_second, fmt::format("{}/{}  {}/s", done, total, with_prefix(per_second * all)));
}

double ProgressBar::pace(std::string_view label, double share) {
  if (label != label_) {
    label_ = label;
    first_share_ = share;
    since_label_ = {};
  }
  first_share_ = std::min(first_share_, share);
  return share > first_share_ ? (share - first_share_) / Seconds(since_label_.elapsed()).count() : 0;
}

void ProgressBar::draw(double share, double pace, std::string_view figures) {
  static const bool on_terminal = isatty(STDERR_FILENO) != 0;
  if (!spdlog::should_log(spdlog::level::info) || (!on_terminal && in_logs_ == InLogs::Nothing)) return;
  if (since_start_.elapsed() < Seconds(0.5) || since_drawn_.elapsed() < Seconds(on_terminal ? 0.1 : 30)) return;
  since_drawn_ = {};
  const std::string tail = fmt::format("{}  {}", figures, pace > 0 ? time_left(Seconds((1 - share) / pace)) : "");
  if (!on_terminal) return log_info(fmt::format("{} {}", label_, trim(tail)));
  // With the longest figures, the line still fits in 80 columns.
  constexpr std::size_t width = 24;
  const std::string bar(static_cast<std::size_t>(share * width), '#');
  std::fputs(fmt::format("\r{} [{:<{}}] {}\033[K", label_, bar, width, tail).c_str(), stderr);
  bar_is_shown = true;
}

}  // namespace escapade
