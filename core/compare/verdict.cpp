// Puts the figures of a comparison into plain sentences.
#include <cmath>

#include "compare/findings.hpp"

namespace escapade {
namespace {

// A slowdown within this ratio of 1 is too small to be given a cause.
constexpr double least_difference = 1.05;
// The causes explain a slowdown when their product is within this ratio of it.
constexpr double tolerated_rest = 1.2;

std::string as_factor(double ratio) { return fmt::format("{:.{}f}x", ratio, ratio < 0.95 ? 2 : 1); }

bool is_within(double ratio, double bound) { return ratio < bound && ratio * bound > 1; }

bool overlap(const Summary& one, const Summary& other) { return one.least <= other.most && other.least <= one.most; }

std::string slower_or_faster(double ratio) {
  if (is_within(ratio, least_difference)) return "about as fast as";
  return ratio > 1 ? as_factor(ratio) + " slower than" : as_factor(1 / ratio) + " faster than";
}

// Names the cause with the largest share of the slowdown's logarithm, if that share is at least a half.
std::string main_cause(const Slowdown& slowdown, std::string_view access, bool adds_up) {
  const std::array<Named<double>, 3> causes{
      {{"divergence", slowdown.divergence}, {access, slowdown.memory}, {"load balance", slowdown.balance}}};
  const auto part = [&](const Named<double>& cause) { return std::log(cause.value) / std::log(slowdown.measured); };
  const auto& strongest = *std::ranges::max_element(causes, {}, part);
  if (part(strongest) < 0.5) return "No one of these explains it.";
  return fmt::format("The {} is {}.", adds_up ? "main cause" : "largest of these", strongest.name);
}

std::string explanation(const Comparison& comparison, const ComparedRow& row) {
  const ComparedRow& base = comparison.rows[row.baseline];
  const Slowdown slowdown = comparison.slowdown(row);
  const bool differs = !is_within(slowdown.measured, least_difference);
  // Under computed access the control also works out each slot's pixel, which is arithmetic.
  const std::string_view access = row.plan.access == Access::Computed ? "indexing and memory access" : "memory access";
  const auto named = [](const ComparedRow& one) {
    return one.label.find(',') == std::string::npos ? one.label : "(" + one.label + ")";
  };

  std::string text =
      fmt::format("In the iterate stage, {} is {} {}", named(row), slower_or_faster(slowdown.measured), named(base));
  if (differs && slowdown.measured < 1) text += fmt::format(", at {} the time", as_factor(slowdown.measured));
  text += fmt::format(": divergence accounts for {}, {} for {}", as_factor(slowdown.divergence), access,
                      as_factor(slowdown.memory));
  if (comparison.on_cpu()) text += fmt::format(", load balance across cores for {}", as_factor(slowdown.balance));
  const double rest = ratio_of(slowdown.measured, slowdown.divergence * slowdown.memory * slowdown.balance);
  if (!is_within(rest, tolerated_rest)) text += fmt::format(", and {} is unexplained", as_factor(rest));
  text += ".";

  if (!differs) return text;
  if (overlap(row.stage(Stage::Iterate), base.stage(Stage::Iterate))) {
    return text + " Their runs overlap, so this may be noise; try more --runs.";
  }
  return text + " " + main_cause(slowdown, access, is_within(rest, tolerated_rest));
}

const ComparedRow* subject_against(const Comparison& comparison, std::size_t baseline) {
  const auto interest = [&](const ComparedRow& row) {
    return std::pair(row.execution.order == Order::Shuffled, std::abs(std::log(comparison.slowdown(row).measured)));
  };
  const ComparedRow* subject = nullptr;
  for (const ComparedRow& row : comparison.rows) {
    if (row.baseline != baseline || &row == &comparison.rows[baseline]) continue;
    if (subject == nullptr || interest(row) > interest(*subject)) subject = &row;
  }
  return subject;
}

}  // namespace

std::vector<std::string> verdict_of(const Comparison& comparison) {
  const ComparedRow& fastest = comparison.fastest();
  std::vector<std::string> sentences{fmt::format("The {} is {}: {:.2f} ms of compute time, with {} of lanes busy.",
                                                 comparison.rows.size() > 1 ? "fastest" : "only row", fastest.label,
                                                 fastest.compute().median, percent(fastest.lanes.busy()))};
  for (std::size_t baseline = 0; baseline < comparison.rows.size(); ++baseline) {
    if (const ComparedRow* subject = subject_against(comparison, baseline)) {
      sentences.push_back(explanation(comparison, *subject));
    }
  }
  return sentences;
}

}  // namespace escapade
